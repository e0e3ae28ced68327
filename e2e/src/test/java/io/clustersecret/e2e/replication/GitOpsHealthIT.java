package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.ArgoHealth;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Tool;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Helm 4's --wait and the manual's check for Argo CD make of the controller's status. */
class GitOpsHealthIT extends Scenario {
  private static final String INVALID = "matchNamespace: ['*']\n";

  @TempDir Path chart;

  private String team;

  @BeforeEach
  void createNamespace() {
    team = cluster.createNamespace("team");
  }

  @Test
  @Tag("long")
  void helmDoesNotPassAClusterSecretThatNoControllerHasSeen() {
    cluster.controller().stop();

    Command.Result unseen = helmWait(match("team") + data(1), "--timeout=3s");

    assertThat(unseen.succeeded()).isFalse();
    assertThat(unseen.err()).contains("InProgress", "deadline exceeded");
    assertThat(health().status()).isEqualTo("Progressing");

    // The Python operator leaves a status, but no observedGeneration.
    patch(
        "/apis/clustersecret.io/v1/clustersecrets/" + name() + "/status",
        "{'status':{'observedGeneration':null,'create_fn':{'syncedns':[]}}}",
        "kopf");
    assertThat(helmWait(match("team") + data(1), "--timeout=3s").err()).contains("InProgress");

    cluster.controller().start();
    helmWait(match("team") + data(1), "--timeout=1m").orThrow();
    assertToken(team, 1);
  }

  @Test
  void helmFailsAtOnceOnAnInvalidClusterSecretAndPassesTheEditThatMendsIt() {
    String[] unchecked = {
      "--kube-as-user=" + cluster.uncheckedUser(), "--kube-as-group=system:masters", "--timeout=30s"
    };
    for (int token = 1; token <= 2; token++) {
      Command.Result invalid = helmWait(INVALID + data(token), unchecked);

      assertThat(invalid.succeeded()).isFalse();
      assertThat(invalid.err()).contains("status: Failed").doesNotContain("deadline exceeded");
      assertThat(status().path("conditions"))
          .map(condition -> condition.path("type").asText())
          .containsExactly("Ready", "Stalled");

      helmWait(match("team") + data(token), "--timeout=30s").orThrow();
      assertToken(team, token);
      assertThat(status().path("conditions")).hasSize(1);
    }
  }

  @Test
  void argoCdSeesFailuresThatKeepDeletionPolicyFromTheCopies() throws IOException {
    applyReady(match("team") + data(1));
    assertThat(health()).isEqualTo(new ArgoHealth("Healthy", "1 of 1 namespace synced"));

    cluster.applyUnchecked(manifest(name(), INVALID + data(1) + "deletionPolicy: Orphan"));
    awaitDegraded("is a glob");

    try (var webhook = OtherWebhook.denying(cluster, team, "CREATE, UPDATE")) {
      apply(match("team") + data(1) + "deletionPolicy: Orphan");
      awaitDegraded(team + ": ");
    }
    cluster.awaitReady(name());
    assertThat(health().status()).isEqualTo("Healthy");
  }

  private ArgoHealth health() {
    return ArgoHealth.of(cluster.clusterSecret(name()));
  }

  private void awaitDegraded(String why) {
    await().untilAsserted(() -> assertThat(health().message()).contains(why));
    assertThat(health().status()).isEqualTo("Degraded");
    assertThat(status().path("observedGeneration").asInt()).isEqualTo(1);
  }

  /** Installs or upgrades a chart that holds only the ClusterSecret with these fields. */
  private Command.Result helmWait(String fields, String... flags) {
    Disk.write(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}");
    Disk.write(
        Disk.createDirectory(chart.resolve("templates")).resolve("secret.yaml"),
        cluster.expand(manifest(name(), fields)));
    return cluster
        .kubeconfig()
        .helm(Tool.HELM)
        .with("upgrade", "--install", "app", chart.toString(), "--wait", "--namespace=" + team)
        .run(flags);
  }
}
