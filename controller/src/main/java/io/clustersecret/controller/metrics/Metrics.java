package io.clustersecret.controller.metrics;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.process.Gauges;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.Gauge;
import io.prometheus.client.Histogram;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Everything that the controller counts. No label holds a namespace. */
public final class Metrics {
  /** One request that changes something. */
  public interface Write<T> {
    T send() throws ApiFailure;
  }

  private static final List<String> ACTIONS =
      List.of(
          "create",
          "update",
          "delete",
          "finalizer",
          "pull_secret",
          "status",
          "event",
          "takeover",
          "restart",
          "evict",
          "revision",
          "record");

  private final Counter writes;
  private final Counter errors;
  private final Gauge queueDepth;
  private final Histogram queueWait;
  private final Histogram propagation;
  private final Gauge leader;
  private final Gauge stuck;
  private final StatusSeries standings;
  private final RemoteHealth remotes;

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
    stuck =
        Gauge.build(
                "clustersecret_stuck_namespaces",
                "Terminating namespaces from which our finalizer cannot be removed.")
            .register(registry);
    standings = new StatusSeries().register(registry);
    remotes = new RemoteHealth().register(registry);
    // Start each series at 0: Prometheus sees no increase in one that first appears at 1.
    for (String action : ACTIONS) {
      List.of("success", "skipped", "error").forEach(result -> writes.labels(action, result));
    }
    Arrays.stream(ApiFailure.Reason.values())
        .filter(reason -> !reason.isExpected())
        .forEach(reason -> errors.labels(reason.name()));
    errors.labels("Bug");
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
    Gauges.follow(queueDepth, depth::getAsInt);
  }

  public void followStuckNamespaces(IntSupplier count) {
    Gauges.follow(stuck, count::getAsInt);
  }

  public void followRemotes(Supplier<Map<String, Boolean>> health) {
    remotes.byCluster = health;
  }

  public void waited(Duration time) {
    queueWait.observe(time.toNanos() / 1e9);
  }

  public void propagated(Duration time) {
    propagation.observe(time.toNanos() / 1e9);
  }

  public void stands(String clusterSecret, StatusSample standing) {
    standings.byName.put(clusterSecret, standing);
  }

  public void forget(String clusterSecret) {
    standings.byName.remove(clusterSecret);
  }

  public void startedLeading() {
    leader.set(1);
  }

  /** Only the leader knows the state of the copies. */
  public void stoppedLeading() {
    leader.set(0);
    followQueue(() -> 0);
    followStuckNamespaces(() -> 0);
    followRemotes(Map::of);
    standings.byName.clear();
  }
}
