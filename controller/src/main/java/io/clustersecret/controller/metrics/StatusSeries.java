package io.clustersecret.controller.metrics;

import io.clustersecret.common.model.ReadyReason;
import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The series of each ClusterSecret. One record for each takes less memory than a gauge for each
 * series.
 */
final class StatusSeries extends Collector {
  final Map<String, StatusSample> byName = new ConcurrentSkipListMap<>();

  @Override
  public List<MetricFamilySamples> collect() {
    var wanted = family("clustersecret_copies_wanted", "Selected namespaces.");
    var synced = family("clustersecret_copies_synced", "Copies that are right.");
    var failed = family("clustersecret_copies_failed", "Namespaces with a failure.");
    var held = family("clustersecret_copies_held", "Namespaces that hold a copy, right or not.");
    var ready = family("clustersecret_ready", "1 while the Ready condition is true.");
    var changed =
        family("clustersecret_data_changed_timestamp_seconds", "When the data last changed.");
    var expiry =
        family(
            "clustersecret_certificates_expire_timestamp_seconds",
            "When the certificates in the copies expire.");
    var stale =
        family(
            "clustersecret_consumers_stale", "Workloads that may hold older data than their copy.");
    var restarts =
        family(
            "clustersecret_restarts_failed",
            "Workloads whose restart was refused or has timed out.");
    var reason =
        new GaugeMetricFamily(
            "clustersecret_ready_reason",
            "1 for the reason of the Ready condition.",
            List.of("clustersecret", "reason"));
    var waiting =
        new GaugeMetricFamily(
            "clustersecret_rollout_waiting",
            "1 for what a rollout waits for.",
            List.of("clustersecret", "waiting_for"));
    var superseded =
        family(
            "clustersecret_rollout_superseded",
            "Revisions in a row that newer data has cut short.");
    byName.forEach(
        (name, standing) -> {
          List<String> labels = List.of(name);
          wanted.addMetric(labels, standing.wanted());
          synced.addMetric(labels, standing.synced());
          failed.addMetric(labels, standing.failed());
          held.addMetric(labels, standing.held());
          ready.addMetric(labels, standing.reason() == ReadyReason.Synced ? 1 : 0);
          reason.addMetric(List.of(name, standing.reason().name()), 1);
          if (standing.rollout() != null) {
            stale.addMetric(labels, standing.rollout().stale());
            restarts.addMetric(labels, standing.rollout().failedRestarts());
            superseded.addMetric(labels, standing.rollout().superseded());
            if (standing.rollout().waitingFor() != null) {
              waiting.addMetric(List.of(name, standing.rollout().waitingFor()), 1);
            }
          }
          if (standing.certificatesExpire() != null) {
            expiry.addMetric(labels, (double) standing.certificatesExpire().getEpochSecond());
          }
          if (standing.dataChanged() != null) {
            changed.addMetric(labels, (double) standing.dataChanged().getEpochSecond());
          }
        });
    return List.of(
        wanted,
        synced,
        failed,
        held,
        ready,
        reason,
        changed,
        expiry,
        stale,
        restarts,
        waiting,
        superseded);
  }

  private static GaugeMetricFamily family(String name, String help) {
    return new GaugeMetricFamily(name, help, List.of("clustersecret"));
  }
}
