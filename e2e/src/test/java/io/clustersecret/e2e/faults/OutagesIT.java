package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.faults.ProxiedControllers.Controller;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whatever the API server does, the controller stays up, deletes nothing, and catches up. */
@Tag("long")
class OutagesIT {
  private static final List<String> WATCHED =
      List.of("clustersecrets", "namespaces", "secrets", "configmaps", "serviceaccounts");

  final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @Test
  void itOutlivesARestartOfTheApiServerAndItsProbesTellTheTruthMeanwhile() {
    Controller controller = controllers.start(Map.of("LEASE_DURATION", "4s"));
    Rotation rotation = Rotation.delivered(cluster, 3);
    List<String> uids = rotation.uids();

    cluster.controlPlane().killApiServer();
    WATCHED.forEach(resource -> awaitDown(controller, resource));
    await("it gives up a Lease that it cannot renew").until(() -> !controller.leads());
    assertThat(controller.replica().statusOf("/healthz")).isEqualTo(200);
    cluster.controlPlane().startApiServer();
    rotation.rotate();

    assertCatchesUp(controller, rotation, uids);
  }

  @Test
  void afterA410ItFindsWhatChangedWhileItWasNotWatching() {
    Controller controller = controllers.start(Map.of());
    FaultProxy proxy = controller.proxy();
    Rotation rotation = Rotation.delivered(cluster, 3);
    List<String> uids = rotation.uids();
    String damaged = cluster.createNamespace("team-damaged");
    cluster.awaitValues(damaged, rotation.name(), rotation.values());

    // No watch ever delivers these changes: only a new list can find them.
    Injection stall = proxy.inject(Call::isWatch, new Fault.Stall());
    cluster.store(cluster.kind()).delete(damaged, rotation.name());
    String added = cluster.createNamespace("team-added");
    rotation.rotate();
    cluster.patchClusterSecret(rotation.name(), "{\"target\":{\"labels\":{\"edited\":\"yes\"}}}");
    Injection expiry = proxy.inject(Call::isWatch, new Fault.Expire());
    proxy.cutWatches();

    cluster.awaitValues(damaged, rotation.name(), rotation.values());
    cluster.awaitValues(added, rotation.name(), rotation.values());
    rotation.awaitDelivery();
    assertThat(cluster.secret(added, rotation.name()).getMetadata().getLabels())
        .containsEntry("edited", "yes");
    stall.end();
    expiry.end();
    rotation.rotate();
    assertCatchesUp(controller, rotation, uids);
  }

  @Test
  void connectionsThatGoSilentAreReplaced() {
    Controller controller =
        controllers.start(Map.of("WATCH_TIMEOUT", "2s", "LEASE_DURATION", "4s"));
    Rotation rotation = Rotation.delivered(cluster, 3);
    List<String> uids = rotation.uids();

    Injection noAnswer = controller.proxy().inject(Call::isWatch, new Fault.Hold());
    controller.proxy().silenceConnections();
    rotation.rotate();
    String added = cluster.createNamespace("team-added");
    WATCHED.forEach(resource -> awaitDown(controller, resource));
    await("the watch's age shows the silence")
        .until(() -> watchMetric(controller, "age_seconds", "secrets") > 2);
    noAnswer.end();

    cluster.awaitValues(added, rotation.name(), rotation.values());
    assertCatchesUp(controller, rotation, uids);
  }

  @Test
  void burstsOf429And500AndLostRepliesOnlyDelayARotation() {
    Controller controller = controllers.start(Map.of());
    FaultProxy proxy = controller.proxy();
    Rotation rotation = Rotation.delivered(cluster, 3);
    List<String> uids = rotation.uids();

    for (Fault fault :
        List.of(new Fault.Refuse(429), new Fault.Refuse(500), new Fault.LoseReply())) {
      Injection onWrites = proxy.inject(call -> call.writes(cluster.kind().resource()), fault);
      rotation.rotate();
      onWrites.awaitHits(3);
      Injection onEverything = proxy.inject(call -> true, fault);
      proxy.cutWatches();
      onEverything.awaitHits(16);
      onWrites.end();
      onEverything.end();

      assertCatchesUp(controller, rotation, uids);
    }
    assertThat(controller.replica().metrics().sum("clustersecret_errors_total")).isPositive();
  }

  @Test
  void aFailedFirstListIsRetriedAndNothingIsWrittenFromAnUnsyncedCache() {
    Rotation rotation = Rotation.delivered(cluster, 3);
    List<String> uids = rotation.uids();
    Controller controller = controllers.add(Map.of());
    FaultProxy proxy = controller.proxy();
    List<Injection> refusals =
        WATCHED.stream()
            .map(resource -> proxy.inject(call -> call.lists(resource), new Fault.Refuse(500)))
            .toList();
    rotation.rotate();

    controller.replica().launch();
    for (int i = 0; i < WATCHED.size(); i++) {
      refusals.get(i).awaitHits(2);
      awaitDown(controller, WATCHED.get(i));
      assertThat(proxy.calls(Call::isWrite)).isEmpty();
      refusals.get(i).end();
    }

    assertCatchesUp(controller, rotation, uids);
  }

  @Test
  void aSourceThatCannotBeReadRevokesNothingButOneThatIsGoneDoes() {
    Controller controller = controllers.start(Map.of());
    Rotation rotation = new Rotation(cluster, 3, Map.of("missingSourcePolicy", "Delete"));
    rotation.awaitDelivery();
    List<String> uids = rotation.uids();

    Injection refusal = controller.proxy().inject(rotation::readsSource, new Fault.Refuse(500, 1));
    rotation.rotate();
    // A second apart, which is longer in all than a missing source is given to come back.
    refusal.awaitHits(4);
    assertThat(cluster.awaitReason(rotation.name(), "Syncing").at("/conditions/0/message").asText())
        .contains("cannot read a source");
    refusal.end();
    assertCatchesUp(controller, rotation, uids);

    rotation.deleteSource();
    rotation.namespaces().forEach(namespace -> cluster.awaitNoSecret(namespace, rotation.name()));
  }

  private static void awaitDown(Controller controller, String resource) {
    Replica replica = controller.replica();
    await("the watch of " + resource + " is reported down")
        .until(() -> watchMetric(controller, "up", resource) == 0);
    await("/readyz is false").until(() -> replica.statusOf("/readyz") == 503);
    assertThat(replica.statusOf("/healthz")).isEqualTo(200);
  }

  private static void assertCatchesUp(Controller controller, Rotation rotation, List<String> uids) {
    rotation.awaitDelivery();
    controller.replica().awaitReady();
    for (String resource : WATCHED) {
      await("the watch of " + resource + " is reported up")
          .until(() -> watchMetric(controller, "up", resource) == 1);
    }
    assertThat(rotation.uids()).isEqualTo(uids);
    assertThat(controller.proxy().calls(call -> call.method().equals("DELETE"))).isEmpty();
  }

  private static double watchMetric(Controller controller, String metric, String resource) {
    var samples =
        controller
            .replica()
            .metrics()
            .samples("clustersecret_watch_" + metric, "resource", resource);
    assertThat(samples).hasSize(1);
    return samples.get(0).value();
  }
}
