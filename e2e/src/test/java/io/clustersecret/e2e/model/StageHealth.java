package io.clustersecret.e2e.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

/**
 * Says what the copies and the Pods of a stage show about a revision. It leaves out whatever the
 * controller may not have heard of yet, so it passes a stage no later than the controller may.
 */
record StageHealth(Revision revision, Spec spec, Past past, Sightings seen, Consumers consumers) {
  static final int MOST_CRASHES = 3;

  /** Since when the stage may have been healthy; empty if it is not. */
  Optional<Instant> healthySince(String stage, Predicate<Map<String, String>> isARevision) {
    BiPredicate<String, State.Tags> inStage =
        (namespace, tags) -> tags.env().equals(stage) && spec.selects(namespace, tags);
    List<Place> reached =
        past.everNamespaces(inStage).stream()
            .map(spec::targetIn)
            .filter(place -> arrival(place).isPresent())
            .toList();
    List<Place> lasting = past.lastingNamespaces(inStage).stream().map(spec::targetIn).toList();
    if (reached.isEmpty()
        || !lasting.stream()
            .allMatch(place -> reached.contains(place) || wasBlocked(place, isARevision))) {
      return Optional.empty();
    }
    for (Place place : reached) {
      revision.firstCopy.merge(
          stage,
          arrival(place).flatMap(Sightings.Version::object).orElseThrow().changedAt(),
          BinaryOperator.minBy(Comparator.naturalOrder()));
    }
    List<Instant> starts =
        new ArrayList<>(List.of(revision.createdAt, revision.firstCopy.get(stage)));
    for (Place place : lasting) {
      if (reached.contains(place) && !addStarts(place, arrival(place).orElseThrow(), starts)) {
        return Optional.empty();
      }
    }
    return Optional.of(Collections.max(starts));
  }

  /** Adds the times before which the Pods let no wait begin. Returns false if they let none. */
  private boolean addStarts(Place place, Sightings.Version arrival, List<Instant> starts) {
    Predicate<PodLife> stale = pod -> pod.missed(revision.values::equals, arrival);
    Predicate<PodLife> known = pod -> consumers.wasKnownBefore(pod, arrival.number());
    Stored copy = seen.latest(place);
    for (PodLife pod :
        consumers.using(place).filter(each -> !mayBeExcused(each, arrival)).toList()) {
      if (stale.test(pod)
          && known.test(pod)
          && consumers.choiceOf(pod.workload) != Step.Restart.NEVER) {
        return false;
      }
      if (pod.crashes > 0
          && copy != null
          && copy.values().equals(revision.values)
          && pod.isNewerThan(copy)) {
        if (pod.isDown() || pod.crashes >= MOST_CRASHES) {
          return false;
        }
        starts.add(pod.runningSince);
      }
    }
    if (consumers.using(place).noneMatch(known)) {
      return true;
    }
    Stored arrived = arrival.object().orElseThrow();
    consumers
        .pods()
        .filter(pod -> pod.copy.equals(place) && pod.firstReadyAt != null)
        .filter(pod -> !pod.isOlderThan(arrived))
        .map(pod -> pod.firstReadyAt)
        .min(Comparator.naturalOrder())
        .ifPresent(starts::add);
    return consumers.using(place).anyMatch(stale.negate().and(pod -> pod.runningSince != null));
  }

  private Optional<Sightings.Version> arrival(Place place) {
    return seen.arrival(place, revision.values::equals, revision.bornAt);
  }

  /** A namespace that lacked the earlier revisions too holds up no stage. */
  private boolean wasBlocked(Place place, Predicate<Map<String, String>> isARevision) {
    return !seen.knownSince(place, revision.bornAt).allMatch(version -> version.holds(isARevision));
  }

  /** Nor does a workload that was failing before. */
  private boolean mayBeExcused(PodLife pod, Sightings.Version arrival) {
    return consumers
        .podsOf(pod.workload)
        .anyMatch(each -> each.firstCrash < Math.max(arrival.number(), revision.bornAt));
  }
}
