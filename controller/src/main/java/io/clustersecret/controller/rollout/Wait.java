package io.clustersecret.controller.rollout;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the stage on trial waits for.
 *
 * @param detail for Ready's message; may be empty
 * @param until null unless it waits for time
 */
record Wait(Kind kind, String detail, @Nullable Instant until) {
  /** Spelt as in {@code status.rollout.waitingFor}. */
  enum Kind {
    Copies,
    Restarts,
    Evidence,
    Time,
    Approval,
    Repair
  }

  static Wait of(Kind kind, String detail) {
    return new Wait(kind, detail, null);
  }
}
