package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.Parallel;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.SandboxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Loads that must fit in the chart's default memory limit, a restart included. */
@Tag("long")
@Tag("extra")
class MemoryIT extends Scenario {
  private static final Duration PATIENCE = Duration.ofMinutes(6);
  private static final String LARGE = "x".repeat(1000 * 1024);

  @Override
  TestCluster newCluster() {
    return TestCluster.isolated();
  }

  @Test
  void manyLargeClusterSecretsInEveryWayOfBeingLarge() throws Exception {
    String team = cluster.createNamespace("team");
    String home = cluster.createNamespace("home");
    Map<String, String> annotations =
        IntStream.range(0, 240)
            .boxed()
            .collect(Collectors.toMap(i -> "a" + i, i -> "x".repeat(1000)));
    List<Object> sources = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      cluster.putSecret(home, "s" + i, Map.of("blob", LARGE));
      sources.add(Map.of("secretRef", Map.of("namespace", home, "name", "s" + i)));
    }
    Map<String, String> keys =
        IntStream.range(0, 9000).boxed().collect(Collectors.toMap(i -> "k" + i, i -> ""));

    Parallel.run(
        4, 60, i -> create("inline-" + i, team, Map.of("stringData", Map.of("blob", LARGE))));
    Parallel.run(
        4,
        20,
        i ->
            create(
                "annotated-" + i,
                team,
                Map.of("data", Map.of(), "target", Map.of("annotations", annotations))));
    Parallel.run(4, 4, i -> create("keys-" + i, team, Map.of("data", keys)));
    Parallel.run(4, 4, i -> create("sourced-" + i, team, Map.of("sources", sources)));

    assertAllReadyThroughARestart(88);
    String late = cluster.createNamespace("team-late");
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .ignoreException(SandboxException.class)
        .until(() -> cluster.controller().metrics().sum("clustersecret_copies_synced") == 2 * 88);
    assertThat(LARGE.equals(cluster.values(late, "inline-0").get("blob"))).isTrue();
  }

  @Test
  void manyTinyClusterSecretsAmongManyNamespaces() throws Exception {
    Parallel.run(4, 3000, i -> cluster.createNamespace("n" + i));

    Parallel.run(
        4,
        1500,
        i -> create("tiny-" + i, cluster.name("n" + i + "$"), Map.of("stringData", token(1))));

    assertAllReadyThroughARestart(1500);
  }

  @Test
  void sourcesWithFarTooManyKeysAreRefusedAndTheCopyStays() throws Exception {
    String team = cluster.createNamespace("team");
    String home = cluster.createNamespace("home");
    List<Object> sources = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      cluster.putSecret(home, "s" + i, token(1));
      // The API server would take many seconds to note who owns each key.
      cluster
          .kubectl(
              "-n",
              home,
              "patch",
              "secret",
              "s" + i,
              "--type=merge",
              "-p",
              "{\"metadata\":{\"managedFields\":[{}]}}")
          .orThrow();
      sources.add(Map.of("secretRef", Map.of("namespace", home, "name", "s" + i)));
    }
    create("wide", team, Map.of("sources", sources));
    cluster.awaitValues(team, "wide", token(1));
    // About as many as etcd stores in one object.
    Map<String, String> keys =
        IntStream.range(0, 140_000)
            .boxed()
            .collect(Collectors.toMap(i -> Integer.toString(i, 36), i -> ""));
    long webhook = cluster.webhook().pid();

    cluster.controller().stop();
    Parallel.run(2, sources.size(), i -> cluster.putSecret(home, "s" + i, keys));
    Parallel.run(4, 4, i -> create("wide-" + i, team, Map.of("sources", sources)));
    cluster.controller().launch();

    for (String name : List.of("wide", "wide-0", "wide-1", "wide-2", "wide-3")) {
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofSeconds(1))
          .failFast("the controller has ended", () -> !cluster.controller().isRunning())
          .until(
              () -> cluster.clusterSecret(name).at("/status/conditions/0/message").asText(),
              message -> message.contains("together they have more than 50000 keys"));
    }
    assertThat(cluster.values(team, "wide")).isEqualTo(token(1));
    assertThat(cluster.webhook().pid()).isEqualTo(webhook);
  }

  private void assertAllReadyThroughARestart(int count) {
    for (int start = 0; start < 2; start++) {
      if (start > 0) {
        cluster.controller().restart();
      }
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofSeconds(1))
          .ignoreException(SandboxException.class)
          .failFast("the controller has ended", () -> !cluster.controller().isRunning())
          .until(() -> cluster.controller().metrics().sum("clustersecret_ready") == count);
    }
  }

  private void create(String name, String pattern, Map<String, Object> more) {
    Map<String, Object> fields = new HashMap<>(more);
    fields.put("matchNamespace", List.of(pattern));
    // This load can slow the API server until the webhook's access review times out.
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .ignoreExceptionsMatching(
            refusal ->
                String.valueOf(refusal.getMessage()).contains("could not be checked; try again"))
        .untilAsserted(
            () ->
                ClusterSecrets.in(cluster.client())
                    .resource(ClusterSecrets.of(name, fields))
                    .create());
  }
}
