package io.clustersecret.e2e.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Measurements of one thing. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  static Samples of(int count, Callable<Double> run) throws Exception {
    Samples samples = new Samples();
    for (int i = 0; i < count; i++) {
      samples.add(run.call());
    }
    return samples;
  }

  synchronized void add(double value) {
    values.add(value);
  }

  double median() {
    return quantile(0.5);
  }

  /** By nearest rank. */
  synchronized double quantile(double share) {
    List<Double> sorted = values.stream().sorted().toList();
    return sorted.get(Math.max(0, (int) Math.ceil(share * sorted.size()) - 1));
  }

  String seconds() {
    return String.format(Locale.ROOT, "%.2f s (%.2f-%.2f)", median(), quantile(0), quantile(1));
  }

  String millis() {
    return String.format(
        Locale.ROOT,
        "%.1f ms (%.1f-%.1f)",
        median() * 1000,
        quantile(0) * 1000,
        quantile(1) * 1000);
  }

  static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}
