package io.clustersecret.cli.holders;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lays out holders, with a row for each user of each. */
final class Table {
  private static final String NONE = "<none>";

  private Table() {}

  static List<List<String>> ofClusterSecret(List<HolderRow> entries, boolean wide) {
    return rows(entries, List.of("COPY"), entry -> List.of(object(entry)), wide);
  }

  static List<List<String>> ofSource(List<HolderRow> entries, boolean wide) {
    return rows(
        entries,
        List.of("OBJECT", "CLUSTERSECRET"),
        entry ->
            List.of(object(entry), Objects.requireNonNullElse(entry.clusterSecret(), "<source>")),
        wide);
  }

  /** {@code headings} and {@code cells} are the columns that say which object a row is about. */
  private static List<List<String>> rows(
      List<HolderRow> entries,
      List<String> headings,
      Function<HolderRow, List<String>> cells,
      boolean wide) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        row(
            "NAMESPACE",
            headings,
            "SINCE",
            "DATA CHANGED",
            "USED BY",
            "PODS",
            "STALE",
            "POD NAMES"));
    for (HolderRow entry : entries) {
      Map<String, Holder.User> users =
          entry.users().isEmpty()
              ? Map.of(NONE, new Holder.User(List.of(), List.of()))
              : entry.users();
      users.forEach(
          (workload, user) ->
              rows.add(
                  row(
                      entry.namespace(),
                      cells.apply(entry),
                      entry.since(),
                      Objects.requireNonNullElse(entry.changedAt(), "<unknown>"),
                      workload,
                      Integer.toString(user.pods().size()),
                      Integer.toString(user.stalePods().size()),
                      wide ? podNames(user) : "")));
    }
    return wide ? rows : rows.stream().map(row -> row.subList(0, row.size() - 1)).toList();
  }

  private static List<String> row(String namespace, List<String> object, String... rest) {
    List<String> row = new ArrayList<>(List.of(namespace));
    row.addAll(object);
    row.addAll(List.of(rest));
    return row;
  }

  private static String object(HolderRow entry) {
    return entry.kind() + "/" + entry.name() + (entry.duplicate() ? " (duplicate)" : "");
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
