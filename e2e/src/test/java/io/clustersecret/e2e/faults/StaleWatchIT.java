package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Watches lag apart, so together they can show a state that never was. It must not be acted on. */
@Tag("long")
class StaleWatchIT {
  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @Test
  void aNamespaceMadeAfterTheSelectionWasNarrowedGetsNoCopyFromAStaleClusterSecret() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    Rotation rotation = Rotation.delivered(cluster, 2);

    Injection stall = proxy.stall("clustersecrets");
    cluster.patchClusterSecret(rotation.name(), "{\"matchNamespace\":[\"${test}-team-0\"]}");
    long narrowed = System.nanoTime();
    String late = cluster.createNamespace("team-late");
    await("the controller has acted on the new namespace, and tried again")
        .until(
            () ->
                proxy
                            .calls(
                                call ->
                                    call.nanos() > narrowed && call.name().equals(rotation.name()))
                            .size()
                        > 1
                    || cluster.secret(late, rotation.name()) != null);
    stall.end();

    cluster.awaitNoSecret(rotation.namespaces().get(1), rotation.name());
    assertThat(cluster.awaitReady(rotation.name()).path("matched").asInt()).isEqualTo(1);
    assertThat(proxy.calls(call -> call.isWrite() && call.namespace().equals(late))).isEmpty();
  }

  @Test
  void aNewSelectorNeitherWritesNorDeletesByTheLabelsOfAStaleNamespaceWatch() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    String demoted = cluster.createNamespace("demoted");
    label(demoted, "prod");
    Rotation rotation = Rotation.delivered(cluster, 2);
    String promoted = rotation.namespaces().get(0);
    String dropped = rotation.namespaces().get(1);

    proxy.stall("namespaces");
    label(demoted, "dev");
    label(promoted, "prod");
    long relabelled = System.nanoTime();
    cluster.patchClusterSecret(
        rotation.name(),
        """
        {"matchNamespace": ["${test}-"], "namespaceSelector": {"matchLabels": {"env": "prod"}}}""");

    cluster.awaitNoSecret(dropped, rotation.name());
    assertThat(cluster.awaitReady(rotation.name()).path("synced").asInt()).isEqualTo(1);
    List<Call> writes = proxy.calls(call -> call.nanos() > relabelled && call.writes("secrets"));
    assertThat(writes).extracting(Call::namespace).containsOnly(dropped);
    assertThat(cluster.values(promoted, rotation.name())).isEqualTo(rotation.values());
  }

  @Test
  void aNamespaceThatWasExcludedBeforeARotationNeverGetsTheNewValue() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    Rotation rotation = Rotation.delivered(cluster, 2);
    String excluded = rotation.namespaces().get(0);

    proxy.stall("namespaces");
    cluster.kubectl("annotate", "namespace", excluded, "clustersecret.io/exclude=*").orThrow();
    long since = System.nanoTime();
    Map<String, String> old = rotation.values();
    rotation.rotate();

    cluster.awaitValues(rotation.namespaces().get(1), rotation.name(), rotation.values());
    await().until(() -> !old.equals(cluster.values(excluded, rotation.name())));
    assertThat(secretWrites(proxy, excluded, since))
        .extracting(Call::method)
        .containsExactly("DELETE");
  }

  @Test
  void aNamespaceThatWasExcludedBeforeACreateNeverGetsItsInlineValue() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    String excluded = Rotation.delivered(cluster, 2).namespaces().get(0);
    String name = cluster.name("inline");

    proxy.stall("namespaces");
    cluster
        .kubectl("annotate", "namespace", excluded, "clustersecret.io/exclude=" + name)
        .orThrow();
    long since = System.nanoTime();
    Map<String, Object> fields =
        Map.of(
            "matchNamespace", List.of(cluster.name("team-")),
            "stringData", Map.of("password", Canary.value("inline")));
    ClusterSecrets.in(cluster.client()).resource(ClusterSecrets.of(name, fields)).create();

    assertThat(cluster.awaitReady(name).path("matched").asInt()).isEqualTo(1);
    assertThat(secretWrites(proxy, excluded, since)).isEmpty();
  }

  @Test
  void observedGenerationDoesNotCallDeletionSafeWhileAnUnseenCopyStillHasItsOwner() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    Rotation rotation = Rotation.delivered(cluster, 1);
    String name = rotation.name();
    String unseen = cluster.name("team-unseen");
    proxy.stall("secrets");
    Injection loss = proxy.inject(call -> call.namespace().equals(unseen), new Fault.LoseReply());
    cluster.createNamespace("team-unseen");
    cluster.awaitReason(name, "WriteFailed");

    cluster.patchClusterSecret(name, "{\"deletionPolicy\":\"Orphan\"}");
    JsonNode status =
        await("status has counted the one copy that the controller can reach")
            .until(
                () -> cluster.clusterSecret(name).path("status"),
                now ->
                    now.at("/conditions/0/observedGeneration").asInt() == 2
                        && now.path("synced").asInt() == 1);

    assertThat(cluster.secret(unseen, name).getMetadata().getOwnerReferences()).isNotEmpty();
    assertThat(status.path("observedGeneration").asInt()).isEqualTo(1);

    // A namespace that keeps failing must not hold it up, once its Secret can be seen.
    proxy.inject(
        call -> call.isWrite() && call.namespace().endsWith("-bad"), new Fault.Refuse(500));
    cluster.createNamespace("team-bad");
    loss.end();
    assertThat(cluster.awaitReason(name, "WriteFailed").path("failed").asInt()).isEqualTo(1);
    assertThat(cluster.secret(unseen, name).getMetadata().getOwnerReferences()).isEmpty();
  }

  private static List<Call> secretWrites(FaultProxy proxy, String namespace, long since) {
    return proxy.calls(
        call ->
            call.nanos() > since && call.writes("secrets") && call.namespace().equals(namespace));
  }

  private void label(String namespace, String env) {
    cluster
        .client()
        .namespaces()
        .withName(namespace)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\":{\"labels\":{\"env\":\"" + env + "\"}}}");
  }
}
