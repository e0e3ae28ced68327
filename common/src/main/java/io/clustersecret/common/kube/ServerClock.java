package io.clustersecret.common.kube;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/**
 * The API server's clock, from the Date headers of its replies. A header has whole seconds, so each
 * reply only bounds the difference from our own clock, and many replies narrow it to a round trip.
 * This clock takes the upper bound, so it is never behind the server's.
 */
final class ServerClock implements InstantSource {
  private static final Duration PRECISION = Duration.ofSeconds(1);

  private final InstantSource uptime;
  private String lastHeader = "";
  private Instant lastDate = Instant.EPOCH;
  private @Nullable Duration mostAhead;
  private Duration leastAhead = Duration.ZERO;

  ServerClock(InstantSource uptime) {
    this.uptime = uptime;
  }

  /** Call as a reply begins. {@code sentAt} is by the uptime clock. */
  synchronized void observe(@Nullable String header, Instant sentAt) {
    // After a slow reply, the upper bound would be far too high.
    boolean slow = sentAt.plus(PRECISION).isBefore(uptime.instant());
    if (header == null || (slow && mostAhead != null) || !parse(header)) {
      return;
    }
    Duration least = Duration.between(uptime.instant(), lastDate);
    Duration most = Duration.between(sentAt, lastDate.plus(PRECISION));
    // Bounds that do not overlap mean that a clock was set or has drifted, or that this is another
    // server.
    boolean afresh =
        mostAhead == null || least.compareTo(mostAhead) > 0 || most.compareTo(leastAhead) < 0;
    if (afresh || least.compareTo(leastAhead) > 0) {
      leastAhead = least;
    }
    if (afresh || most.compareTo(mostAhead) < 0) {
      mostAhead = most;
    }
  }

  /** Until a reply has had a date, this machine's clock stands in. */
  @Override
  public synchronized Instant instant() {
    return mostAhead == null ? Instant.now() : uptime.instant().plus(mostAhead);
  }

  private boolean parse(String header) {
    try {
      if (!header.equals(lastHeader)) {
        lastDate = DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from);
        lastHeader = header;
      }
      return true;
    } catch (DateTimeException e) {
      return false;
    }
  }
}
