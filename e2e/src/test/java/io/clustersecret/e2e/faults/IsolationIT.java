package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One slow or failing thing delays no other, and costs no more than its share. */
@Tag("long")
class IsolationIT {
  private final TestCluster cluster = TestCluster.shared();

  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  private FaultProxy proxy;

  @BeforeEach
  void start() {
    proxy = controllers.start(Map.of()).proxy();
  }

  @Test
  void largeWritesThatHangInOneNamespaceKeepNoOtherFromItsLargeCopy() {
    String hanging = cluster.createNamespace("hanging");
    String well = cluster.createNamespace("well");
    Injection hold = proxy.inject(call -> call.namespace().equals(hanging), new Fault.Hold());
    Map<String, String> large = Map.of("blob", "x".repeat(1 << 20));
    double errors = errors();
    create("first", hanging, large);
    create("second", hanging, large);
    hold.awaitHits(2);

    create("third", well, large);

    await().until(() -> cluster.secret(well, cluster.name("third")) != null);
    assertThat(errors()).as("before any hanging write has timed out").isEqualTo(errors);
    assertThat(hold.hits()).hasSize(2);
  }

  @Test
  void aSilentReadOfOneClusterSecretStallsNoOther() {
    Rotation rotation = Rotation.delivered(cluster, 1);
    String other = cluster.createNamespace("other");
    create("other", other, Map.of("user", "one"));
    cluster.awaitReady(cluster.name("other"));
    double errors = errors();
    Injection silence =
        proxy.inject(
            call -> !call.isWrite() && call.name().equals(rotation.name()), new Fault.Hold());
    IntStream.range(0, 17).forEach(i -> cluster.createNamespace("team-new-" + i));
    silence.awaitHits(1);

    cluster.patchClusterSecret(cluster.name("other"), "{\"stringData\":{\"user\":\"two\"}}");

    cluster.awaitValues(other, cluster.name("other"), Map.of("user", "two"));
    assertThat(errors()).as("before the silent read has timed out").isEqualTo(errors);
    assertThat(silence.hits()).hasSize(1);
  }

  @Test
  void aSourceThatKeepsChangingReachesEveryNamespaceAsOftenAsAnyOther() {
    Rotation rotation = Rotation.delivered(cluster, 48);
    // Slower than the source changes, so that every request finds a newer value waiting.
    Injection slow =
        proxy.inject(call -> call.writes("secrets"), new Fault.Delay(Duration.ofMillis(300)));
    proxy.inject(
        call -> !call.isWrite() && !call.isWatch() && !call.isForLease(),
        new Fault.Delay(Duration.ofMillis(100)));

    await()
        .pollInterval(Duration.ofMillis(70))
        .until(
            () -> {
              rotation.rotate();
              return slow.hits().size() >= 3 * 48;
            });

    assertThat(
            slow.hits().stream()
                .limit(3 * 48)
                .collect(Collectors.groupingBy(Call::namespace, Collectors.counting())))
        .hasSize(48)
        .allSatisfy((namespace, writes) -> assertThat(writes).isBetween(2L, 4L));
    slow.end();
    rotation.awaitDelivery();
  }

  @Test
  void namespacesThatRefuseShareABudgetOfRetriesWithNoReadsAndHeal() {
    int count = 30;
    List<String> full =
        IntStream.range(0, count).mapToObj(i -> cluster.createNamespace("full-" + i)).toList();
    ResourceQuotaBuilder quota = new ResourceQuotaBuilder();
    quota.withNewMetadata().withName("none").endMetadata();
    quota.withNewSpec().addToHard("secrets", new Quantity("0")).endSpec();
    var quotas = cluster.client().resourceQuotas();
    full.forEach(namespace -> quotas.inNamespace(namespace).resource(quota.build()).create());
    for (String namespace : full) {
      await()
          .until(
              () ->
                  !quotas
                      .inNamespace(namespace)
                      .withName("none")
                      .require()
                      .getStatus()
                      .getUsed()
                      .isEmpty());
    }

    long began = System.nanoTime();
    create("db", cluster.name("full-"), Map.of("user", "app"));

    // The first attempts, what the budget may have saved up, and 30 more at no more than 10 a
    // second.
    int creates = count + 40 + 30;
    await().until(() -> proxy.calls(call -> call.writes("secrets")).size() >= creates);
    assertThat(
            Duration.ofNanos(
                proxy.calls(call -> call.writes("secrets")).get(creates - 1).nanos() - began))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(3));
    assertThat(proxy.calls(call -> !call.isWrite() && full.contains(call.namespace())))
        .hasSize(count);
    await()
        .until(
            () ->
                cluster
                        .controller()
                        .metrics()
                        .sum("clustersecret_watch_up", "resource", "resourcequotas")
                    == 1);
    full.forEach(namespace -> quotas.inNamespace(namespace).withName("none").delete());
    assertThat(cluster.awaitReady(cluster.name("db")).path("synced").asInt()).isEqualTo(count);
  }

  private void create(String name, String pattern, Map<String, String> values) {
    Map<String, Object> fields = Map.of("matchNamespace", List.of(pattern), "stringData", values);
    ClusterSecrets.in(cluster.client())
        .resource(ClusterSecrets.of(cluster.name(name), fields))
        .create();
  }

  private double errors() {
    return cluster.controller().metrics().sum("clustersecret_errors_total");
  }
}
