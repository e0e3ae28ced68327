package io.clustersecret.controller.metrics;

import io.clustersecret.common.model.ReadyReason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How one ClusterSecret stands, for its metrics.
 *
 * @param held the namespaces that hold a copy, right or not
 * @param dataChanged null if it has never had data
 */
public record StatusSample(
    ReadyReason reason,
    int wanted,
    int synced,
    int failed,
    int held,
    @Nullable Instant dataChanged,
    @Nullable Instant certificatesExpire,
    @Nullable OfRollout rollout) {
  /** Only a ClusterSecret with {@code rollout} has these. */
  public record OfRollout(
      int stale, int failedRestarts, @Nullable String waitingFor, int superseded) {}
}
