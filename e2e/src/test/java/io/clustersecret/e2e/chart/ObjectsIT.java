package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.harness.TlsPairs;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Metrics;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Tool;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The chart's objects against a real API server and real scrapes. */
class ObjectsIT {
  /** In PromQL, a name with an underscore is a metric's, unless it is a function's or a label's. */
  private static final Pattern METRIC = Pattern.compile("\\b[a-z]+(_[a-z]+)++(?![(=!])");

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  @Test
  void theApiServerAcceptsEveryOptionalObjectUnderStrictValidation() {
    String builtIn =
        Stream.of(Helm.V4.template(Helm.EVERYTHING).orThrow().out().split("(?m)^---$"))
            .filter(object -> !object.matches("(?s).*\napiVersion: (cert-manager|monitoring).*"))
            .collect(Collectors.joining("---"));

    var result = cluster.apply(builtIn, "--dry-run=server", "--server-side", "--validate=strict");

    assertThat(result.out())
        .contains("networkpolicy", "poddisruptionbudget", "job.batch", "dashboard");
  }

  @Test
  void onlyAnAuthorWhoMayReadEverySecretWritesTheReleasesClusterSecretsWhileTheWebhookIsDown() {
    String values =
        "{fullnameOverride: ${test}, extraObjects: [%s]}"
            .formatted(PodCluster.manifest("own", "a"));
    // Its Service does not exist, so this webhook is down.
    cluster.apply(
        Helm.V4
            .template(cluster.expand(values), "--show-only=templates/webhook/configurations.yaml")
            .orThrow()
            .out());
    cluster.createAuthor();
    String own = PodCluster.manifest("own", "a");
    String other = PodCluster.manifest("other", "a");
    String down = "failed calling webhook \"spec.clustersecret.io\"";

    await()
        .untilAsserted(
            () -> assertThat(cluster.tryApply(other, "--dry-run=server").err()).contains(down));
    await()
        .untilAsserted(
            () -> assertThat(cluster.tryApply(own, "--as=${test}").err()).contains(down));
    assertThat(cluster.apply(own).out()).contains("own created");
    String finalizer = "--patch={\"metadata\": {\"finalizers\": [\"example.com/hold\"]}}";
    assertThat(
            cluster
                .kubectl("patch", "csec", "own", "--type=merge", finalizer, "--as=${test}")
                .out())
        .contains("patched");
    assertThat(cluster.kubectl("label", "csec", "own", "a=b", "--as=${test}").err()).contains(down);

    String handOut =
        "--patch={\"serviceAccounts\": [\"*\"], \"type\": \"kubernetes.io/dockercfg\", \"stringData\": {\".dockercfg\": \"{}\"}}";
    cluster
        .kubectl(
            "create", "clusterrole", "${test}-secrets", "--verb=get,update", "--resource=secrets")
        .orThrow();
    cluster
        .kubectl(
            "create",
            "clusterrolebinding",
            "${test}-secrets",
            "--clusterrole=${test}-secrets",
            "--user=${test}")
        .orThrow();
    await().until(() -> cluster.kubectl("label", "csec", "own", "a=b", "--as=${test}").succeeded());
    assertThat(
            cluster.kubectl("patch", "csec", "own", "--type=merge", handOut, "--as=${test}").err())
        .contains(down);
    cluster.kubectl("patch", "csec", "own", "--type=merge", handOut, "--dry-run=server").orThrow();

    for (String wider :
        List.of(
            "--patch={\"rollout\": {\"restart\": \"All\"}}",
            "--patch={\"target\": {\"kind\": \"ConfigMap\"}}",
            "--patch={\"sources\": [{\"configMapRef\": {\"name\": \"a\", \"namespace\": \"a\"}}]}")) {
      assertThat(
              cluster.kubectl("patch", "csec", "own", "--type=merge", wider, "--as=${test}").err())
          .contains(down);
      cluster.kubectl("patch", "csec", "own", "--type=merge", wider, "--dry-run=server").orThrow();
    }
  }

