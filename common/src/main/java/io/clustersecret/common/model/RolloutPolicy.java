package io.clustersecret.common.model;

import java.time.Duration;
import java.util.List;

/**
 * How a ClusterSecret's new data goes out: its field {@code rollout}.
 *
 * @param timeout for one workload's restart to complete
 * @param stages the stages that the manifest names. All other namespaces form an unnamed last stage
 */
public record RolloutPolicy(
    Restart restart, int maxRestarts, Duration timeout, List<Stage> stages, boolean undoOnFailure) {
  /** Which stale consumers are restarted. */
  public enum Restart {
    Never,
    OptIn,
    All
  }
}
