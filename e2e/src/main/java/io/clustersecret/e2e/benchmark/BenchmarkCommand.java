package io.clustersecret.e2e.benchmark;

import io.clustersecret.common.process.Launcher;
import io.clustersecret.e2e.benchmark.Measurements.Part;
import io.clustersecret.e2e.sandbox.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The benchmark's command line. */
@CommandLine.Command(
    name = "benchmark",
    description =
        "Measures speed and memory on throw-away sandboxes, and prints a table. Linux only.")
public final class BenchmarkCommand implements Callable<Integer> {

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--namespaces",
      description =
          "For speed and refused; scale has ten times as many, many five times, rollout and confined a tenth, and the others half. Default 1000.")
  int namespaces = 1000;

  @Option(names = "--runs", description = "Runs for each median. Default 5.")
  int runs = 5;

  @Option(
      names = "--rest",
      description =
          "How long to count requests at rest, and to wait before counting retries. Default 60s.")
  Duration rest = Duration.ofMinutes(1);

  @Option(
      names = "--parts",
      split = ",",
      description =
          "Some of speed, scale, large, many, heavy, refused, unused, rollout, confined. Default: all.")
  List<Part> parts = List.of(Part.values());

  @Option(
      names = "--checkout",
      paramLabel = "DIR",
      description = "Measure the jars, plugin and chart that were built there. Default: these.")
  Path checkout = Project.root();

  @Option(
      names = "--baseline",
      paramLabel = "DIR",
      description =
          "Run each part on the build there first, and print those rows to standard error.")
  @Nullable Path baseline;

  @Option(
      names = "--not-in-baseline",
      split = ",",
      paramLabel = "PART",
      description = "The parts that the baseline is too old for.")
  List<Part> notInBaseline = List.of();

  public static void main(String[] arguments) {
    Launcher.run(BenchmarkCommand::new, arguments);
  }

  @Override
  public Integer call() throws Exception {
    if (namespaces < 2 || runs < 1) {
      throw new IOException("--namespaces must be at least 2, and --runs at least 1");
    }

    Measurements measured =
        new Measurements(
            "benchmark", checkout, new Report(System.out::println), namespaces, runs, rest);
    Measurements earlier =
        baseline == null
            ? null
            : new Measurements(
                "baseline", baseline, new Report(System.err::println), namespaces, runs, rest);
    for (Part part : EnumSet.copyOf(parts)) {
      if (earlier != null && !notInBaseline.contains(part)) {
        earlier.run(part);
      }
      measured.run(part);
    }
    return 0;
  }
}
