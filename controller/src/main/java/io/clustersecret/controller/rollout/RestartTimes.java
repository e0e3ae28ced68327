package io.clustersecret.controller.rollout;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** When a restart may begin, and when one has run out of time. No I/O. */
final class RestartTimes {
  /** Changes that follow one another within this time restart a workload once. */
  static final Duration SETTLING = Duration.ofSeconds(3);

  /** A source that never stops changing holds up restarts for no longer than this. */
  private static final Duration LONGEST_BURST = Duration.ofSeconds(15);

  /** Between two restarts of one workload. */
  static final Duration GAP = Duration.ofMinutes(1);

  private final Observation seen;
  private final WakeTime wakeTime;
  private final boolean urgent;
  private final Instant retriedAt;
  private final Instant windowOpens;
  private final List<ClusterSecretStatus.PastRevision> history;

  RestartTimes(Observation seen, WakeTime wakeTime) {
    this.seen = seen;
    this.wakeTime = wakeTime;
    RolloutRecord record = seen.stored().record();
    urgent = record != null && record.isUrgent();
    retriedAt = RevisionHistory.retriedAt(record);
    history = record == null ? List.of() : record.history();
    windowOpens = Window.nextOpen(seen.policy().windows(), seen.now());
  }

  /**
   * For a restart that has yet to begin. {@code last} is the workload's last restart, if it had
   * one.
   */
  RestartState begin(RestartState wanted, ChangeTime change, @Nullable Instant last) {
    if (urgent || RevisionHistory.isOfAnUndo(history, change)) {
      return wanted;
    }
    if (!wakeTime.hasCome(windowOpens)) {
      return new RestartState.AwaitsWindow(windowOpens);
    }
    if (!(wanted instanceof RestartState.Due due)) {
      return wanted;
    }
    Instant settled =
        Collections.min(
            List.of(
                change.instant().plus(SETTLING),
                seen.consumers().burstBegan().plus(LONGEST_BURST)));
    return new RestartState.Due(
        due.note(),
        Collections.max(
            List.of(due.notBefore(), settled, last == null ? Instant.MIN : last.plus(GAP))));
  }

  /** A retry gives everything its time again. */
  boolean isOverdue(Instant began) {
    return wakeTime.hasCome(
        Collections.max(List.of(began, retriedAt)).plus(seen.policy().timeout()));
  }
}
