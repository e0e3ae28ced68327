package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;

/** Sorts a tally's failures by cause, within limits that keep status small. No I/O. */
final class FailureGroups {
  private static final int FAILURES = 20;
  private static final int MOST_NAMES = 1000;

  /**
   * Limits the causes of one reason. A message can name a namespace's own quota, so each namespace
   * could otherwise have a cause of its own.
   */
  private static final int MOST_FOR_A_REASON = 20;

  private final SortedMap<String, Explanation> failures;
  private final List<Map.Entry<Explanation, List<String>>> causes = new ArrayList<>();

  FailureGroups(SortedMap<String, Explanation> failures) {
    this.failures = failures;
    Map<ReadyReason, Integer> taken = new EnumMap<>(ReadyReason.class);
    byCause(failures).entrySet().stream()
        .sorted(Comparator.comparingInt(cause -> -cause.getValue().size()))
        .filter(cause -> taken.merge(cause.getKey().reason(), 1, Integer::sum) <= MOST_FOR_A_REASON)
        .forEachOrdered(causes::add);
  }

  /** The namespaces of each cause, in the order given. */
  static Map<Explanation, List<String>> byCause(Map<String, Explanation> failures) {
    Map<Explanation, List<String>> byCause = new LinkedHashMap<>();
    failures.forEach(
        (namespace, why) -> byCause.computeIfAbsent(why, key -> new ArrayList<>()).add(namespace));
    return byCause;
  }

  /**
   * The causes, most frequent first. The rarest take their share of the names first, so a rare
   * cause can list all its namespaces.
   */
  List<ClusterSecretStatus.Cause> causes() {
    Deque<ClusterSecretStatus.Cause> listed = new ArrayDeque<>();
    int room = MOST_NAMES;
    for (int left = causes.size(); left > 0; left--) {
      Explanation why = causes.get(left - 1).getKey();
      List<String> all = causes.get(left - 1).getValue();
      List<String> named = all.subList(0, Math.min(all.size(), room / left));
      room -= named.size();
      listed.addFirst(
          new ClusterSecretStatus.Cause(why.reason().name(), why.message(), all.size(), named));
    }
    return List.copyOf(listed);
  }

  /** The first failure of each cause, and then the first of the others. */
  List<ClusterSecretStatus.Failure> failures() {
    Set<String> shown = new TreeSet<>();
    causes.forEach(cause -> shown.add(cause.getValue().get(0)));
    for (var all = failures.keySet().iterator(); all.hasNext() && shown.size() < FAILURES; ) {
      shown.add(all.next());
    }
    List<ClusterSecretStatus.Failure> listed = new ArrayList<>();
    for (String namespace : shown) {
      Explanation why = requireNonNull(failures.get(namespace));
      listed.add(new ClusterSecretStatus.Failure(namespace, why.reason().name(), why.message()));
    }
    return listed;
  }
}
