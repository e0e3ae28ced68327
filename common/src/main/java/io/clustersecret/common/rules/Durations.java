package io.clustersecret.common.rules;

import java.time.Duration;
import java.util.regex.Pattern;

/** Reads a length of time, as Kubernetes writes one. */
final class Durations {
  private static final Pattern FORM = Pattern.compile("(?=.)(\\d{1,6}h)?(\\d{1,6}m)?(\\d{1,7}s)?");

  private Durations() {}

  /** Gives the longest if it is malformed, so that no other rule objects to it too. */
  static Duration read(Field field, Duration longest) {
    String text = field.node().asText();
    if (!FORM.matcher(text).matches()) {
      field.reject("must be a time in hours, minutes and seconds, such as 90s, 10m or 1h30m");
      return longest;
    }
    Duration duration = Duration.parse("PT" + text);
    if (duration.compareTo(longest) > 0) {
      field.reject(
          "is more than "
              + longest.toHours()
              + "h ("
              + longest.toDays()
              + " days), which is the limit");
    }
    return duration;
  }
}
