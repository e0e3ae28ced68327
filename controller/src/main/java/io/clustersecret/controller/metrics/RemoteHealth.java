package io.clustersecret.controller.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A series for each other cluster that some ClusterSecret reads from. */
final class RemoteHealth extends Collector {
  volatile Supplier<Map<String, Boolean>> byCluster = Map::of;

  @Override
  public List<MetricFamilySamples> collect() {
    // Not "cluster", which many Prometheus servers add for the cluster that they scrape.
    var up =
        new GaugeMetricFamily(
            "clustersecret_remote_up",
            "1 while every source in that other cluster can be read.",
            List.of("remote"));
    byCluster.get().forEach((cluster, isUp) -> up.addMetric(List.of(cluster), isUp ? 1 : 0));
    return List.of(up);
  }
}
