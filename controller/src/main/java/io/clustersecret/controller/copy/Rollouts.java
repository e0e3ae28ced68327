package io.clustersecret.controller.copy;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Sums up the writes of each ClusterSecret until its copies are at rest, for one line in the log.
 */
public final class Rollouts {
  /** The writes of one rollout. */
  public record Rollout(int created, int updated, int deleted, long beganNanos, long endedNanos) {
    public Duration duration() {
      return Duration.ofNanos(endedNanos - beganNanos);
    }

    @Override
    public String toString() {
      return created + " created, " + updated + " updated, " + deleted + " deleted";
    }

    private Rollout plus(Rollout next) {
      return new Rollout(
          created + next.created,
          updated + next.updated,
          deleted + next.deleted,
          beganNanos,
          next.endedNanos);
    }
  }

  private final Map<String, Rollout> open = new ConcurrentHashMap<>();

  void wrote(String clusterSecret, Action.Write action, long queuedNanos) {
    int created = action instanceof Action.Create ? 1 : 0;
    int deleted = action instanceof Action.Delete ? 1 : 0;
    open.merge(
        clusterSecret,
        new Rollout(created, 1 - created - deleted, deleted, queuedNanos, System.nanoTime()),
        Rollout::plus);
  }

  /** What was written since the last call. */
  public Optional<Rollout> finish(String clusterSecret) {
    return Optional.ofNullable(open.remove(clusterSecret));
  }
}
