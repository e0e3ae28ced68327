package io.clustersecret.controller.metrics;

import io.clustersecret.common.kube.ApiFailure;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.Gauge;
import io.prometheus.client.Histogram;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;

/** Everything that the controller counts. No label holds a namespace. */
public final class Metrics {
  /** One request that changes something. */
  public interface Write<T> {
    T send() throws ApiFailure;
  }

  private final Counter writes;
  private final Counter errors;
  private final Gauge queueDepth;
  private final Histogram queueWait;
  private final Histogram propagation;
  private final Gauge leader;
  private final Gauge wanted;
  private final Gauge synced;
  private final Gauge failed;
  private final Gauge ready;

  public Metrics(CollectorRegistry registry) {
    writes =
        Counter.build("clustersecret_writes_total", "Writes, by what they did and how they ended.")
            .labelNames("action", "result")
            .register(registry);
    errors =
        Counter.build("clustersecret_errors_total", "Failed attempts, lost races apart.")
            .labelNames("reason")
            .register(registry);
    queueDepth =
        Gauge.build("clustersecret_queue_depth", "Copies waiting for a worker.").register(registry);
    queueWait =
        Histogram.build("clustersecret_queue_wait_seconds", "How long a copy waited for a worker.")
            .exponentialBuckets(0.001, 4, 9)
            .withoutExemplars()
            .register(registry);
    propagation =
        Histogram.build(
                "clustersecret_propagation_seconds",
                "From a change to the last write of its rollout.")
            .exponentialBuckets(0.01, 2.5, 11)
            .withoutExemplars()
            .register(registry);
    leader =
        Gauge.build("clustersecret_leader", "1 on the replica that writes.").register(registry);
    wanted = perClusterSecret(registry, "clustersecret_copies_wanted", "Selected namespaces.");
    synced = perClusterSecret(registry, "clustersecret_copies_synced", "Copies that are right.");
    failed =
        perClusterSecret(registry, "clustersecret_copies_failed", "Namespaces with a failure.");
    ready =
        perClusterSecret(registry, "clustersecret_ready", "1 while the Ready condition is true.");
  }

  private static Gauge perClusterSecret(CollectorRegistry registry, String name, String help) {
    return Gauge.build(name, help).labelNames("clustersecret").register(registry);
  }

  /** Sends the write, and counts how it ended. */
  public <T> T count(String action, Write<T> write) throws ApiFailure {
    try {
      T result = write.send();
      writes.labels(action, "success").inc();
      return result;
    } catch (ApiFailure e) {
      writes.labels(action, e.isExpected() ? "skipped" : "error").inc();
      throw e;
    }
  }

  public void error(String reason) {
    errors.labels(reason).inc();
  }

  public void followQueue(IntSupplier depth) {
    queueDepth.setChild(
        new Gauge.Child() {
          @Override
          public double get() {
            return depth.getAsInt();
          }
        });
  }

  public void waited(Duration time) {
    queueWait.observe(time.toNanos() / 1e9);
  }

  public void propagated(Duration time) {
    propagation.observe(time.toNanos() / 1e9);
  }

  public void copies(
      String clusterSecret, int wantedCount, int syncedCount, int failedCount, boolean isReady) {
    wanted.labels(clusterSecret).set(wantedCount);
    synced.labels(clusterSecret).set(syncedCount);
    failed.labels(clusterSecret).set(failedCount);
    ready.labels(clusterSecret).set(isReady ? 1 : 0);
  }

  public void forget(String clusterSecret) {
    List.of(wanted, synced, failed, ready).forEach(gauge -> gauge.remove(clusterSecret));
  }

  public void startedLeading() {
    leader.set(1);
  }

  /** Only the leader knows the state of the copies. */
  public void stoppedLeading() {
    leader.set(0);
    followQueue(() -> 0);
    List.of(wanted, synced, failed, ready).forEach(Gauge::clear);
  }
}
