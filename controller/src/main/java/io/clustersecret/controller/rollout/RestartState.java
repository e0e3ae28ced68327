package io.clustersecret.controller.rollout;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Where one consumer's restart for its copy's last change stands. */
sealed interface RestartState {
  /** For messages; empty if there is nothing to say. */
  String note();

  /** It needs none, or has completed one. */
  record None() implements RestartState {
    @Override
    public String note() {
      return "";
    }
  }

  /** It may hold older data, and we will do nothing about that. */
  record LeftAlone(String note) implements RestartState {}

  /** It waits for a slot, or for the time of the next attempt. */
  record Due(String note, Instant notBefore) implements RestartState {}

  /** It is due, and no window is open. */
  record AwaitsWindow(Instant opens) implements RestartState {
    @Override
    public String note() {
      return "waiting for the window at " + opens;
    }
  }

  /** We have restarted it, or its program is rereading its files. */
  record UnderWay(String note) implements RestartState {}

  /** Only its old Pods have yet to end. */
  record Finishing() implements RestartState {
    @Override
    public String note() {
      return "an old Pod is terminating";
    }
  }

  /** {@code retryAt} is null unless the patch was refused. */
  record Failed(String note, @Nullable Instant retryAt) implements RestartState {}
}
