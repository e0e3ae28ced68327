package io.clustersecret.cli.connection;

import io.clustersecret.common.text.Text;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a timeout as kubectl does: whole seconds, or a duration of Go's such as 1m30s or 0.5s. */
final class RequestTimeout implements ITypeConverter<Duration> {
  /** Stands in for zero, which means no timeout, and for anything longer. */
  private static final Duration LONGEST = Duration.ofDays(1);

  private static final Pattern PART =
      Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)(ns|[uµμ]s|ms|s|m|h|d)");

  @Override
  public Duration convert(String text) {
    String parts = text.matches("\\d+") ? text + "s" : text;
    if (!parts.matches("(" + PART + ")*")) {
      throw new TypeConversionException(
          Text.quote(text) + " is not a timeout such as 5, 500ms or 1m30s");
    }
    double nanos = 0;
    for (Matcher part = PART.matcher(parts); part.find(); ) {
      nanos += Double.parseDouble(part.group(1)) * nanosIn(part.group(2));
    }
    return nanos < 1 || nanos > LONGEST.toNanos() ? LONGEST : Duration.ofNanos(Math.round(nanos));
  }

  private static double nanosIn(String unit) {
    return switch (unit) {
      case "ns" -> 1;
      case "ms" -> 1e6;
      case "s" -> 1e9;
      case "m" -> 60e9;
      case "h" -> 3_600e9;
      case "d" -> 86_400e9;
      default -> 1e3;
    };
  }
}
