package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.model.ChangeTime;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the record of evictions, by which no leader takes a second Pod of an owner that lacks one.
 * No I/O.
 */
final class EvictionRounds {
  /** Creation times are in whole seconds, and our reading of the server's clock can be ahead. */
  private static final Duration CLOCK_ERROR = Duration.ofSeconds(2);

  /**
   * After this long without an attempt, as between two windows, a blocked eviction gets its time
   * again.
   */
  private static final Duration LONG_PAUSE = RestartTimes.GAP.multipliedBy(3);

  private EvictionRounds() {}

  /** The rounds to store: those that still matter, with one for each eviction that was chosen. */
  static List<RolloutRecord.Round> after(
      List<RolloutRecord.Round> last,
      List<ConsumerState> consumers,
      List<ConsumerState> chosen,
      Instant now,
      WakeTime wakeTime) {
    Set<String> open =
        last.isEmpty()
            ? Set.of()
            : consumers.stream()
                .filter(
                    each -> each.isRestarting() || each.restart() instanceof RestartState.Failed)
                .map(each -> each.group().id())
                .collect(Collectors.toSet());
    Map<String, RolloutRecord.Round> rounds = new LinkedHashMap<>();
    for (RolloutRecord.Round round : last) {
      if (open.contains(round.consumer())
          || !wakeTime.hasCome(round.lastTried().plus(RestartTimes.GAP))) {
        rounds.put(round.consumer(), round);
      }
    }
    for (ConsumerState consumer : chosen) {
      PodView pod = consumer.toEvict();
      if (pod != null) {
        rounds.compute(consumer.group().id(), (id, before) -> next(before, consumer, pod, now));
      }
    }
    return List.copyOf(rounds.values());
  }

  /** Whether some Pod of this owner has gone for this change. */
  static boolean hasBegun(RolloutRecord.@Nullable Round round, PodGroup group, ChangeTime change) {
    return round != null
        && round.change() == change.epochMicros()
        && (round.begun() || !isStillThere(round, group));
  }

  static boolean isStillThere(RolloutRecord.Round round, PodGroup group) {
    return group.pods().stream().anyMatch(pod -> pod.uid().equals(round.pod()) && !pod.leaving());
  }

  /** Whether an attempt now goes on with this round's, and shares its timeout. */
  static boolean continues(
      RolloutRecord.@Nullable Round round, PodView pod, ChangeTime change, Instant now) {
    return round != null
        && round.pod().equals(pod.uid())
        && round.change() == change.epochMicros()
        && now.isBefore(round.lastTried().plus(LONG_PAUSE));
  }

  static boolean isNewAt(Instant time, PodView pod) {
    return !pod.createdAt().isBefore(time.minus(CLOCK_ERROR));
  }

  private static RolloutRecord.Round next(
      RolloutRecord.@Nullable Round before, ConsumerState consumer, PodView pod, Instant now) {
    PodGroup group = consumer.group();
    return new RolloutRecord.Round(
        group.namespace(),
        group.owner(),
        consumer.change().epochMicros(),
        hasBegun(before, group, consumer.change()),
        pod.uid(),
        group.pods().stream().filter(each -> isNewAt(now, each)).map(PodView::uid).toList(),
        continues(before, pod, consumer.change(), now)
            ? requireNonNull(before).since()
            : now.toEpochMilli(),
        now.toEpochMilli());
  }
}
