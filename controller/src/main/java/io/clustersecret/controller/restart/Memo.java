package io.clustersecret.controller.restart;

import io.clustersecret.common.consumer.RestartMark;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.ResourceVersion;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What this leader has learnt of one consumer. Only its ClusterSecret's job writes it. A new leader
 * learns it all again from the cluster.
 */
final class Memo {
  /**
   * A look at the Pods. Times are by the uptime clock.
   *
   * @param workload the version of the workload at that time
   * @param notBefore when a change of the workload is worth another look
   * @param dueAt when to look again even without one
   */
  record Check(
      ChangeTime change,
      ResourceVersion workload,
      boolean stale,
      Instant notBefore,
      Instant dueAt) {
    Instant nextFor(Workload now) {
      return now.version().equals(workload) ? dueAt : notBefore;
    }
  }

  /** {@code refused} is false for a failure that may pass by itself. */
  record Failure(String message, boolean refused, Instant retryAt) {}

  volatile @Nullable Check check;
  volatile @Nullable Failure checkFailure;
  volatile @Nullable Failure restartFailure;

  /**
   * The workload's version that we patched, or may have. While the cache still shows that version,
   * the workload holds a slot.
   */
  volatile ResourceVersion patched = ResourceVersion.NONE;

  /** The change whose restart was seen complete. */
  volatile @Nullable ChangeTime completedFor;

  /** Since when it has not been rolled out, as while it scales up. By the server's clock. */
  volatile @Nullable Instant incompleteSince;

  /** Our last restart, which someone may since have taken out of the template. */
  volatile @Nullable RestartMark restarted;

  /**
   * When it took its slot, if it has been restarted again in that slot. The timeout counts from
   * then, so repeated changes cannot keep a slot for ever.
   */
  volatile @Nullable Instant slotSince;
}
