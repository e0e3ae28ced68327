package io.clustersecret.common.process;

import io.prometheus.client.Gauge;
import java.util.function.DoubleSupplier;

/** Gauges whose value is worked out at each scrape. */
public final class Gauges {
  private Gauges() {}

  /** For a gauge with no labels. */
  public static void follow(Gauge gauge, DoubleSupplier value) {
    gauge.setChild(
        new Gauge.Child() {
          @Override
          public double get() {
            return value.getAsDouble();
          }
        });
  }
}
