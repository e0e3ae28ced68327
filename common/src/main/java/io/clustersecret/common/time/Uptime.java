package io.clustersecret.common.time;

import java.time.Instant;
import java.time.InstantSource;

/** A clock that never jumps, for timeouts and backoffs. Its instants are not times of day. */
public final class Uptime implements InstantSource {
  public static final InstantSource CLOCK = new Uptime();

  private final long origin = System.nanoTime();

  private Uptime() {}

  @Override
  public Instant instant() {
    return Instant.EPOCH.plusNanos(System.nanoTime() - origin);
  }
}
