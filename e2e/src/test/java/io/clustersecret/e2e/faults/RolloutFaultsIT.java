package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Staged rollouts while the API server fails, and while large ones compete for memory. */
@Tag("long")
class RolloutFaultsIT {
  private static final String MANIFEST =
      """
      apiVersion: clustersecret.io/v1
      kind: ClusterSecret
      metadata: {name: %s}
      matchNamespace: ["${test}-team"]
      sources: [{secretRef: {namespace: "${test}-home", name: source}}]
      rollout:
        undoOnFailure: true
        stages: [{name: staging, matchNamespace: ["${test}-team-staging"], wait: 0s}]
      ---
      """;

  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  private String home;
  private String staging;
  private String prod;

  @BeforeEach
  void createNamespaces() {
    home = cluster.createNamespace("home");
    staging = cluster.createNamespace("team-staging");
    prod = cluster.createNamespace("team-prod");
  }

  @Test
  void aMomentOf503sInStagingUndoesNothing() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    String name = cluster.name("db");
    cluster.putSecret(home, "source", Map.of("token", "one"));
    cluster.apply(MANIFEST.formatted(name));
    cluster.awaitReady(name);
    Injection outage =
        proxy.inject(
            call -> call.writes("secrets") && call.namespace().equals(staging),
            new Fault.Refuse(503));

    cluster.putSecret(home, "source", Map.of("token", "two"));
    await()
        .until(
            () ->
                cluster.clusterSecret(name).at("/status/failed").asInt() == 1
                    || cluster.clusterSecret(name).at("/status/rollout/undone").asBoolean());
    outage.end();

    cluster.awaitValues(prod, name, Map.of("token", "two"));
  }

  @Test
  void twentyLargeOnesRotateAndAreRepairedAfterARestartInAFewReads() {
    ProxiedControllers.Controller controller = controllers.start(Map.of());
    List<String> names = IntStream.range(0, 20).mapToObj(i -> cluster.name("large-" + i)).toList();
    Map<String, String> next = Map.of("token", "2".repeat(1_000_000));
    cluster.putSecret(home, "source", Map.of("token", "1".repeat(1_000_000)));
    cluster.apply(names.stream().map(MANIFEST::formatted).collect(Collectors.joining()));
    names.forEach(cluster::awaitReady);
    int before = readsOfSecrets(controller);

    cluster.putSecret(home, "source", next);
    names.forEach(name -> awaitValues(name, next));
    names.forEach(cluster::awaitReady);
    assertThat(readsOfSecrets(controller) - before)
        .as("reads for the rotation")
        .isLessThanOrEqualTo(12 * names.size());

    before = readsOfSecrets(controller);
    controller.replica().restart();
    names.forEach(name -> cluster.store(Kind.SECRET).delete(prod, name));
    names.forEach(name -> awaitValues(name, next));
    assertThat(readsOfSecrets(controller) - before)
        .as("reads for the restart")
        .isLessThanOrEqualTo(12 * names.size());
  }

  /** A failure must not print a megabyte. */
  private void awaitValues(String name, Map<String, String> values) {
    await(name)
        .pollInterval(Duration.ofMillis(300))
        .until(() -> values.equals(cluster.values(prod, name)));
  }

  private static int readsOfSecrets(ProxiedControllers.Controller controller) {
    return controller
        .proxy()
        .calls(
            call ->
                call.method().equals("GET")
                    && call.resource().equals("secrets")
                    && !call.name().isEmpty())
        .size();
  }
}
