package io.clustersecret.controller.rollout;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Reads the clock for one decision, and so learns when time alone would change that decision. */
final class WakeTime {
  private final Instant now;
  private @Nullable Instant next;

  WakeTime(Instant now) {
    this.now = now;
  }

  /** Whether that time has come. If not, the decision is asked for again then. */
  boolean hasCome(Instant time) {
    if (now.isBefore(time) && (next == null || time.isBefore(next))) {
      next = time;
    }
    return !now.isBefore(time);
  }

  /** Null if time changes nothing. */
  @Nullable Instant next() {
    return next;
  }
}
