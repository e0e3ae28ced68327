package io.clustersecret.common.model;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * When a copy's data was written, by the API server's clock. Each change gets a different time, so
 * the time also identifies the change.
 */
public record ChangeTime(long epochMicros) {
  /** Our reading of the server's clock can be up to a second ahead, and so can a stamp. */
  private static final Duration CLOCK_TOLERANCE = Duration.ofSeconds(2);

  private static final DateTimeFormatter FORMAT =
      new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

  public static ChangeTime of(Instant time) {
    return new ChangeTime(
        Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.getNano() / 1000));
  }

  /**
   * Null if the text is not a time. It can be anything, since whoever can edit an object can write
   * our annotations.
   */
  public static @Nullable ChangeTime parse(String text) {
    try {
      return text.isEmpty() || text.length() > 40 ? null : of(Instant.parse(text));
    } catch (DateTimeException | ArithmeticException e) {
      return null;
    }
  }

  /** From when this time no longer counts as one in the future. */
  public Instant credibleFrom() {
    return instant().minus(CLOCK_TOLERANCE);
  }

  public Instant instant() {
    return Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS);
  }

  /** Whether a time in whole seconds, as Kubernetes stores them, is certainly after this one. */
  public boolean precedes(Instant wholeSeconds) {
    return wholeSeconds.getEpochSecond() > instant().getEpochSecond();
  }

  /** The stored form. */
  @Override
  public String toString() {
    return FORMAT.format(instant());
  }
}
