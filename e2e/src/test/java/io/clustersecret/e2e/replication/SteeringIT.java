package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Command;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Retry, expedite and the history, by the plugin and by {@code kubectl annotate}. */
@Tag("long")
class SteeringIT extends RolloutScenario {
  private static final String STAGED =
      "rollout: {stages: [{name: staging, matchNamespace: ['${test}-staging'], approval: true}]}\n";
  private static final String STEERED_BY = "clustersecret.io/steered-by";

  private String staging;
  private String prod;

  @BeforeEach
  void createNamespaces() {
    staging = cluster.createNamespace("staging");
    prod = cluster.createNamespace("prod");
  }

  @Test
  void theHistoryNamesTheRealUsersAndSurvivesAKillAndAnApply() {
    cluster.apply(manifest(name(), match("") + data(1) + STAGED), "--server-side");
    cluster.awaitReady(name());
    String second = manifest(name(), match("") + data(2) + STAGED);
    cluster.apply(second, "--server-side");
    awaitMessage("RollingOut", "approve=2/staging");
    assertThat(steer("retry", "2").err()).contains("is neither undone nor halted");

    steerAs("alice", "undo", "2");
    awaitMessage("Undone", "revision 2");
    plugin("rollout", "retry", name(), "--as=bob", "--as-group=system:masters").orThrow();
    awaitMessage("RollingOut", "approve=3/staging");
    assertThat(cluster.kubectl("get", "csec", name(), "-o", "wide").out())
        .containsPattern("REVISION +STAGE +CONSUMERS CURRENT\n.* 3 +staging +False");
    cluster.controller().kill();
    steerAs("carol", "approve", "3/staging");
    cluster.controller().start();
    plugin("rollout", "status", name(), "--timeout=1m").orThrow();
    awaitQuiet();
    JsonNode before = cluster.clusterSecret(name());

    cluster.apply(second, "--server-side");

    assertThat(cluster.clusterSecret(name())).isEqualTo(before);
    assertThat(plugin("rollout", "history", name()).orThrow().out())
        .containsPattern(
            "\n2 .* Undone +alice undid at .*; bob retried at .*\n3 .* Completed +carol approved staging at ");
    assertThat(cluster.kubectl("-n", "default", "get", "events").out())
        .contains("bob retried revision 2");
    assertThat(cluster.controllerLog().text()).contains("alice undid revision 2");
  }

  @Test
  void anAuthorCannotForgeWhoGaveAnOrder() {
    String forged = "{\"Approve\":{\"value\":\"2\",\"user\":\"the-boss\"}}";
    cluster.apply(
        manifest(name(), match("") + data(1) + STAGED)
            .replace(
                "metadata: {", "metadata: {annotations: {" + STEERED_BY + ": '" + forged + "'}, "));
    cluster.awaitReady(name());
    assertThat(cluster.clusterSecret(name()).at("/metadata/annotations").has(STEERED_BY)).isFalse();
    setToken(2);
    awaitMessage("RollingOut", "approve=2/staging");

    steer("approve", "2", STEERED_BY + "=" + forged, "--as=mallory", "--as-group=system:masters")
        .orThrow();
    steer("steered-by", forged).orThrow();

    cluster.awaitReady(name());
    assertThat(cluster.clusterSecret(name()).at("/metadata/annotations").path(STEERED_BY).asText())
        .contains("mallory");
    assertThat(status().at("/rollout/history/1/orders").findValuesAsText("user"))
        .containsExactly("mallory");
  }

  @Test
  void expediteWaitsForTheMendedSourceAndLeavesTheLeakedValueNowhere() throws Exception {
    cluster.putSecret("default", name(), token("old"));
    applyReady(match("") + valueFrom("default", name()) + STAGED);
    cluster.putSecret("default", name(), token("leaked"));
    awaitMessage("RollingOut", "approve=2/staging");
    cluster.controller().stop();
    cluster.putSecret("default", name(), token("fresh"));
    assertThat(plugin("rollout", "status", name(), "--watch=false").out()).startsWith("NoLeader");

    CompletableFuture<Command.Result> expedite =
        CompletableFuture.supplyAsync(() -> plugin("rollout", "expedite", name()));
    cluster.controller().start();

    assertThat(expedite.get().orThrow().out()).startsWith("Expedited revision 3");
    plugin("rollout", "status", name(), "--timeout=1m").orThrow();
    List.of(staging, prod).forEach(namespace -> assertToken(namespace, "fresh"));
    await().until(() -> revisions().size() == 1);
    assertThat(cluster.client().raw("/api/v1/secrets"))
        .doesNotContain(TestCluster.base64(value("leaked")), TestCluster.base64(value("old")));
    assertThat(steer("undo", "3").err()).contains("no older revision is stored");
    deleteSecret("default", name());
  }

  @Test
  void aWindowHoldsARestartUntilSomeoneExpedites() {
    String from = LocalTime.now(ZoneOffset.UTC).plusHours(2).getHour() + ":00";
    String window =
        "windows: [{from: '%s', to: '%s', timeZone: UTC}]"
            .formatted(from, from.replace(":00", ":30"));
    applyReady(match("") + data(1) + "rollout: {restart: All, " + window + "}");
    awaitTheNextSecond(prod);
    deploy(deployment(prod, "web"));
    awaitRunning(prod, 1);

    setToken(2);
    awaitStatus(
        status -> assertThat(status.at("/rollout/waitingFor").asText()).isEqualTo("Window"));
    assertThat(plugin("rollout", "status", name(), "--timeout=1s").out())
        .contains("waiting for the window at");
    assertThat(restarts()).isEqualTo(Map.of("web", 0));

    steer("expedite", "2").orThrow();
    awaitConsumers("Current");
    assertThat(restarts()).isEqualTo(Map.of("web", 1));
  }

  private void steerAs(String user, String annotation, String value) {
    steer(annotation, value, "--as=" + user, "--as-group=system:masters").orThrow();
  }

  private Command.Result plugin(String... arguments) {
    return cluster.plugin().run(arguments);
  }
}
