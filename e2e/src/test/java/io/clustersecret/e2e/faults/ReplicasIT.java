package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.faults.ProxiedControllers.Controller;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Sandbox;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three replicas, and each way in which a leader goes. */
@Tag("long")
class ReplicasIT {
  private static final Map<String, String> SHORT_LEASE = Map.of("LEASE_DURATION", "4s");

  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @Test
  void onlyOneOfThreeWritesAndOnSigtermItHandsOverWithoutWaitingForTheLease() {
    // The Lease lasts as long as its holder says, which is longer than this test would wait.
    Controller leader = controllers.start(Map.of("LEASE_DURATION", "5m"));
    controllers.awaitLeader();
    List<Controller> standbys = startReplicas(2);
    Rotation rotation = Rotation.delivered(cluster, 4);
    rotation.rotate();
    rotation.awaitDelivery();

    assertThat(leader.proxy().calls(call -> call.writes("secrets")))
        .as("the record, and each copy twice")
        .hasSize(9);
    for (Controller standby : standbys) {
      await("a standby tries the Lease")
          .until(() -> standby.proxy().calls(Call::isForLease).size() > 1);
      assertThat(standby.proxy().calls(Call::isWrite)).isEmpty();
      assertThat(standby.leads()).isFalse();
    }

    leader.replica().stop();
    rotation.rotate();

    rotation.awaitDelivery();
    assertThat(leader.log().problems()).isEmpty();
  }

  @Test
  void theLeaseNamesNobodyOnceTheLastReplicaHasStopped() {
    Controller leader = controllers.start(Map.of());
    controllers.awaitLeader();
    var lease =
        cluster
            .client()
            .leases()
            .inNamespace(Sandbox.NAMESPACE)
            .withName("clustersecret-controller");
    assertThat(lease.require().getSpec().getHolderIdentity()).isEqualTo(leader.replica().name());

    leader.replica().stop();

    assertThat(lease.require().getSpec().getHolderIdentity()).isNullOrEmpty();
  }

  @Test
  void anotherReplicaFinishesTheRotationOfALeaderThatWasKilled() {
    startReplicas(3);
    Rotation rotation = Rotation.delivered(cluster, 6);
    List<String> uids = rotation.uids();
    List<Injection> holds = rotateHalfWay(rotation);

    Controller leader = controllers.awaitLeader();
    leader.replica().kill();
    leader.proxy().close();
    holds.forEach(Injection::end);

    rotation.awaitDelivery();
    assertThat(rotation.uids()).isEqualTo(uids);
  }

  @Test
  void aLeaderFrozenPastItsLeaseLeavesNoStaleValueWhenItResumes() {
    startReplicas(3);
    Rotation rotation = Rotation.delivered(cluster, 6);
    List<Injection> holds = rotateHalfWay(rotation);
    Controller frozen = controllers.awaitLeader();
    Injection late = holds.get(controllers.all().indexOf(frozen));
    late.awaitHits(3);
    // It will wake up believing in the old value, and find that its writes were refused.
    Injection stall = frozen.proxy().stall("secrets");
    frozen.replica().signal("STOP");
    holds.stream().filter(hold -> !hold.equals(late)).forEach(Injection::end);
    rotation.rotate();
    rotation.awaitDelivery();
    List<String> versions = rotation.versions();

    late.end();
    var resumed = frozen.log().mark();
    int writes = frozen.proxy().calls(call -> call.writes("secrets")).size();
    frozen.replica().signal("CONT");

    await().untilAsserted(() -> assertThat(resumed.text()).contains("Lost the Lease"));
    stall.end();
    rotation.awaitDelivery();
    assertThat(rotation.versions()).isEqualTo(versions);
    assertThat(frozen.proxy().calls(call -> call.writes("secrets"))).hasSize(writes);

    controllers.all().stream()
        .filter(other -> !other.equals(frozen))
        .forEach(other -> other.replica().signal("TERM"));
    await("it can lead again").until(frozen::leads);
    rotation.rotate();
    rotation.awaitDelivery();
  }

  private List<Controller> startReplicas(int count) {
    int before = controllers.all().size();
    for (int i = 0; i < count; i++) {
      controllers.add(SHORT_LEASE).replica().launch();
    }
    controllers.all().forEach(controller -> controller.replica().awaitReady());
    return controllers.all().subList(before, before + count);
  }

  /** Three copies get the new value, and each replica's proxy holds the other writes. */
  private List<Injection> rotateHalfWay(Rotation rotation) {
    List<String> first = rotation.namespaces().subList(0, 3);
    List<Injection> holds =
        controllers.all().stream()
            .map(Controller::proxy)
            .map(
                proxy ->
                    proxy.inject(
                        call -> call.writes("secrets") && !first.contains(call.namespace()),
                        new Fault.Hold()))
            .toList();
    rotation.rotate();
    first.forEach(namespace -> cluster.awaitValues(namespace, rotation.name(), rotation.values()));
    assertThat(cluster.values(rotation.namespaces().get(3), rotation.name()))
        .isNotEqualTo(rotation.values());
    return holds;
  }
}
