package io.clustersecret.common.process;

import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.TypeConversionException;

/**
 * Runs a picocli command as a process. Each flag has an environment variable: --log-level,
 * LOG_LEVEL.
 */
public final class Launcher {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9})(ms|s|m|h|d)");
  private static final Pattern ADDRESS = Pattern.compile("\\[?(.*?)]?:(\\d{1,5})");

  private static volatile int exitCode;

  private Launcher() {}

  public static void run(Supplier<Object> command, String[] arguments) {
    configureJdk();
    exitCode = commandLine(command.get(), System.getenv()).execute(arguments);
    System.exit(exitCode);
  }

  /** Call first of all: the JDK reads this setting once. */
  public static void configureJdk() {
    System.getProperties()
        .putIfAbsent("java.util.logging.manager", Logging.Manager.class.getName());
  }

  public static CommandLine commandLine(Object command, Map<String, String> environment) {
    return new CommandLine(command)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .registerConverter(Duration.class, Launcher::duration)
        .registerConverter(InetSocketAddress.class, Launcher::address)
        .setDefaultValueProvider(
            argument -> {
              if (!(argument instanceof OptionSpec option)
                  || option.usageHelp()
                  || option.versionHelp()) {
                return null;
              }
              String variable =
                  option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
              String value = environment.getOrDefault(variable, "").strip();
              return value.isEmpty() ? null : value;
            })
        .setParameterExceptionHandler(
            (error, arguments) -> {
              error
                  .getCommandLine()
                  .getErr()
                  .println(Text.oneLine(String.valueOf(error.getMessage())));
              error
                  .getCommandLine()
                  .getErr()
                  .println("See --help. Each flag can also be set by its environment variable.");
              return CommandLine.ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (error, line, parsed) -> {
              if (!(error instanceof IOException)) {
                throw error;
              }
              line.getErr().println(line.getCommandName() + ": " + error.getMessage());
              return CommandLine.ExitCode.SOFTWARE;
            });
  }

  /**
   * Runs the action on SIGTERM or Ctrl-C, and then exits with 0 unless the command had failed:
   * being asked to stop is no failure.
   */
  public static void onStop(AutoCloseable action) {
    Runnable stop =
        () -> {
          try {
            action.close();
            Runtime.getRuntime().halt(exitCode);
          } catch (Exception e) {
            LoggerFactory.getLogger(Launcher.class).error("Could not stop cleanly", e);
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(stop, "stop"));
  }

  static void prepareForLongLife() {
    Thread.setDefaultUncaughtExceptionHandler(Launcher::threadEnded);
    HeapTrimmer.start();
  }

  /**
   * After an Error the process ends, to be started afresh. It would otherwise keep the Lease and
   * look healthy, with a watch or a worker gone for good.
   */
  private static void threadEnded(Thread thread, Throwable cause) {
    try {
      LoggerFactory.getLogger(Launcher.class).error("Thread {} ended", thread.getName(), cause);
    } finally {
      if (cause instanceof Error) {
        Runtime.getRuntime().halt(CommandLine.ExitCode.SOFTWARE);
      }
    }
  }

  public static Duration duration(String text) {
    Matcher matcher = DURATION.matcher(text.equals("0") ? "0s" : text);
    if (!matcher.matches()) {
      throw new TypeConversionException(
          Text.quote(text) + " is not a duration such as 500ms, 15s, 5m, 2h or 90d");
    }
    ChronoUnit unit =
        switch (matcher.group(2)) {
          case "ms" -> ChronoUnit.MILLIS;
          case "s" -> ChronoUnit.SECONDS;
          case "m" -> ChronoUnit.MINUTES;
          case "h" -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        };
    return Duration.of(Long.parseLong(matcher.group(1)), unit);
  }

  private static InetSocketAddress address(String text) {
    Matcher matcher = ADDRESS.matcher(text);
    if (!matcher.matches() || Integer.parseInt(matcher.group(2)) > 65535) {
      throw new TypeConversionException(
          Text.quote(text) + " is not an address such as :8080 or 127.0.0.1:8080");
    }
    int port = Integer.parseInt(matcher.group(2));
    return matcher.group(1).isEmpty()
        ? new InetSocketAddress(port)
        : new InetSocketAddress(matcher.group(1), port);
  }
}
