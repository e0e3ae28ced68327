package io.clustersecret.e2e.benchmark;

import io.clustersecret.common.process.Launcher;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The benchmark's command line. */
@CommandLine.Command(
    name = "benchmark",
    description =
        "Measures speed and memory on throw-away sandboxes, and prints a table. Linux only.")
public final class BenchmarkCommand implements Callable<Integer> {
  private static final Path DIR = Project.root().resolve("e2e/target/benchmark");

  /** A part of the benchmark, with a cluster of its own. */
  enum Part {
    SPEED,
    SCALE,
    LARGE,
    MANY,
    HEAVY,
    REFUSED,
    UNUSED,
    ROLLOUT,
    CONFINED
  }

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
      description = "Measure the jars and chart that were built there. Default: these.")
  Path checkout = Project.root();

  public static void main(String[] arguments) {
    Launcher.run(BenchmarkCommand::new, arguments);
  }

  @Override
  public Integer call() throws Exception {
    if (namespaces < 2 || runs < 1) {
      throw new IOException("--namespaces must be at least 2, and --runs at least 1");
    }

    Report report = new Report(System.out::println);
    Samples rotation = null;
    if (parts.contains(Part.SPEED)) {
      try (Bench bench = bench("speed", namespaces);
          Floor floor = new Floor(DIR.resolve("floor"), namespaces)) {
        rotation = new SpeedPart(bench, floor, report, runs).run(rest);
      }
    }
    if (parts.contains(Part.SCALE)) {
      try (Bench bench = bench("scale", 10 * namespaces);
          Floor floor = new Floor(DIR.resolve("floor"), 10 * namespaces)) {
        Samples tenfold = ScalePart.manyNamespaces(bench, floor, report, runs);
        if (rotation != null) {
          report.ratio("rotation, 10× the namespaces", tenfold, rotation, 12);
        }
      }
    }
    if (parts.contains(Part.LARGE)) {
      try (Bench bench = bench("large", namespaces / 2)) {
        LargePart.run(bench, report);
      }
    }
    if (parts.contains(Part.MANY)) {
      try (Bench bench = bench("many", 5 * namespaces)) {
        LoadParts.manyClusterSecrets(bench, report, runs);
      }
    }
    if (parts.contains(Part.HEAVY)) {
      try (Bench bench = bench("heavy", namespaces / 2)) {
        LoadParts.heavyClusterSecrets(bench, report, runs);
      }
    }
    if (parts.contains(Part.REFUSED)) {
      try (Bench bench = bench("refused", namespaces)) {
        LoadParts.refusingNamespaces(bench, report, rest);
      }
    }
    if (parts.contains(Part.UNUSED)) {
      try (Bench bench = bench("unused", namespaces / 2)) {
        UnusedPart.run(bench, report, 5 * namespaces);
      }
    }
    if (parts.contains(Part.ROLLOUT)) {
      int size = Math.max(1, namespaces / 10);
      try (Bench bench = bench("rollout", Math.max(5, size))) {
        new RolloutPart(bench, report, size).run(rest);
      }
    }
    if (parts.contains(Part.CONFINED)) {
      try (Bench bench = bench("confined", Math.max(1, Math.min(100, namespaces / 10)))) {
        ConfinedPart.run(bench, report, rest);
      }
    }
    return 0;
  }

  private Bench bench(String part, int size) throws Exception {
    return new Bench(DIR.resolve(part), size, Settings.DEFAULT.withCheckout(checkout));
  }
}
