package io.clustersecret.controller.restart;

import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.model.ChangeTime;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How one workload stands against the last change of the copy that it uses.
 *
 * @param change the copy's last change; null if the copy has no stamp, or one in the future
 * @param note why a stale one is not restarted, or what has failed
 * @param holdsSlot whether a restart of it counts against {@code maxRestarts}
 * @param restartedAt our last restart of it
 * @param overdue whether this leader has seen it not rolled out for as long as the timeout
 */
public record ConsumerState(
    Workload workload,
    @Nullable ChangeTime change,
    Data data,
    Restart restart,
    @Nullable String note,
    boolean holdsSlot,
    @Nullable Instant restartedAt,
    boolean overdue) {
  /** What its Pods have read. */
  public enum Data {
    CURRENT,
    STALE,
    UNCHECKED,
    /** The Pods cannot be listed. */
    UNKNOWN
  }

  /** The state of its restart for the copy's last change. */
  public enum Restart {
    /** It needs none, has completed one, or is left alone. */
    NONE,
    WANTED,
    UNDER_WAY,
    /** It was refused, or is not complete in time. */
    FAILED
  }

  /** Whether our last restart of it, for whichever change, ran out of time. */
  public boolean timedOut() {
    return restart == Restart.FAILED || (restartedAt != null && !holdsSlot && overdue);
  }

  /** Such as {@code Deployment shop/web (paused)}. */
  public String inWords() {
    return workload + (note == null ? "" : " (" + note + ")");
  }
}
