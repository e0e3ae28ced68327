package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.PodHealth;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.Workload;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what is failing as a stage opens, and so cannot be the new revision's fault. No I/O. */
final class PriorFailures {
  /**
   * Keeps the record small. A failure that does not fit can halt a stage, which is the safer
   * mistake.
   */
  private static final int MOST_NAMES = 1000;

  /** A Pod with two setbacks in this time is failing, even if it is ready now. */
  private static final Duration RECENTLY = Duration.ofMinutes(10);

  /** A Pod that has been unready for longer is failing, and not merely starting. */
  private static final Duration TIME_TO_START = Duration.ofMinutes(2);

  private PriorFailures() {}

  static RolloutRecord.Excused atOpening(
      int stage, RolloutRecord record, Observation seen, List<ConsumerState> consumers) {
    Set<String> before = Set.copyOf(record.excused().names());
    Set<String> names = new LinkedHashSet<>();
    Map<Long, String> digests = seen.stored().digests();
    Set<String> known =
        record.revisions().all().stream()
            .flatMap(revision -> Stream.ofNullable(digests.get(revision.number())))
            .collect(Collectors.toSet());

    for (ConsumerState consumer : consumers) {
      String id = consumer.group().id();
      if (consumer.copy().stage() != stage) {
        if (before.contains(id)) {
          names.add(id);
        }
      } else if (isFailing(consumer, seen)
          && (before.contains(id)
              || (stage >= record.excused().taintedStages()
                  && !hasHadTheRevision(consumer.copy(), seen)))) {
        names.add(id);
      }
    }
    // A namespace that has missed the earlier revisions too was blocked before. That counts only if
    // its write fails.
    seen.copies()
        .all()
        .filter(
            copy ->
                copy.stage() == stage
                    && copy.state() != Observation.Copy.State.FOREIGN
                    && !copy.holds(seen.wanted()))
        .filter(
            copy ->
                copy.digest() == null
                    || (record.revisions().older() != null && !known.contains(copy.digest())))
        .map(Observation.Copy::namespace)
        .sorted()
        .forEach(names::add);
    return new RolloutRecord.Excused(
        names.stream().limit(MOST_NAMES).toList(), record.excused().taintedStages());
  }

  /**
   * A source always has the newest data, but its readers are restarted only once their stage is
   * open.
   */
  private static boolean hasHadTheRevision(Observation.Copy copy, Observation seen) {
    return copy.state() != Observation.Copy.State.SOURCE && copy.holds(seen.wanted());
  }

  private static boolean isFailing(ConsumerState consumer, Observation seen) {
    Duration patience = Collections.min(List.of(TIME_TO_START, seen.policy().timeout()));
    Workload workload = consumer.group().workload();
    return consumer.timedOut()
        || (workload != null && workload.progress() == Workload.Progress.DEADLINE_EXCEEDED)
        || consumer.group().pods().stream()
            .filter(pod -> !pod.leaving() && !pod.runsOnce())
            .map(PodView::health)
            .anyMatch(
                pod ->
                    pod.state() == PodHealth.State.DOWN
                        || pod.setbacksSince(seen.now().minus(RECENTLY)) > 1
                        || (pod.state() != PodHealth.State.READY
                            && seen.now().isAfter(pod.since().plus(patience))));
  }
}
