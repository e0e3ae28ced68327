package io.clustersecret.e2e.harness;

import io.clustersecret.e2e.sandbox.Metrics;
import java.util.List;

/** A controller's own count, since the API server's does not tell copies from other Secrets. */
public final class CopyWrites {
  /** The actions that every new leader may take. Any other counts, also one that is added later. */
  private static final List<String> ROUTINE = List.of("status", "event", "finalizer", "record");

  private CopyWrites() {}

  /** How many writes it has tried since it started, apart from routine and allowed actions. */
  public static double of(Metrics controller, String... allowed) {
    return controller.samples("clustersecret_writes_total").stream()
        .filter(sample -> !ROUTINE.contains(sample.labels().get("action")))
        .filter(sample -> !List.of(allowed).contains(sample.labels().get("action")))
        .mapToDouble(Metrics.Sample::value)
        .sum();
  }
}
