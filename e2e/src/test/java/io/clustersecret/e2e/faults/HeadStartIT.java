package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.faults.ProxiedControllers.Controller;
import io.clustersecret.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A new leader whose first list of Secrets takes long, as it does in a large cluster. */
@Tag("long")
class HeadStartIT {
  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @Test
  void dataIsDeliveredBeforeTheListEndsAndNothingIsRevoked() {
    Rotation rotation = Rotation.delivered(cluster, 3);
    String name = rotation.name();
    List<String> namespaces = rotation.namespaces();
    Controller controller = controllers.add(Map.of());
    Injection list = holdTheList(controller);
    rotation.rotate();
    String missed = cluster.createNamespace("team-missed");
    String taken = cluster.createNamespace("team-taken");
    cluster.putSecret(taken, name, Map.of("mine", "keep"));
    controller.replica().launch();

    for (String namespace :
        List.of(missed, namespaces.get(0), namespaces.get(1), namespaces.get(2))) {
      cluster.awaitValues(namespace, name, rotation.values());
    }
    rotation.rotate();
    cluster.awaitValues(namespaces.get(0), name, rotation.values());
    Map<String, String> old = rotation.values();
    cluster.patchClusterSecret(name, "{\"avoidNamespaces\":[\"" + namespaces.get(0) + "\"]}");
    rotation.rotate();
    cluster.awaitValues(namespaces.get(1), name, rotation.values());
    cluster.awaitValues(cluster.createNamespace("team-added"), name, rotation.values());

    assertThat(cluster.values(namespaces.get(0), name)).isEqualTo(old);
    assertThat(controller.replica().isReady()).isFalse();
    assertThat(controller.proxy().calls(call -> call.isWrite() && !call.isForLease()))
        .allMatch(call -> call.writes("secrets") && !call.method().equals("DELETE"));
    list.end();
    cluster.awaitNoSecret(namespaces.get(0), name);
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.awaitReason(name, "Conflict").path("synced").asInt())
                    .isEqualTo(4));
    assertThat(
            controller
                .proxy()
                .calls(call -> call.writes("secrets") && call.namespace().equals(taken)))
        .isEmpty();
    assertThat(cluster.values(taken, name)).isEqualTo(Map.of("mine", "keep"));
  }

  @Test
  void itRepairsATamperedCopyAndWritesNoOther() {
    Rotation rotation = Rotation.delivered(cluster, 3);
    Controller controller = controllers.add(Map.of());
    Injection list = holdTheList(controller);
    String tampered = rotation.namespaces().get(1);
    cluster
        .kubectl(
            "-n",
            tampered,
            "patch",
            "secret",
            rotation.name(),
            "-p",
            "{\"stringData\":{\"password\":\"x\"}}")
        .orThrow();
    controller.replica().launch();

    cluster.awaitValues(tampered, rotation.name(), rotation.values());
    list.end();
    await().until(() -> controller.replica().metrics().sum("clustersecret_ready") == 1);

    assertThat(controller.proxy().calls(call -> call.writes("secrets")))
        .extracting(Call::namespace)
        .containsExactly(tampered);
  }

  @Test
  void aNewClusterSecretIsServedAndOneWithStagesWaitsForTheList() {
    Map<String, Object> stage =
        Map.of(
            "name", "first", "matchNamespace", List.of(cluster.name("team-0")), "approval", true);
    Rotation staged = new Rotation(cluster, 2, Map.of("rollout", Map.of("stages", List.of(stage))));
    staged.awaitDelivery();
    Map<String, String> old = staged.values();
    Controller controller = controllers.add(Map.of());
    Injection list = holdTheList(controller);
    staged.rotate();
    controller.replica().launch();
    controllers.awaitLeader();
    cluster.apply(
        "{apiVersion: clustersecret.io/v1, kind: ClusterSecret, metadata: {name: '${test}-plain'}, matchNamespace: ['${test}-team'], stringData: {a: b}}");

    staged
        .namespaces()
        .forEach(
            namespace -> cluster.awaitValues(namespace, cluster.name("plain"), Map.of("a", "b")));
    assertThat(controller.proxy().calls(staged::readsSource)).isEmpty();
    list.end();

    cluster.awaitValues(staged.namespaces().get(0), staged.name(), staged.values());
    cluster.awaitReason(staged.name(), "RollingOut");
    assertThat(cluster.values(staged.namespaces().get(1), staged.name())).isEqualTo(old);
  }

  @Test
  void aLeaderWhoseListKeepsFailingGivesUpTheLeaseUntilItWorks() {
    Rotation rotation = Rotation.delivered(cluster, 1);
    Controller controller = controllers.add(Map.of());
    CompletableFuture<Boolean> elected = new CompletableFuture<>();
    // The first list hangs until the replica leads. It then fails, and so does each further one.
    Injection refusal =
        controller
            .proxy()
            .inject(call -> listsAllSecrets(call) && elected.join(), new Fault.Refuse(500));
    controller.replica().launch();
    controllers.awaitLeader();

    elected.complete(true);
    await().until(() -> !controller.leads());
    rotation.rotate();
    refusal.end();

    rotation.awaitDelivery();
  }

  private static Injection holdTheList(Controller controller) {
    return controller.proxy().inject(HeadStartIT::listsAllSecrets, new Fault.Hold());
  }

  private static boolean listsAllSecrets(Call call) {
    return call.lists("secrets")
        && call.namespace().isEmpty()
        && !call.target().contains("labelSelector");
  }
}
