package io.clustersecret.controller.rollout;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Where one consumer's restart for its copy's last change stands. */
sealed interface Restart {
  /** For messages; empty if there is nothing to say. */
  String note();

  /** It needs none, or has completed one. */
  record None() implements Restart {
    @Override
    public String note() {
      return "";
    }
  }

  /** It may hold older data, and we will do nothing about that. */
  record LeftAlone(String note) implements Restart {}

  /** It waits for a slot, or for the time of the next attempt. */
  record Due(String note, Instant notBefore) implements Restart {}

  /** It is due, and no window is open. */
  record AwaitsWindow(Instant opens) implements Restart {
    @Override
    public String note() {
      return "waiting for the window at " + opens;
    }
  }

  /** We have restarted it, or its program is rereading its files. */
  record UnderWay(String note) implements Restart {}

  /** Only its old Pods have yet to end. */
  record Finishing() implements Restart {
    @Override
    public String note() {
      return "an old Pod is terminating";
    }
  }

  /** {@code retryAt} is null unless the patch was refused. */
  record Failed(String note, @Nullable Instant retryAt) implements Restart {}
}
