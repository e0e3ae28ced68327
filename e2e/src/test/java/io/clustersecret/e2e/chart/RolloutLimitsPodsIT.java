package io.clustersecret.e2e.chart;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.Pem;
import io.clustersecret.e2e.harness.Kubelet;
import io.clustersecret.e2e.harness.TlsPairs;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limits on stages, restarts and retained certificates. */
class RolloutLimitsPodsIT extends LimitsScenario {
  private static final int STAGES = 10;
  private static final int RESTARTS = 1000;

  @Test
  void everyStageHoldsAnotherRevisionOfOneMebibyte() {
    List<String> teams = createTeams(STAGES + 1);
    cluster.install(Helm.V4, "{}");
    String vault = cluster.createNamespace("vault");
    cluster.putSecret(vault, "source", revision(1));
    List<?> stages =
        IntStream.range(0, STAGES)
            .mapToObj(
                i -> Map.of("name", "s" + i, "approval", true, "matchNamespace", exactly(teams, i)))
            .toList();
    create(
        "staged",
        Map.of(
            "matchNamespace",
            List.of(cluster.name("team")),
            "sources",
            List.of(Map.of("secretRef", Map.of("namespace", vault, "name", "source"))),
            "rollout",
            Map.of("stages", stages)));
    cluster.awaitReady("staged");

    // Each revision gets one stage less far than the one before it.
    for (int number = 2; number <= STAGES + 1; number++) {
      cluster.putSecret(vault, "source", revision(number));
      for (int stage = 0; stage <= STAGES + 1 - number; stage++) {
        if (stage > 0) {
          approve(number + "/s" + (stage - 1));
        }
        awaitRevision(teams.get(stage), number);
      }
    }
    restartTheController();
    for (int stage = 0; stage <= STAGES; stage++) {
      awaitRevision(teams.get(stage), STAGES + 1 - stage);
    }
    approve(Integer.toString(STAGES + 1));

    assertReadyThroughARestart(1, 0);
    assertThat(cluster.clusterSecret("staged").at("/status/rollout/history")).hasSize(10);
  }

  /** No node could run so many Pods, so the test reports them as running. */
  @Test
  void theMostRestartsAtOnce() throws Exception {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "{}");
    create(
        "db",
        Map.of(
            "matchNamespace",
            List.of(team),
            "stringData",
            Map.of("a", "old"),
            "rollout",
            Map.of("restart", "All", "maxRestarts", RESTARTS, "timeout", "1h")));
    cluster.awaitReady("db");
    String deployment =
        """
        ---
        {apiVersion: apps/v1, kind: Deployment, metadata: {name: app-%1$d}, spec: {
          selector: {matchLabels: {app: app-%1$d}},
          template: {metadata: {labels: {app: app-%1$d}},
            spec: {schedulerName: none, containers: [{name: app, image: app, envFrom: [{secretRef: {name: db}}]}]}}}}
        """;
    String manifests =
        IntStream.range(0, RESTARTS).mapToObj(deployment::formatted).collect(joining());
    try (Kubelet kubelet = new Kubelet(cluster)) {
      cluster
          .kubectlWithInput(manifests, "-n", team, "create", "--validate=false", "-f", "-")
          .orThrow();
      awaitEveryDeployment(
          team, each -> Objects.equals(each.getStatus().getAvailableReplicas(), 1));
      kubelet.hold(pod -> true);

      cluster.patchClusterSecret("db", "{\"stringData\": {\"a\": \"new\"}}");

      awaitEveryDeployment(team, each -> each.getMetadata().getGeneration() > 1);
      assertReadyThroughARestart(1, 0);
    } finally {
      cluster
          .kubectl("delete", "--raw", "/apis/apps/v1/namespaces/" + team + "/deployments")
          .orThrow();
    }
  }

  @Test
  void fullRecordsOfTheLargestCertificatesAndOfSmallOnes() {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "{}");
    String vault = cluster.createNamespace("vault");
    Map<String, List<X509Certificate>> bundles =
        Map.of("largest", certificates(11, 1000), "smallest", certificates(1500, 1));
    assertThat(Pem.of(bundles.get("largest").get(0))).hasSizeGreaterThan(63 * 1024 * 4 / 3);

    bundles.forEach(
        (name, certificates) -> {
          cluster.putSecret(vault, name, Map.of("roots", Pem.of(certificates)));
          create(
              name,
              Map.of(
                  "matchNamespace", List.of(team),
                  "sources", List.of(Map.of("secretRef", Map.of("namespace", vault, "name", name))),
                  "computed",
                      Map.of(
                          "ca.crt",
                          Map.of("bundle", Map.of("from", List.of("roots"), "retain", "24h"))),
                  "target", Map.of("keys", List.of("ca.crt"))));
          cluster.awaitReady(name);
          cluster.putSecret(vault, name, Map.of("roots", Pem.of(certificates(1, 1))));
          await()
              .atMost(PodCluster.POD_TIME)
              .until(() -> !cluster.clusterSecret(name).at("/status/retained").isEmpty());
        });

    create(
        "leaf",
        Map.of(
            "matchNamespace",
            List.of(team),
            "type",
            "kubernetes.io/tls",
            "stringData",
            TlsPairs.issuedAt(Instant.now()),
            "safeguards",
            Map.of("trustedBy", "smallest")));

    assertReadyThroughARestart(bundles.size() + 1, 0);
    bundles.forEach(
        (name, certificates) ->
            assertThat(cluster.values(team, name).get("ca.crt").split("-----END"))
                .hasSize(certificates.size() + 2));
  }

  private void awaitEveryDeployment(String team, Predicate<Deployment> test) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(5))
        .until(
            () ->
                cluster.client().apps().deployments().inNamespace(team).list().getItems().stream()
                    .filter(test)
                    .count(),
            count -> count == RESTARTS);
  }

  private void approve(String order) {
    // The webhook takes only the revision that status shows.
    await()
        .atMost(PodCluster.POD_TIME)
        .until(
            () ->
                cluster
                    .kubectl(
                        "annotate",
                        "--overwrite",
                        "csec",
                        "staged",
                        "clustersecret.io/approve=" + order)
                    .succeeded());
  }

  private void awaitRevision(String team, int number) {
    await("revision " + number + " in " + team)
        .atMost(PodCluster.POD_TIME)
        .until(() -> revision(number).equals(cluster.values(team, "staged")));
  }

  private static Map<String, String> revision(int number) {
    return Map.of("blob", Character.toString('a' + number).repeat(1 << 20));
  }
}
