package io.clustersecret.controller.status;

import org.jspecify.annotations.Nullable;

/**
 * What the field {@code rollout} adds to a ClusterSecret's status.
 *
 * @param consumers null if it has no such field
 */
record RolloutStatus(StageStatus stages, @Nullable ConsumerStatus consumers) {
  static final RolloutStatus NONE = new RolloutStatus(new StageStatus(null, null, ""), null);
}
