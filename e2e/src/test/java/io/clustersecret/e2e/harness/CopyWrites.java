package io.clustersecret.e2e.harness;

import io.clustersecret.e2e.sandbox.Metrics;

/** A controller's own count, since the API server's does not tell copies from other Secrets. */
public final class CopyWrites {
  private CopyWrites() {}

  /** How often it has tried to create, update or delete a copy since it started. */
  public static double of(Metrics controller) {
    return controller.samples("clustersecret_writes_total").stream()
        .filter(sample -> sample.labels().get("action").matches("create|update|delete"))
        .mapToDouble(Metrics.Sample::value)
        .sum();
  }
}
