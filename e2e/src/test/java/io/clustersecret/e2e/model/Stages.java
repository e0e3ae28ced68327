package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Follows the revisions of a world's one ClusterSecret with stages, and holds it to the invariant
 * that no revision reaches a stage that is not open. The first stage passes by itself once its
 * copies are written, and the second needs approval.
 */
final class Stages {
  /**
   * Each stage's name, and the label "env" of its namespaces. All other namespaces are a last
   * stage.
   */
  static final List<String> NAMED = List.of("canary", "staging");

  /**
   * An order that the webhook accepted, and a {@link System#nanoTime} before which nobody could
   * know of it.
   */
  record Given(long revision, Step.Order order, long nanos) {}

  private final String canaryNamespace;
  private final List<Given> orders;
  private final Set<Long> stored = new HashSet<>();
  private final Map<Long, Map<String, String>> inPlay = new HashMap<>();
  private final Set<Map<String, String>> passedCanary = new HashSet<>();

  /**
   * The revision that goes everywhere at once. It is not 1 if the attempt to store that was cut
   * short.
   */
  private long first;

  /**
   * {@code canaryNamespace} never leaves the first stage. The user goes on adding to {@code
   * orders}.
   */
  Stages(String canaryNamespace, List<Given> orders) {
    this.canaryNamespace = canaryNamespace;
    this.orders = orders;
  }

  static int stageOf(State.Tags tags) {
    return NAMED.contains(tags.env()) ? NAMED.indexOf(tags.env()) : NAMED.size();
  }

  /** Returns whether it is a new one. */
  boolean noteRevision(Stored revision, boolean deletion) {
    long number = revision.revisionNumber();

    if (deletion) {
      stored.remove(number);
    } else if (stored.add(number)) {
      inPlay.put(number, revision.content().values());
      return true;
    }
    return false;
  }

  /**
   * A namespace that was blocked before the revision holds up no stage, and the record lists it.
   */
  void noteRecord(JsonNode rollout) {
    first = first == 0 ? rollout.at("/revisions/newest/number").asLong() : first;
    Map<String, String> newest = inPlay.get(rollout.at("/revisions/newest/number").asLong());
    if (newest != null
        && rollout
            .at("/excused/names")
            .valueStream()
            .anyMatch(name -> name.asText().equals(canaryNamespace))) {
      passedCanary.add(newest);
    }
  }

  /**
   * The world has settled with this status, so a revision that is gone or undone must never go out
   * again.
   */
  void settled(JsonNode status) {
    inPlay.keySet().retainAll(stored);
    if (status.at("/rollout/undone").asBoolean()) {
      inPlay.remove(status.at("/rollout/revision").asLong());
    }
  }

  Collection<Map<String, String>> inPlay() {
    return inPlay.values();
  }

  /** For a write of the controller's that gave a copy other values. */
  Optional<String> judge(Stored copy, List<State> past, long nanos) {
    String namespace = copy.place().namespace();
    Map<String, String> values = copy.content().values();
    if (namespace.equals(canaryNamespace)) {
      passedCanary.add(values);
    }
    int stage =
        past.stream()
            .flatMap(state -> Stream.ofNullable(state.namespaces().get(namespace)))
            .mapToInt(Stages::stageOf)
            .min()
            .orElseThrow();
    return inPlay.keySet().stream()
            .anyMatch(
                number ->
                    inPlay.get(number).equals(values) && stage <= lastOpenStage(number, nanos))
        ? Optional.empty()
        : Optional.of("a revision reached a stage that was not open");
  }

  /** The orders that were given for this revision. */
  Set<Step.Order> ordersFor(long revision) {
    return ordersFor(revision, System.nanoTime());
  }

  private int lastOpenStage(long revision, long nanos) {
    Set<Step.Order> given = ordersFor(revision, nanos);
    if (revision == first || given.contains(Step.Order.APPROVE_ALL)) {
      return NAMED.size();
    }
    if (!passedCanary.contains(inPlay.get(revision))) {
      return 0;
    }
    return given.contains(Step.Order.APPROVE_STAGING) ? NAMED.size() : 1;
  }

  private Set<Step.Order> ordersFor(long revision, long until) {
    return orders.stream()
        .filter(given -> given.revision() == revision && given.nanos() - until <= 0)
        .map(Given::order)
        .collect(toSet());
  }
}
