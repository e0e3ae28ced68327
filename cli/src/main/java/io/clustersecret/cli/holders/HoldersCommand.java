package io.clustersecret.cli.holders;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.model.Place;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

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
      "  kubectl clustersecret holders orders-db -n shop -o wide",
      "  kubectl clustersecret holders --source databases/orders"
    })
public final class HoldersCommand implements Callable<Integer> {
  record Result(String clusterSecret, List<HolderRow> holders) {}

  record SourceResult(String source, List<Reader> clusterSecrets, List<HolderRow> holders) {
    record Reader(String name, String reads) {}
  }

  @Parameters(
      paramLabel = "NAME",
      arity = "0..1",
      description = "The ClusterSecret, which may have been deleted.")
  private @Nullable String argument;

  @Option(
      names = "--source",
      paramLabel = "NAMESPACE/NAME",
      converter = SourceArgument.class,
      description =
          "In place of NAME: a Secret, and every copy that its data reaches."
              + " For a ConfigMap, write configmap:NAMESPACE/NAME.")
  private @Nullable Place source;

  @Spec private CommandSpec spec;

  private final Kubectl kubectl;

  public HoldersCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, CommandFailure {
    if (argument != null && source == null) {
      answerFor(Kubectl.clusterSecretName(argument));
    } else if (argument == null && source != null) {
      answerFor(source);
    } else {
      throw new ParameterException(spec.commandLine(), "give either NAME or --source");
    }
    return 0;
  }

  private void answerFor(String name) throws IOException, CommandFailure {
    Kubectl.Format format = kubectl.format(Kubectl.Format.wide);
    Census census = new Census(kubectl, kubectl.givenNamespace());
    List<HolderRow> entries =
        census.take(name).stream()
            .map(holder -> HolderRow.of(holder, null, census.usersOf(holder)))
            .toList();
    Console console = kubectl.console();
    if (format == Kubectl.Format.json) {
      console.printJson(new Result(name, entries));
    } else if (!entries.isEmpty()) {
      console.printTable(Table.ofClusterSecret(entries, format == Kubectl.Format.wide));
    } else if (census.unseen().isEmpty()) {
      noteNoCopyOf(name);
    }
    finish(census, List.of());
  }

  private void answerFor(Place place) throws IOException, CommandFailure {
    Kubectl.Format format = kubectl.format(Kubectl.Format.wide);
    Lineage lineage = Lineage.trace(kubectl, place, kubectl.givenNamespace());
    if (lineage.missing() && lineage.readers().isEmpty() && lineage.unseen().isEmpty()) {
      throw new CommandFailure(place.inWords() + " does not exist, and no ClusterSecret reads it");
    }
    Census census = new Census(kubectl, kubectl.givenNamespace());
    List<HolderRow> entries =
        census.take(lineage).stream()
            .map(holder -> HolderRow.of(holder, holder.clusterSecret(), census.usersOf(holder)))
            .toList();
    Console console = kubectl.console();
    if (format == Kubectl.Format.json) {
      List<SourceResult.Reader> readers = new ArrayList<>();
      lineage
          .readers()
          .forEach((name, read) -> readers.add(new SourceResult.Reader(name, read.toString())));
      console.printJson(new SourceResult(place.toString(), readers, entries));
    } else if (!entries.isEmpty()) {
      console.printTable(Table.ofSource(entries, format == Kubectl.Format.wide));
    } else if (census.unseen().isEmpty() && lineage.unseen().isEmpty()) {
      noteNoCopyOf(place.inWords());
    }
    lineage.notes().forEach(console::note);
    finish(census, lineage.unseen());
  }

  private void noteNoCopyOf(String subject) throws CommandFailure {
    String namespace = kubectl.givenNamespace();
    String where = namespace == null ? "" : " in " + namespace;
    kubectl.console().note("No copy of " + subject + " was found" + where + ".");
  }

  /** Fails if the census, or the search before it, was refused a list. */
  private void finish(Census census, List<String> unseenBefore) throws CommandFailure {
    census.warningOfLeftBehind().ifPresent(kubectl.console()::note);
    List<String> unseen = new ArrayList<>(unseenBefore);
    if (!census.unseen().isEmpty()) {
      String namespace = kubectl.givenNamespace();
      unseen.add(
          String.join(", ", census.unseen())
              + (namespace == null
                  ? " in all namespaces; for one namespace, add -n"
                  : " in " + namespace));
    }
    if (!unseen.isEmpty()) {
      throw new CommandFailure(
          "this is incomplete, since you may not list " + String.join(", or ", unseen));
    }
  }
}
