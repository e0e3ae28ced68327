package io.clustersecret.controller.status;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.queue.RequestBudget;
import io.clustersecret.controller.rollout.ConsumerReport;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Limits the writes of status that only say how far the copies have come. Such a write costs the
 * API server more than a copy does, so with hundreds of new ClusterSecrets they would slow the work
 * that they report on.
 */
final class ProgressWrites {
  private static final int PER_SECOND = 4;
  private static final int BURST = 10;
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(10);

  private final InstantSource uptime;
  private final RequestBudget budget;
  private final Map<String, Instant> dueAt = new ConcurrentHashMap<>();

  ProgressWrites(InstantSource uptime) {
    this.uptime = uptime;
    this.budget = new RequestBudget(PER_SECOND, BURST, uptime);
  }

  /** How long {@code next} should wait. Empty if it is to be written now, or needs no write. */
  Optional<Duration> delay(
      String name, ClusterSecretStatus stored, ClusterSecretStatus next, Tally tally) {
    Instant now = uptime.instant();
    Instant due = dueAt.getOrDefault(name, now.plus(LONGEST_DELAY));
    if (isOnlyProgress(stored, next, tally) && now.isBefore(due) && !budget.tryTake().isZero()) {
      dueAt.put(name, due);
      return Optional.of(Duration.between(now, due));
    }
    forget(name);
    return Optional.empty();
  }

  void forget(String name) {
    dueAt.remove(name);
  }

  /** Not if it takes back a yes, ends a failure or tells of one. */
  private static boolean isOnlyProgress(
      ClusterSecretStatus stored, ClusterSecretStatus next, Tally tally) {
    return tally.pending() > 0
        && tally.failures().isEmpty()
        && saysAtMostSyncing(stored)
        && saysAtMostSyncing(next)
        && !next.equals(stored);
  }

  private static boolean saysAtMostSyncing(ClusterSecretStatus status) {
    return status.rollout() == null
        && status.condition(ConsumerReport.TYPE).isEmpty()
        && status
            .readyCondition()
            .filter(ready -> !ready.getReason().equals(ReadyReason.Syncing.name()))
            .isEmpty();
  }
}
