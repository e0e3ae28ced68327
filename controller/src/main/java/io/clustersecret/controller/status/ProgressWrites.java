package io.clustersecret.controller.status;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.RequestBudget;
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
  Optional<Duration> delay(Job<String> job, ClusterSecretStatus stored, ClusterSecretStatus next) {
    Instant now = uptime.instant();
    Instant due = dueAt.getOrDefault(job.key(), now.plus(LONGEST_DELAY));
    // A write that failed has waited already, and may have been stored all the same.
    boolean mayWait = job.failures() == 0 && now.isBefore(due) && isOnlyProgress(stored, next);
    if (mayWait && !budget.tryTake().isZero()) {
      dueAt.put(job.key(), due);
      return Optional.of(Duration.between(now, due));
    }
    forget(job.key());
    return Optional.empty();
  }

  void forget(String name) {
    dueAt.remove(name);
  }

  private static boolean isOnlyProgress(ClusterSecretStatus stored, ClusterSecretStatus next) {
    return (stored.readyCondition().isEmpty() || Statuses.showsOnlyProgress(stored))
        && Statuses.showsOnlyProgress(next)
        && !next.equals(stored);
  }
}
