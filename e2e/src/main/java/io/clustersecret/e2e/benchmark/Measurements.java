package io.clustersecret.e2e.benchmark;

import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Runs the benchmark's parts on one build. */
final class Measurements {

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

  private final Path dir;
  private final Path checkout;
  private final Report report;
  private final int namespaces;
  private final int runs;
  private final Duration rest;
  private @Nullable Samples rotation;

  /** {@code name} is that of the directory for its clusters' logs. */
  Measurements(String name, Path checkout, Report report, int namespaces, int runs, Duration rest) {
    this.dir = Project.root().resolve("e2e/target").resolve(name);
    this.checkout = checkout;
    this.report = report;
    this.namespaces = namespaces;
    this.runs = runs;
    this.rest = rest;
  }

  void run(Part part) throws Exception {
    Path own = dir.resolve(part.name().toLowerCase(Locale.ROOT));
    try (Bench bench =
        new Bench(own, namespacesFor(part), Settings.DEFAULT.withCheckout(checkout))) {
      switch (part) {
        case SPEED -> speed(bench);
        case SCALE -> scale(bench);
        case LARGE -> LargePart.run(bench, report);
        case MANY -> LoadParts.manyClusterSecrets(bench, report, runs);
        case HEAVY -> LoadParts.heavyClusterSecrets(bench, report, runs);
        case REFUSED -> LoadParts.refusingNamespaces(bench, report, rest);
        case UNUSED -> UnusedPart.run(bench, report, 5 * namespaces);
        case ROLLOUT -> new RolloutPart(bench, report, Math.max(1, namespaces / 10)).run(rest);
        case CONFINED -> ConfinedPart.run(bench, report, rest);
      }
    }
  }

  private int namespacesFor(Part part) {
    return switch (part) {
      case SPEED, REFUSED -> namespaces;
      case SCALE -> 10 * namespaces;
      case MANY -> 5 * namespaces;
      case LARGE, HEAVY, UNUSED -> namespaces / 2;
      case ROLLOUT -> Math.max(5, namespaces / 10);
      case CONFINED -> Math.max(1, Math.min(100, namespaces / 10));
    };
  }

  private void speed(Bench bench) throws Exception {
    try (Floor floor = new Floor(dir.resolve("floor"), bench.namespaces)) {
      rotation = new SpeedPart(bench, floor, report, runs).run(rest);
    }
  }

  private void scale(Bench bench) throws Exception {
    try (Floor floor = new Floor(dir.resolve("floor"), bench.namespaces)) {
      Samples tenfold = ScalePart.manyNamespaces(bench, floor, report, runs);
      if (rotation != null) {
        report.ratio("rotation, 10× the namespaces", tenfold, rotation, 12);
      }
    }
  }
}
