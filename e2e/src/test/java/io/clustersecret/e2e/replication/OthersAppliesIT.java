package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other teams' server-side applies of a ServiceAccount go on working, and keep our entry. */
class OthersAppliesIT extends Scenario {
  private static final String DOCKER =
      "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: '{}'}\n";

  @TempDir Path chart;
  private String team;

  @BeforeEach
  void createNamespace() {
    team = cluster.createNamespace("team");
  }

  @Test
  void aChartThatWasThereFirstUpgradesWhileOurEntryComesAndGoes() {
    helmUpgrade("own");
    handOutTo("'*'");
    assertThat(entries("app")).isEqualTo("own " + name());

    helmUpgrade("own");
    assertThat(entries("app")).isEqualTo("own " + name());
    helmUpgrade("changed");
    assertThat(entries("app")).isEqualTo("changed " + name());

    deleteClusterSecret(name());
    awaitEntries("app", "changed");
    helmUpgrade("again");
    assertThat(entries("app")).isEqualTo("again");
  }

  @Test
  void aChartThatComesLaterUpgrades() {
    handOutTo("'*'");
    helmUpgrade("own");
    awaitEntries("app", "own " + name());

    helmUpgrade("own");
    helmUpgrade("changed");

    assertThat(entries("app")).isEqualTo("changed " + name());
  }

  @Test
  void theDefaultServiceAccountTakesItsFirstApply() {
    handOutTo("default");
    String later = cluster.createNamespace("team-later");

    for (String namespace : List.of(team, later)) {
      team = namespace;
      awaitEntries("default", name());
      cluster.apply(account("default", "own"), "--server-side", "--namespace=" + namespace);
      assertThat(entries("default")).isEqualTo("own " + name());
    }
  }

  @Test
  void aListThatTheFirstReleaseManagesIsGivenUp() {
    helmUpgrade("own");
    handOutTo("app");
    // As that release did, and in another order, so that the patch changes the list.
    patch(
        path("app"),
        "{'imagePullSecrets':[{'name':'" + name() + "'},{'name':'own'}]}",
        "clustersecret-controller");

    await("nobody manages the list")
        .until(() -> !get("app", "{.metadata.managedFields}").contains("f:imagePullSecrets"));
    helmUpgrade("own");

    assertThat(entries("app")).isEqualTo("own " + name());
  }

  @Test
  void aProgramThatKeepsClearingTheListMeetsABackoffAndIsNamed() throws Exception {
    helmUpgrade("own");
    handOutTo("app");
    // Admission puts the entry back unless our annotation goes too.
    String clear = "{'metadata':{'annotations':null},'imagePullSecrets':[{'name':'rival-%d'}]}";
    AtomicInteger undone = new AtomicInteger();

    try (var rival =
        repeatedly(
            round -> {
              if (cluster.client().raw(path("app")).contains("{\"name\":\"" + name() + "\"}")) {
                patch(path("app"), clear.formatted(undone.incrementAndGet()), "rival-operator");
              }
            })) {
      assertThat(cluster.awaitReason(name(), "Conflict").at("/failures/0/message").asText())
          .contains("\"rival-operator\" keeps undoing the pull secret of the ServiceAccount app");
    }

    assertThat(undone.get()).isBetween(10, 15);
    cluster.awaitReady(name());
    assertThat(entries("app")).endsWith(name());
  }

  @Test
  @Tag("long")
  void whileTheWebhookIsDownOurEntryWaitsAndTheChartStillUpgrades() {
    handOutTo("app");
    cluster.webhook().stop();

    helmUpgrade("own");
    assertThat(cluster.awaitReason(name(), "WriteFailed").at("/failures/0/message").asText())
        .contains("our webhook does not answer", "the next apply by \"helm\"");
    helmUpgrade("changed");

    cluster.webhook().start();
    awaitEntries("app", "changed " + name());
    helmUpgrade("changed");
    assertThat(entries("app")).isEqualTo("changed " + name());
  }

  private void handOutTo(String account) {
    applyReady(match("team") + DOCKER + "serviceAccounts: [" + account + "]");
  }

  /** Installs or upgrades, with Helm 4, a chart whose ServiceAccount has this pull secret. */
  private void helmUpgrade(String pullSecret) {
    Disk.write(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}");
    Disk.write(
        Disk.createDirectory(chart.resolve("templates")).resolve("account.yaml"),
        account("app", pullSecret));
    cluster
        .kubeconfig()
        .helm(Tool.HELM)
        .run("upgrade", "--install", "app", chart.toString(), "--namespace=" + team)
        .orThrow();
  }

  private static String account(String name, String pullSecret) {
    return "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: %s}\nimagePullSecrets: [{name: %s}]\n"
        .formatted(name, pullSecret);
  }

  private String path(String account) {
    return "/api/v1/namespaces/" + team + "/serviceaccounts/" + account;
  }

  private String entries(String account) {
    return get(account, "{.imagePullSecrets[*].name}");
  }

  private void awaitEntries(String account, String expected) {
    await().untilAsserted(() -> assertThat(entries(account)).isEqualTo(expected));
  }

  private String get(String account, String jsonPath) {
    return cluster
        .kubectl(
            "-n",
            team,
            "get",
            "serviceaccount",
            account,
            "--show-managed-fields",
            "-o=jsonpath=" + jsonPath)
        .out();
  }
}