  @Test
  @Tag("long")
  void helm4WaitsForTheClusterSecretsOfARelease(@TempDir Path chart) {
    String manifest =
        "{apiVersion: clustersecret.io/v1, kind: ClusterSecret, metadata: {name: waited}, matchNamespace: [], stringData: {a: b}, suspend: {{ .Values.suspend }} }";
    Disk.write(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}");
    Disk.write(
        Disk.createDirectory(chart.resolve("templates")).resolve("secret.yaml"),
        "---\n" + manifest);
    Command upgrade =
        cluster
            .kubeconfig()
            .helm(Tool.HELM)
            .with("upgrade", "--install", "app", chart.toString(), "--wait")
            .with("--namespace=" + cluster.createNamespace("app"));
    upgrade.run("--set=suspend=false").orThrow();
    cluster.patchClusterSecret("waited", "{\"suspend\":true}");
    cluster.awaitReason("waited", "Suspended");

    Command.Result result = upgrade.run("--set=suspend=true", "--timeout=3s");

    assertThat(result.err()).contains("waited", "not ready");
  }

  @Test
  void everyMetricOfTheAlertsAndTheDashboardIsInARealScrape() {
    Set<String> used =
        Stream.of("alerts.yaml", "dashboard.json")
            .map(file -> Disk.read(Project.chart().resolve("files").resolve(file)))
            .map(
                text ->
                    cluster.client().getKubernetesSerialization().unmarshal(text, JsonNode.class))
            .flatMap(tree -> tree.findValuesAsText("expr").stream())
            .flatMap(expression -> METRIC.matcher(expression).results().map(MatchResult::group))
            .collect(Collectors.toSet());
    assertThat(used)
        .hasSizeGreaterThan(15)
        .contains("clustersecret_leader", "clustersecret_propagation_seconds_bucket");

    // Some series exist only after a first copy, error, rollout, certificate and source in another
    // cluster.
    String team = cluster.createNamespace("team-a");
    String full = cluster.createNamespace("team-b");
    cluster.kubectl("-n", full, "create", "quota", "none", "--hard=secrets=0").orThrow();
    await()
        .until(
            () ->
                !cluster
                    .kubectl("-n", full, "create", "secret", "generic", "a", "--dry-run=server")
                    .succeeded());
    cluster.apply(
        PodCluster.manifest(cluster.name("measured"), "a")
            .replace("\"data\"", "\"rollout\": {}, \"data\""));
    cluster.putSecret(team, "pair", TlsPairs.issuedAt(Instant.now()));
    cluster.apply(
        """
    apiVersion: clustersecret.io/v1
    kind: ClusterSecret
    metadata: {name: '${test}-staged'}
    matchNamespace: ['${test}-team-a']
    sources: [{secretRef: {namespace: '${test}-team-a', name: pair}}]
    rollout: {stages: [{name: first, matchNamespace: ['${test}-team-a'], approval: true}]}
    """);
    cluster.awaitReady(cluster.name("staged"));
    cluster.putSecret(team, "pair", TlsPairs.issuedAt(Instant.now()));
    cluster.apply(
        PodCluster.manifest(cluster.name("remote"), "a")
            .replace(
                "\"data\"",
                "\"sources\": [{\"secretRef\": {\"cluster\": \"hub\", \"namespace\": \"a\", \"name\": \"a\"}}], \"data\""));

    await()
        .untilAsserted(
            () -> {
              List<Metrics> scrapes =
                  List.of(cluster.controller().metrics(), cluster.webhook().metrics());
              assertThat(used)
                  .filteredOn(
                      name -> scrapes.stream().allMatch(scrape -> scrape.samples(name).isEmpty()))
                  .isEmpty();
            });
    cluster.kubectl("-n", full, "delete", "quota", "none").orThrow();
  }
}
