package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A request fails in the middle of something that takes several. */
class InterruptionsIT {
  private final TestCluster cluster = TestCluster.shared();

  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  private FaultProxy proxy;

  @BeforeEach
  void start() {
    proxy = controllers.start(Map.of()).proxy();
  }

  @Test
  void othersLabelsSurviveARotationOfAnImmutableCopyWhoseCreateFailsOnce() {
    Rotation rotation = new Rotation(cluster, 1, Map.of("target", Map.of("immutable", true)));
    rotation.awaitDelivery();
    String team = rotation.namespaces().get(0);
    cluster.kubectl("-n", team, "label", "secret", rotation.name(), "theirs=kept").orThrow();
    AtomicBoolean first = new AtomicBoolean(true);
    Injection refusal =
        proxy.inject(
            call ->
                call.method().equals("POST")
                    && call.target().endsWith("/secrets")
                    && first.getAndSet(false),
            new Fault.Refuse(500));

    rotation.rotate();
    rotation.awaitDelivery();

    assertThat(refusal.hits()).hasSize(1);
    assertThat(cluster.secret(team, rotation.name()).getMetadata().getLabels())
        .containsEntry("theirs", "kept");
  }

  @Test
  void namespacesThatCannotBeListedShowInStatusAndTheEditFollowsOnceTheyCan() {
    Rotation rotation = Rotation.delivered(cluster, 1);
    String team = rotation.namespaces().get(0);
    Injection refusal = proxy.inject(call -> call.lists("namespaces"), new Fault.Refuse(500));

    cluster.patchClusterSecret(rotation.name(), "{\"matchNamespace\":[]}");

    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .clusterSecret(rotation.name())
                            .at("/status/conditions/0")
                            .toString())
                    .contains(
                        "\"False\"", "cannot list the namespaces: the API server answered 500"));
    assertThat(cluster.values(team, rotation.name())).isEqualTo(rotation.values());
    refusal.end();
    cluster.awaitReady(rotation.name());
    assertThat(cluster.secret(team, rotation.name())).isNull();
  }

  @Test
  void aSourcesAbsenceCountsAfreshAfterItCouldNotBeRead() {
    Rotation rotation = new Rotation(cluster, 1, Map.of("missingSourcePolicy", "Delete"));
    rotation.awaitDelivery();
    // The first read finds it gone. The next, two seconds later, fails.
    AtomicInteger reads = new AtomicInteger();
    Injection refusal =
        proxy.inject(
            call -> rotation.readsSource(call) && reads.incrementAndGet() == 2,
            new Fault.Refuse(500));

    rotation.deleteSource();
    cluster.awaitNoSecret(rotation.namespaces().get(0), rotation.name());

    Call deletion = proxy.calls(call -> call.method().equals("DELETE")).get(0);
    assertThat(Duration.ofNanos(deletion.nanos() - refusal.hits().get(0).nanos()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
  }
}
