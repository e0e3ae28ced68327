package io.clustersecret.e2e.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/** Sees every version of every Secret, ConfigMap and Deployment, by watches that meet no fault. */
final class Recorder implements AutoCloseable {
  /** One event of a watch, and the {@link System#nanoTime} at which it came. */
  record Change(HasMetadata object, boolean deletion, long nanos) {
    /** One etcd numbers the changes of all kinds, so this orders them. */
    long version() {
      return Long.parseLong(object.getMetadata().getResourceVersion());
    }
  }

  private static final Place MARKER = Place.secret("default", "marker");

  private final ClusterAccess cluster;
  private final List<Watch> watches;
  private final Queue<Change> changes = new ConcurrentLinkedQueue<>();
  private volatile WatcherException failure;
  private int markers;

  Recorder(ClusterAccess cluster) {
    this.cluster = cluster;
    watches = List.of(watch(Secret.class), watch(ConfigMap.class), watch(Deployment.class));
  }

  /** Every change from the last call until now, in the order in which they were made. */
  List<Change> drain() {
    String count = Integer.toString(++markers);
    List<Long> ends = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      ends.add(
          versionOf(
              cluster.store(kind).put(MARKER.namespace(), MARKER.name(), Map.of("count", count))));
    }
    Deployment marker = Consumers.deployment(new Step.Deploy(MARKER, MARKER.name() + count, false));
    marker.getSpec().setReplicas(0);
    ends.add(versionOf(cluster.client().resource(marker).create()));
    await("the test's own watches have caught up")
        .failFast(() -> assertThat(failure).isNull())
        .until(() -> changes.stream().map(Change::version).toList().containsAll(ends));
    Predicate<Change> due = change -> change.version() <= ends.get(0);
    List<Change> drained =
        changes.stream().filter(due).sorted(Comparator.comparingLong(Change::version)).toList();
    changes.removeIf(due);
    return drained;
  }

  @Override
  public void close() {
    watches.forEach(Watch::close);
  }

  private <T extends HasMetadata> Watch watch(Class<T> type) {
    var all = cluster.client().resources(type).inAnyNamespace();
    return all.withResourceVersion(all.list().getMetadata().getResourceVersion())
        .watch(
            new Watcher<T>() {
              @Override
              public void eventReceived(Action action, T object) {
                changes.add(new Change(object, action == Action.DELETED, System.nanoTime()));
              }

              @Override
              public void onClose(WatcherException cause) {
                failure = cause;
              }
            });
  }

  private static long versionOf(HasMetadata object) {
    return Long.parseLong(object.getMetadata().getResourceVersion());
  }
}
