package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.DRY_RUN;
import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.problems;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static io.clustersecret.e2e.admission.Manifests.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.kube.Paths;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Metrics;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import java.net.Socket;
import java.net.URI;
import java.util.HexFormat;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The webhook as a process: its TLS, metrics, settings and end. */
class ProcessIT {
  private static final String DECISIONS = "clustersecret_admission_decisions_total";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  private final Requests requests = new Requests(cluster);

  @Test
  void itSpeaksTls12And13AndNothingOlder() throws Exception {
    for (String protocol : List.of("TLSv1.2", "TLSv1.3")) {
      try (SSLSocket socket = new Direct(cluster, cluster.webhook()).connect(protocol)) {
        assertThat(socket.getSession().getProtocol()).isEqualTo(protocol);
      }
    }
    // This JDK would not send a TLS 1.1 ClientHello itself.
    String hello =
        "160302002d" + "01000029" + "0302" + "00".repeat(32) + "00" + "0002c009" + "0100";
    URI url = cluster.webhook().webhookUrl();
    try (Socket socket = new Socket(url.getHost(), url.getPort())) {
      socket.getOutputStream().write(HexFormat.of().parseHex(hello));

      assertThat(HexFormat.of().formatHex(socket.getInputStream().readNBytes(7)))
          .as("a fatal protocol_version alert")
          .matches("15030.00020246");
    }
  }

  @Test
  void metricsCountDecisionsTimeThemAndTellTheCertificatesExpiry() throws Exception {
    Direct webhook = new Direct(cluster, cluster.webhook());
    Metrics before = cluster.webhook().metrics();

    requests.admit();
    requests.dryRun(Paths.CLUSTER_SECRETS, Requests.clusterSecret(cluster.name("no-data")));
    webhook.post("not JSON");

    Metrics after = cluster.webhook().metrics();
    for (String decision : List.of("allowed", "denied", "refused")) {
      String[] labels = {"webhook", "validate", "decision", decision};
      assertThat(after.sum(DECISIONS, labels) - before.sum(DECISIONS, labels))
          .as(decision)
          .isEqualTo(1);
    }
    String timed = "clustersecret_admission_duration_seconds_count";
    assertThat(after.sum(timed, "webhook", "validate") - before.sum(timed, "webhook", "validate"))
        .isEqualTo(3);
    assertThat(after.sum("clustersecret_certificate_expiry_timestamp_seconds"))
        .isEqualTo((double) webhook.certificate().getNotAfter().toInstant().getEpochSecond());
    assertThat(after.sum("clustersecret_watch_up", "resource", "namespaces")).isEqualTo(1);
    assertThat(after.sum("clustersecret_webhook_ready")).isEqualTo(1);
  }

  @Test
  @Tag("long")
  void afterSigtermItIsNotReadyButAnswersUntilTheDelayIsOver() throws Exception {
    Replica replica = cluster.newReplica(Role.WEBHOOK).set("SHUTDOWN_DELAY", "10m").start();
    cluster.pointWebhooksAt(replica.webhookUrl());

    replica.signal("TERM");

    await().until(() -> replica.log().text().contains("Stopping in"));
    assertThat(replica.statusOf("/readyz")).isEqualTo(503);
    assertThat(replica.statusOf("/healthz")).isEqualTo(200);
    assertThat(replica.metrics().sum("clustersecret_webhook_ready")).isZero();
    assertThat(requests.admit().code()).isEqualTo(201);
    assertThat(
            new Direct(cluster, replica)
                .post("{\"apiVersion\":\"admission.k8s.io/v1\",\"request\":{\"uid\":\"1\"}}"))
        .as("a reply that closes its connection")
        .startsWith("200 ");
  }

  @Test
  @Tag("long")
  void theInstallationsSettingsChangeWhatIsAcceptedAndSigtermEndsIt() {
    Replica replica =
        cluster
            .newReplica(Role.WEBHOOK)
            .set("PULL_SECRETS", "false")
            .set("REPLACE_EXISTING", "true")
            .set("SECRET_LOOKUPS", "false")
            .launch();
    String author = new Users(cluster).author();
    cluster.pointWebhooksAt(replica.awaitReady().webhookUrl());
    String nowhere = "matchNamespace: []";
    String data = "stringData: {user: app}";

    assertThat(
            problems(cluster.tryApply(clusterSecret(nowhere, data, "serviceAccounts: [default]"))))
        .containsExactly(
            "serviceAccounts: this installation has pull secrets switched off; remove the field, or set the chart's pullSecrets to true");
    assertThat(problems(cluster.tryApply(clusterSecret(nowhere, data), author)))
        .containsExactly(
            cluster.expand(
                "conflictPolicy: forbidden: the user \"${test}-author\" may not update Secrets in all namespaces, which Replace, the default here, needs; write Skip"));
    cluster.apply(clusterSecret(nowhere, data, "conflictPolicy: Skip"), author, DRY_RUN);
    assertThat(
            warnings(cluster.apply(clusterSecret(nowhere, sourceIn("default", "absent")), DRY_RUN)))
        .containsExactly("matchNamespace: an empty list selects no namespace, now or later");

    replica.stop();
    assertThat(replica.log().problems()).isEmpty();
  }
}
