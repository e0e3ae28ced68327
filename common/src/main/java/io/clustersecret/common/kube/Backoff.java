package io.clustersecret.common.kube;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** How long to wait after a failure: doubling, with jitter, up to a limit. */
public record Backoff(Duration first, Duration longest) {
  public static final Backoff WRITES = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(30));

  /** Watches retry sooner than writes, because they are few and nothing works without them. */
  public static final Backoff WATCHES = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(5));

  /**
   * The wait after this many failures in a row.
   *
   * @param atLeast what the server asked for, which may be past the limit
   */
  public Duration after(int failures, Duration atLeast) {
    long ceiling = Math.min(longest.toMillis(), first.toMillis() << Math.min(failures - 1, 20));
    long jitter = ThreadLocalRandom.current().nextLong(ceiling / 2 + 1);
    return Duration.ofMillis(Math.max(ceiling - jitter, atLeast.toMillis() + jitter));
  }
}
