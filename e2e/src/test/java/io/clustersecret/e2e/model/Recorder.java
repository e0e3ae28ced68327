package io.clustersecret.e2e.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.desire.Action;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/** Sees every version of every object that the model judges, by watches that meet no fault. */
final class Recorder implements AutoCloseable {
  /** One event of a watch, and when it came. */
  record Change(HasMetadata object, boolean deletion, Instant seenAt) {
    /** One etcd numbers the changes of all kinds, so this orders them. */
    long version() {
      return versionOf(object);
    }
  }

  private static final Place MARKER = Place.secret("default", "marker");

  private final List<Watch> watches;

  /** One object of each kind. A watch that shows a change of its marker has shown all before it. */
  private final List<Resource<? extends HasMetadata>> markers;

  private final Queue<Change> changes = new ConcurrentLinkedQueue<>();
  private volatile WatcherException failure;
  private int drains;

  Recorder(ClusterAccess cluster) {
    KubernetesClient client = cluster.client();
    var clusterSecrets = ClusterSecrets.in(client);
    watches =
        List.of(
            watch(client.secrets().inAnyNamespace()),
            watch(client.configMaps().inAnyNamespace()),
            watch(client.serviceAccounts().inAnyNamespace()),
            watch(client.pods().inAnyNamespace()),
            watch(client.apps().deployments().inAnyNamespace()),
            watch(client.namespaces()),
            watch(clusterSecrets));
    Deployment idle = Workloads.deployment(MARKER, MARKER.name(), Step.Restart.NEVER);
    idle.getSpec().setReplicas(0);
    Map<String, Object> nowhere =
        Map.of("matchNamespace", List.of(), "stringData", Map.of("a", "b"));
    markers =
        List.of(
            client.resource(
                cluster.store(Kind.SECRET).put(MARKER.namespace(), MARKER.name(), Map.of())),
            client.configMaps().inNamespace(MARKER.namespace()).withName(MARKER.name()),
            client.serviceAccounts().inNamespace(MARKER.namespace()).withName("default"),
            client.resource(client.resource(Workloads.barePod(MARKER, MARKER.name())).create()),
            client.resource(client.resource(idle).create()),
            client.namespaces().withName(MARKER.namespace()),
            clusterSecrets.resource(
                clusterSecrets.resource(ClusterSecrets.of(MARKER.name(), nowhere)).create()));
    cluster.store(Kind.CONFIG_MAP).put(MARKER.namespace(), MARKER.name(), Map.of());
  }

  /** Every change from the last call until now, in the order in which they were made. */
  List<Change> drain() {
    String patch = "{\"metadata\":{\"annotations\":{\"drains\":\"" + ++drains + "\"}}}";
    List<Long> ends =
        markers.stream()
            .map(marker -> versionOf(marker.patch(PatchContext.of(PatchType.JSON_MERGE), patch)))
            .toList();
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

  private <T extends HasMetadata> Watch watch(
      FilterWatchListDeletable<T, ? extends KubernetesResourceList<T>, ?> all) {
    return all.withResourceVersion(all.list().getMetadata().getResourceVersion())
        .watch(
            new Watcher<T>() {
              @Override
              public void eventReceived(Action action, T object) {
                changes.add(new Change(object, action == Action.DELETED, Instant.now()));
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
