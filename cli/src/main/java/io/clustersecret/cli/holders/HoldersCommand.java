package io.clustersecret.cli.holders;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.Place;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code kubectl clustersecret holders}. */
@Command(
    name = "holders",
    description = {
      "List the namespaces that hold a copy, and the workloads and Pods that use it.",
      "A stale Pod may have read older data. It reads no Secret's data."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret holders orders-db",
      "  kubectl clustersecret holders orders-db -n shop -o wide"
    })
public final class HoldersCommand implements Callable<Integer> {
  private static final String NONE = "<none>";
  private static final String UNKNOWN = "<unknown>";

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Entry(
      String namespace,
      String kind,
      String name,
      boolean duplicate,
      String since,
      @Nullable String changedAt,
      Map<String, Holder.User> users) {
    static Entry of(Holder holder, Map<String, Holder.User> users) {
      Place place = holder.place();
      DataAge age = holder.age();
      return new Entry(
          place.namespace(),
          place.kind().toString(),
          place.name(),
          holder.duplicate(),
          Instant.ofEpochSecond(age.createdSecond()).toString(),
          age.exact() ? age.since().instant().truncatedTo(ChronoUnit.SECONDS).toString() : null,
          users);
    }
  }

  record Result(String clusterSecret, List<Entry> holders) {}

  @Parameters(paramLabel = "NAME", description = "The ClusterSecret, which may have been deleted.")
  private String argument;

  private final Kubectl kubectl;

  public HoldersCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, Refusal {
    Kubectl.Format format = kubectl.format(Kubectl.Format.wide);
    String name = Kubectl.clusterSecretName(argument);
    String namespace = kubectl.givenNamespace();
    Census census = new Census(kubectl, name, namespace);
    List<Entry> entries =
        census.take().stream().map(holder -> Entry.of(holder, census.usersOf(holder))).toList();
    Console console = kubectl.console();
    if (format == Kubectl.Format.json) {
      console.printJson(new Result(name, entries));
    } else if (!entries.isEmpty()) {
      console.printTable(table(entries, format == Kubectl.Format.wide));
    } else if (census.unseen().isEmpty()) {
      console.note(
          "No copy of "
              + name
              + " was found"
              + (namespace == null ? "." : " in " + namespace + "."));
    }
    census.warningOfLeftBehind().ifPresent(console::note);
    if (!census.unseen().isEmpty()) {
      throw new Refusal(
          "this is incomplete, since you may not list "
              + String.join(", ", census.unseen())
              + (namespace == null
                  ? " in all namespaces; for one namespace, add -n"
                  : " in " + namespace));
    }
    return 0;
  }

  private static List<List<String>> table(List<Entry> entries, boolean wide) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "NAMESPACE", "COPY", "SINCE", "DATA CHANGED", "USED BY", "PODS", "STALE", "POD NAMES"));
    for (Entry entry : entries) {
      Map<String, Holder.User> users =
          entry.users().isEmpty()
              ? Map.of(NONE, new Holder.User(List.of(), List.of()))
              : entry.users();
      users.forEach(
          (workload, user) ->
              rows.add(
                  List.of(
                      entry.namespace(),
                      entry.kind() + "/" + entry.name() + (entry.duplicate() ? " (duplicate)" : ""),
                      entry.since(),
                      Objects.requireNonNullElse(entry.changedAt(), UNKNOWN),
                      workload,
                      Integer.toString(user.pods().size()),
                      Integer.toString(user.stalePods().size()),
                      wide ? podNames(user) : "")));
    }
    return wide ? rows : rows.stream().map(row -> row.subList(0, row.size() - 1)).toList();
  }

  private static String podNames(Holder.User user) {
    Set<String> stale = Set.copyOf(user.stalePods());
    return user.pods().isEmpty()
        ? NONE
        : user.pods().stream()
            .map(pod -> stale.contains(pod) ? pod + "(stale)" : pod)
            .collect(Collectors.joining(","));
  }
}
