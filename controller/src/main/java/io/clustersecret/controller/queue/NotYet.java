package io.clustersecret.controller.queue;

import io.clustersecret.common.time.Signal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a job that must wait for something other than its own request. The key goes back into
 * the queue and keeps its place, and the worker is free. It is no failure.
 */
public final class NotYet extends Exception {
  final transient @Nullable Signal signal;
  final Duration atMost;
  final boolean wholeGroup;

  private NotYet(@Nullable Signal signal, Duration atMost, boolean wholeGroup) {
    super(null, null, false, false);
    this.signal = signal;
    this.atMost = atMost;
    this.wholeGroup = wholeGroup;
  }

  /** The key waits for the delay. */
  public static NotYet before(Duration delay) {
    return new NotYet(null, delay, false);
  }

  /** This key waits for the signal, but no longer than the limit. */
  public static NotYet before(Signal signal, Duration limit) {
    return new NotYet(signal, limit, false);
  }

  /** Makes the keys behind it in its group's line wait too, since they need the same thing. */
  public NotYet forItsGroup() {
    return new NotYet(signal, atMost, true);
  }
}
