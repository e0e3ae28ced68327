package io.clustersecret.controller.queue;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A token bucket of requests, which never blocks. It can go into debt. */
public final class RequestBudget {
  private final Duration interval;
  private final Duration saved;
  private final InstantSource clock;
  private Instant nextTurn;

  /** {@code burst} requests may go at once after a rest. */
  public RequestBudget(double perSecond, int burst, InstantSource clock) {
    this.interval = Duration.ofNanos((long) (1e9 / perSecond));
    this.saved = interval.multipliedBy(burst - 1L);
    this.clock = clock;
    this.nextTurn = clock.instant().minus(saved);
  }

  /** Takes one request and returns zero, or takes none and returns how long to wait. */
  public synchronized Duration tryTake() {
    Duration wait = Duration.between(clock.instant(), nextTurn);
    if (wait.compareTo(Duration.ZERO) > 0) {
      return wait;
    }
    charge(1);
    return Duration.ZERO;
  }

  /** A negative count gives requests back. */
  synchronized void charge(int requests) {
    Instant earliest = clock.instant().minus(saved);
    if (requests > 0 && nextTurn.isBefore(earliest)) {
      nextTurn = earliest;
    }
    nextTurn = nextTurn.plus(interval.multipliedBy(requests));
  }
}
