package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Holds a bundle and its leaf to the invariant that every client trusts every server at all times,
 * and says when a rollover has gone as far as it can.
 */
record Rollover(String bundleName, String leafName, Sightings seen, Consumers consumers) {

  /** For a write of the controller's that gave a copy other values. */
  Optional<String> judgeWrite(Stored copy, Past past) {
    Map<String, String> values = copy.values();
    if (copy.owner().equals(leafName)) {
      if (!Certificates.isSoundPair(values)) {
        return Optional.of("a broken certificate went out");
      }
      return inUse(bundleName, past).allMatch(bundle -> trusts(bundle, values))
          ? Optional.empty()
          : Optional.of("a certificate went out that some client does not trust");
    }
    return inUse(leafName, past).allMatch(leaf -> trusts(values, leaf))
        ? Optional.empty()
        : Optional.of("a bundle went out that does not trust some server");
  }

  List<String> unsettled(State state, Snapshot cluster) {
    Spec bundle = state.specs().get(bundleName);
    Spec leaf = state.specs().get(leafName);
    Map<String, String> source = cluster.sourceOf(leaf).orElseThrow();
    List<Stored> bundles = copies(bundle, state, cluster);
    List<Stored> leaves = copies(leaf, state, cluster);
    Set<String> roots = Certificates.issuers(source, Certificates.ROOT);
    boolean delivered =
        isAtRest(bundle, cluster)
            && bundles.stream().allMatch(copy -> copy != null && trusts(copy.values(), source));

    List<String> problems = new ArrayList<>();
    checkReason(bundle, !roots.isEmpty(), false, cluster, problems);
    checkReason(leaf, Certificates.isSoundPair(source), !delivered, cluster, problems);
    Set<String> needed = new HashSet<>(roots);
    needed.addAll(Certificates.issuers(source, Certificates.LEAF));
    checkCopies(
        bundle,
        bundles,
        Certificates.bundlesWithRootOf(source)
            .and(
                values ->
                    !isAtRest(leaf, cluster)
                        || needed.equals(Certificates.issuers(values, Certificates.BUNDLE))),
        cluster,
        problems);
    checkCopies(
        leaf,
        leaves,
        leaf.content(Optional.of(source)).map(Content::values).orElse(Map.of())::equals,
        cluster,
        problems);
    return problems;
  }

  /**
   * What the ClusterSecret's copies hold, and if it has {@code rollout}, what its Pods have read.
   */
  private Stream<Map<String, String>> inUse(String name, Past past) {
    Spec spec = past.now().specs().get(name);
    if (spec == null) {
      return Stream.empty();
    }
    return past.now().namespaces().keySet().stream()
        .map(spec::targetIn)
        .flatMap(
            place ->
                Stream.concat(
                    seen.knownSince(place, Long.MAX_VALUE)
                        .limit(1)
                        .flatMap(last -> last.object().map(Stored::values).stream()),
                    consumers
                        .using(place)
                        .filter(pod -> spec.hasRollout())
                        .flatMap(pod -> pod.read().stream())));
  }

  private void checkReason(
      Spec spec, boolean sound, boolean mayWait, Snapshot cluster, List<String> problems) {
    JsonNode status = cluster.statusOf(spec);
    Set<String> reasons = new TreeSet<>();
    if (spec.suspended()) {
      reasons.add("Suspended");
    }
    if (!sound) {
      reasons.add("DataRejected");
    }
    if (reasons.isEmpty()) {
      reasons.add("Synced");
      if (mayWait) {
        reasons.add("WaitingForTrust");
      }
      if (spec.hasStages()
          && !List.of("Copies", "Time").contains(status.at("/rollout/waitingFor").asText())) {
        reasons.addAll(List.of("RollingOut", "Undone"));
      }
    }
    JsonNode ready = status.at("/conditions/0");
    if (!reasons.contains(ready.path("reason").asText())
        || ready.path("observedGeneration").asLong()
            != cluster.clusterSecrets().get(spec.name()).at("/metadata/generation").asLong()) {
      problems.add("the reason of " + spec.name() + " should be one of " + reasons + ": " + ready);
    }
  }

  private void checkCopies(
      Spec spec,
      List<Stored> copies,
      Predicate<Map<String, String>> right,
      Snapshot cluster,
      List<String> problems) {
    if (!isSynced(spec, cluster)) {
      return;
    }
    for (Stored copy : copies) {
      if (copy == null || !right.test(copy.values())) {
        problems.add("a copy of " + spec.name() + " is " + copy);
      } else if (spec.hasRollout()) {
        problems.addAll(consumers.unsettled(copy, spec, cluster.statusOf(spec)));
      }
    }
  }

  private boolean isAtRest(Spec spec, Snapshot cluster) {
    return isSynced(spec, cluster) && (!spec.hasRollout() || consumers.areCurrent(spec));
  }

  private static boolean isSynced(Spec spec, Snapshot cluster) {
    return cluster.statusOf(spec).at("/conditions/0/reason").asText().equals("Synced");
  }

  /** With null for each that is missing. */
  private static List<Stored> copies(Spec spec, State state, Snapshot cluster) {
    return state.namespaces().keySet().stream()
        .filter(namespace -> state.selects(spec.name(), namespace))
        .map(namespace -> cluster.objects().get(spec.targetIn(namespace)))
        .toList();
  }

  private static boolean trusts(Map<String, String> bundle, Map<String, String> leaf) {
    return Certificates.issuers(bundle, Certificates.BUNDLE)
        .containsAll(Certificates.issuers(leaf, Certificates.LEAF));
  }
}
