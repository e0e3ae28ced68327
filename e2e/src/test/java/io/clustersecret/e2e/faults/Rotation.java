package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One ClusterSecret that copies a source into some namespaces, whose value a test rotates. */
final class Rotation {
  private static final String SOURCE = "source";

  private final TestCluster cluster;
  private final String name;
  private final String home;
  private final List<String> namespaces;
  private int round;
  private String sourceVersion;

  /** Makes the namespaces, the source and the ClusterSecret, and waits for nothing. */
  Rotation(TestCluster cluster, int count, Map<String, Object> moreFields) {
    this.cluster = cluster;
    name = cluster.name("db");
    home = cluster.createNamespace("home");
    namespaces =
        IntStream.range(0, count).mapToObj(i -> cluster.createNamespace("team-" + i)).toList();
    rotate();
    Map<String, Object> fields = new HashMap<>(moreFields);
    fields.put("matchNamespace", List.of(cluster.name("team-")));
    boolean secrets = cluster.kind() == Kind.SECRET;
    fields.put(
        "sources",
        List.of(
            Map.of(
                secrets ? "secretRef" : "configMapRef",
                Map.of("namespace", home, "name", SOURCE))));
    if (!secrets) {
      fields.put("target", Map.of("kind", "ConfigMap"));
    }
    ClusterSecrets.in(cluster.client()).resource(ClusterSecrets.of(name, fields)).create();
  }

  /** Returns when the first value is everywhere. */
  static Rotation delivered(TestCluster cluster, int count) {
    Rotation rotation = new Rotation(cluster, count, Map.of());
    rotation.awaitDelivery();
    return rotation;
  }

  /** Of the ClusterSecret, and of its copies. */
  String name() {
    return name;
  }

  List<String> namespaces() {
    return namespaces;
  }

  Map<String, String> values() {
    return Map.of("password", Canary.value("v" + round));
  }

  void rotate() {
    round++;
    sourceVersion = cluster.putSecret(home, SOURCE, values()).getMetadata().getResourceVersion();
  }

  void deleteSource() {
    cluster.store(cluster.kind()).delete(home, SOURCE);
  }

  boolean readsSource(Call call) {
    return !call.isWrite() && call.namespace().equals(home) && call.name().equals(SOURCE);
  }

  /** Waits until every copy holds the latest value, and status says so. */
  void awaitDelivery() {
    namespaces.forEach(namespace -> cluster.awaitValues(namespace, name, values()));
    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .awaitReady(name)
                            .path("sourceVersions")
                            .path(new Place(cluster.kind(), home, SOURCE).toString()))
                    .hasToString('"' + sourceVersion + '"'));
  }

  /** These change if a copy is deleted and made again. */
  List<String> uids() {
    return metadata().stream().map(ObjectMeta::getUid).toList();
  }

  /** These change with any write. */
  List<String> versions() {
    return metadata().stream().map(ObjectMeta::getResourceVersion).toList();
  }

  private List<ObjectMeta> metadata() {
    return namespaces.stream().map(each -> cluster.secret(each, name).getMetadata()).toList();
  }
}
