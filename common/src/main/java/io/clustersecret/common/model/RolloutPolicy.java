package io.clustersecret.common.model;

import java.time.Duration;
import java.util.List;

/**
 * How a ClusterSecret's new data goes out: its field {@code rollout}.
 *
 * @param timeout for one workload's restart to complete
 * @param stages the stages that the manifest names. All other namespaces form an unnamed last stage
 * @param windows when restarts may begin; empty for any time
 */
public record RolloutPolicy(
    Restart restart,
    int maxRestarts,
    Duration timeout,
    List<Stage> stages,
    boolean undoOnFailure,
    List<Window> windows) {
  /** Which stale consumers are restarted. */
  public enum Restart {
    Never,
    OptIn,
    All
  }
}
