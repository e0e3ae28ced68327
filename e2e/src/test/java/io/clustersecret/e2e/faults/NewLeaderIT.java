package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.faults.ProxiedControllers.Controller;
import io.clustersecret.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A new leader must read every copy's bytes, which takes long in a large cluster. */
@Tag("long")
class NewLeaderIT {
  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @Test
  void copiesAreMadeRepairedAndRevokedWhileItReadsAndTheRestAreRotatedAfterwards() {
    Rotation rotation = Rotation.delivered(cluster, 4);
    String name = rotation.name();
    List<String> namespaces = rotation.namespaces();
    Controller controller = controllers.add(Map.of());
    FaultProxy proxy = controller.proxy();
    Injection reading = proxy.inject(NewLeaderIT::listsCopies, new Fault.Hold());
    rotation.rotate();
    String missed = cluster.createNamespace("team-missed");
    controller.replica().start();
    reading.awaitHits(1);

    String added = cluster.createNamespace("team-added");
    cluster.client().secrets().inNamespace(namespaces.get(0)).withName(name).delete();
    cluster.patchClusterSecret(name, "{\"avoidNamespaces\":[\"" + namespaces.get(1) + "\"]}");

    for (String namespace : List.of(missed, added, namespaces.get(0))) {
      cluster.awaitValues(namespace, name, rotation.values());
    }
    cluster.awaitNoSecret(namespaces.get(1), name);
    assertThat(proxy.calls(call -> call.writes("clustersecrets"))).as("status").isEmpty();

    reading.end();
    assertThat(cluster.awaitReady(name).path("synced").asInt()).isEqualTo(5);
    for (String namespace : namespaces.subList(2, 4)) {
      assertThat(cluster.values(namespace, name)).isEqualTo(rotation.values());
      assertThat(proxy.calls(call -> call.namespace().equals(namespace)))
          .extracting(Call::method)
          .containsExactly("PATCH");
    }
  }

  @Test
  void aRotationReachesEachCopyAsSoonAsThatIsRead() {
    Rotation rotation = Rotation.delivered(cluster, 30);
    Controller controller = controllers.add(Map.of());
    Injection secondPage =
        controller
            .proxy()
            .inject(
                call -> listsCopies(call) && call.target().contains("continue="), new Fault.Hold());
    rotation.rotate();

    controller.replica().start();

    cluster.awaitValues(rotation.namespaces().get(0), rotation.name(), rotation.values());
    secondPage.end();
    rotation.awaitDelivery();
  }

  @Test
  void stoppedWhileItReadsItLeavesStatusAlone() {
    Rotation rotation = Rotation.delivered(cluster, 2);
    Controller controller = controllers.add(Map.of());
    Injection reading = controller.proxy().inject(NewLeaderIT::listsCopies, new Fault.Hold());
    controller.replica().start();
    reading.awaitHits(1);
    cluster.awaitValues(cluster.createNamespace("team-added"), rotation.name(), rotation.values());

    controller.replica().stop();

    assertThat(controller.proxy().calls(call -> call.writes("clustersecrets"))).isEmpty();
  }

  @Test
  void itReadsPageByPageAndNotCopyByCopy() {
    Rotation rotation = Rotation.delivered(cluster, 30);

    Controller controller = controllers.add(Map.of());
    controller.replica().start();
    await("it has judged the copies")
        .until(() -> controller.replica().metrics().sum("clustersecret_ready") == 1);

    assertThat(controller.proxy().calls(NewLeaderIT::listsCopies)).hasSizeGreaterThan(1);
    assertThat(controller.proxy().calls(call -> call.name().equals(rotation.name()))).isEmpty();
  }

  private static boolean listsCopies(Call call) {
    return call.lists("secrets")
        && call.namespace().isEmpty()
        && call.target().contains("labelSelector");
  }
}
