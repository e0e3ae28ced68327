package io.clustersecret.controller.rollout;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the stage on trial waits for.
 *
 * @param detail for Ready's message; may be empty
 * @param until null unless it waits for time or a window
 * @param notJudged the consumers and namespaces that were failing before this revision
 */
record Wait(For kind, String detail, @Nullable Instant until, List<String> notJudged) {
  /** Spelt as in {@code status.rollout.waitingFor}. */
  enum For {
    Copies,
    Restarts,
    Window,
    Evidence,
    Time,
    Approval,
    Repair
  }

  static Wait of(For kind, String detail) {
    return new Wait(kind, detail, null, List.of());
  }

  Wait naming(List<String> unjudged) {
    return new Wait(kind, detail, until, unjudged);
  }
}
