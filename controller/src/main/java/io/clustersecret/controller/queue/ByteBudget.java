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
  /** So much is always to be had, so that large jobs never hold up ordinary ones. */
  public static final int FREE_BYTES = 64 * 1024;

  private final long capacity;
  private final Duration counted;
  private final InstantSource clock;
  private final List<Share> shares = new ArrayList<>();
  private Signal released = new Signal();

  /** One job's part of the budget. */
  public final class Share implements AutoCloseable {
    private long bytes;
    private Instant until = Instant.MIN;

    /** Makes this share at least so large. One job alone may exceed the budget. */
    public void growTo(long wanted) throws NotYet {
      if (wanted > Math.max(bytes, FREE_BYTES)) {
        grow(this, wanted);
      }
    }

    @Override
    public void close() {
      if (bytes > 0) {
        release(this);
      }
    }
  }

  /**
   * A share stops counting after the time {@code counted}, so a job that hangs holds up no other.
   */
  public ByteBudget(long capacity, Duration counted, InstantSource clock) {
    this.capacity = capacity;
    this.counted = counted;
    this.clock = clock;
  }

  public Share take(long bytes) throws NotYet {
    Share share = new Share();
    share.growTo(bytes);
    return share;
  }

  private synchronized void grow(Share share, long wanted) throws NotYet {
    Instant now = clock.instant();
    long others = 0;
    Instant firstEnd = Instant.MAX;
    for (Share other : shares) {
      if (other != share && other.until.isAfter(now)) {
        others += other.bytes;
        firstEnd = other.until.isBefore(firstEnd) ? other.until : firstEnd;
      }
    }
    if (others > 0 && others + wanted > capacity) {
      throw NotYet.before(released, Duration.between(now, firstEnd)).forItsGroup();
    }
    if (share.bytes == 0) {
      shares.add(share);
    }
    share.bytes = wanted;
    share.until = now.plus(counted);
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
