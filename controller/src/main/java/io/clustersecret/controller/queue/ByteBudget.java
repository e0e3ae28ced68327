package io.clustersecret.controller.queue;

import io.clustersecret.common.time.Signal;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/**
 * Bounds the bytes that jobs have in use at one time. A job that finds no room waits in its queue.
 */
public final class ByteBudget {
  /** A job that needs at most this much never waits, so large jobs cannot hold up small ones. */
  public static final int FREE_BYTES = 64 * 1024;

  private final long capacity;
  private final Duration patience;
  private final InstantSource clock;
  private final List<Share> shares = new ArrayList<>();
  private Signal released = new Signal();

  /** One job's part of the budget. */
  public final class Share implements AutoCloseable {
    private long reserved;
    private long held;
    private Instant reservedUntil = Instant.MIN;

    /**
     * Grows this share to at least {@code wanted} bytes. One job alone may exceed the budget.
     *
     * @param inMemory the part that goes on counting if the job then hangs
     */
    public void growTo(long wanted, long inMemory) throws NotYet {
      if (wanted > FREE_BYTES) {
        grow(this, Math.max(wanted, reserved), inMemory);
      }
    }

    @Override
    public void close() {
      if (reserved > 0) {
        release(this);
      }
    }
  }

  /**
   * When a job has not called {@code growTo} for the time {@code patience}, only the bytes that it
   * has in memory go on counting.
   */
  public ByteBudget(long capacity, Duration patience, InstantSource clock) {
    this.capacity = capacity;
    this.patience = patience;
    this.clock = clock;
  }

  public Share take(long bytes) throws NotYet {
    Share share = new Share();
    share.growTo(bytes, 0);
    return share;
  }

  private synchronized void grow(Share share, long wanted, long inMemory) throws NotYet {
    Instant now = clock.instant();
    long others = 0;
    Instant nextLapse = now.plus(patience);
    for (Share other : shares) {
      if (other == share) {
        continue;
      }
      boolean lapsed = !other.reservedUntil.isAfter(now);
      others += lapsed ? other.held : other.reserved;
      nextLapse =
          !lapsed && other.reservedUntil.isBefore(nextLapse) ? other.reservedUntil : nextLapse;
    }
    boolean hasItAlready = wanted <= share.reserved && share.reservedUntil.isAfter(now);
    if (!hasItAlready && others > 0 && others + wanted > capacity) {
      throw NotYet.before(released, Duration.between(now, nextLapse)).forItsGroup();
    }
    if (share.reserved == 0) {
      shares.add(share);
    }
    share.reserved = wanted;
    share.held = inMemory;
    share.reservedUntil = now.plus(patience);
  }

  private void release(Share share) {
    Signal signal;
    synchronized (this) {
      shares.remove(share);
      signal = released;
      released = new Signal();
    }
    signal.fire();
  }
}
