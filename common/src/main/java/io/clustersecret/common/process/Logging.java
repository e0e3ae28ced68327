package io.clustersecret.common.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Writes SLF4J's records to standard error, one line each. */
public final class Logging {
  /** How much we log. Libraries never log below WARN, because there they print request bodies. */
  public enum Level {
    ERROR(java.util.logging.Level.SEVERE),
    WARN(java.util.logging.Level.WARNING),
    INFO(java.util.logging.Level.INFO),
    DEBUG(java.util.logging.Level.FINE),
    TRACE(java.util.logging.Level.FINEST);

    @SuppressWarnings("ImmutableEnumChecker") // A level's only mutable state is a cached name.
    private final java.util.logging.Level threshold;

    Level(java.util.logging.Level threshold) {
      this.threshold = threshold;
    }
  }

  /** The shape of a line. */
  public enum Format {
    TEXT,
    JSON
  }

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final int FRAMES = 8;

  /** Held, because java.util.logging forgets the level of a logger that nobody refers to. */
  private static final Logger OURS = Logger.getLogger("io.clustersecret");

  /** Switched off, because fabric8 warns at every retry. We report each failure once ourselves. */
  private static final Logger FABRIC8 = Logger.getLogger("io.fabric8");

  /**
   * Switched off, because Javalin logs the exception's message for a failed request, and that can
   * quote the body.
   */
  private static final Logger JAVALIN = Logger.getLogger("io.javalin");

  private Logging() {}

  /** Keeps logging alive during shutdown hooks, which the default manager does not. */
  public static final class Manager extends java.util.logging.LogManager {
    @Override
    public void reset() {}
  }

  public static void configure(Level level, Format format) {
    Logger root = Logger.getLogger("");
    Arrays.stream(root.getHandlers()).forEach(root::removeHandler);
    root.setLevel((level == Level.ERROR ? level : Level.WARN).threshold);
    OURS.setLevel(level.threshold);
    FABRIC8.setLevel(java.util.logging.Level.OFF);
    JAVALIN.setLevel(java.util.logging.Level.OFF);
    root.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            System.err.writeBytes((line(record, format) + "\n").getBytes(UTF_8));
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
  }

  static String line(LogRecord record, Format format) {
    String time = TIME.format(record.getInstant());
    Level level =
        Arrays.stream(Level.values())
            .filter(l -> record.getLevel().intValue() >= l.threshold.intValue())
            .findFirst()
            .orElse(Level.TRACE);
    String message = record.getMessage() + describe(record.getThrown());
    if (format == Format.TEXT) {
      return time + " " + level + " " + Text.oneLine(message);
    }
    ObjectNode line = Json.object().put("time", time).put("level", level.name());
    return line.put("logger", record.getLoggerName()).put("message", message).toString();
  }

  /**
   * Lists the exception's classes and frames. It leaves out the messages, because a parser's
   * message quotes its input, which may be a secret.
   */
  private static String describe(@Nullable Throwable error) {
    StringBuilder text = new StringBuilder();
    Throwable cause = error;
    for (int depth = 0; cause != null && depth < 4; depth++, cause = cause.getCause()) {
      text.append(depth == 0 ? ": " : ", caused by ").append(cause.getClass().getName());
      Arrays.stream(cause.getStackTrace())
          .limit(FRAMES)
          .forEach(frame -> text.append(" at ").append(frame));
    }
    return text.toString();
  }
}
