package io.clustersecret.common.time;

import java.util.concurrent.atomic.AtomicLong;

/** A logical clock. It says which of two things this process learnt first, and nothing else. */
public record Moment(long tick) {
  /** Before everything. */
  public static final Moment NEVER = new Moment(0);

  private static final AtomicLong LAST = new AtomicLong();

  public static Moment now() {
    return new Moment(LAST.incrementAndGet());
  }

  public boolean isAfter(Moment other) {
    return tick > other.tick;
  }

  public Moment orLater(Moment other) {
    return other.isAfter(this) ? other : this;
  }
}
