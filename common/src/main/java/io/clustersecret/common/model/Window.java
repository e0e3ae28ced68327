package io.clustersecret.common.model;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * A time of the week in which restarts may begin. It ends on the next day if {@code to} is not
 * after {@code from}.
 *
 * @param days the days on which it begins
 */
public record Window(Set<DayOfWeek> days, LocalTime from, LocalTime to, ZoneId zone) {
  /** {@code now} if a window is open or there is none; otherwise when the next one opens. */
  public static Instant nextOpen(List<Window> windows, Instant now) {
    return windows.stream()
        .map(window -> window.nextOpen(now))
        .min(Comparator.naturalOrder())
        .orElse(now);
  }

  private Instant nextOpen(Instant now) {
    for (LocalDate day = LocalDate.ofInstant(now, zone).minusDays(1); ; day = day.plusDays(1)) {
      if (days.contains(day.getDayOfWeek()) && now.isBefore(closes(day))) {
        return Collections.max(List.of(now, opens(day)));
      }
    }
  }

  /**
   * A time that daylight saving skips comes that much later, and one that it repeats counts the
   * first time.
   */
  private Instant opens(LocalDate day) {
    return day.atTime(from).atZone(zone).toInstant();
  }

  private Instant closes(LocalDate day) {
    LocalDateTime end = (to.isAfter(from) ? day : day.plusDays(1)).atTime(to);
    Instant closes = end.atZone(zone).withLaterOffsetAtOverlap().toInstant();
    // A window that daylight saving would skip altogether keeps its length.
    return closes.isAfter(opens(day))
        ? closes
        : opens(day).plus(Duration.between(day.atTime(from), end));
  }
}
