package io.clustersecret.e2e.chart;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.kube.Paths;
import io.clustersecret.e2e.harness.Parallel;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Role;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Each limit that the manual states, in Pods with the chart's default memory, through a restart.
 */
@Tag("limits")
class LimitsPodsIT {
  private static final Duration PATIENCE = Duration.ofMinutes(15);
  private static final int NAMESPACES = 100;
  private static final int REMOTE_SOURCES = 256;
  private static final int WAITING_REVIEWS = 384;

  @RegisterExtension final PodCluster cluster = new PodCluster();

  /** One request is far quicker than the clean-up that follows, which takes them one by one. */
  @AfterEach
  void deleteTheClusterSecrets() {
    cluster.kubectl("delete", "validatingwebhookconfiguration", cluster.release() + "-webhook");
    cluster.kubectl("-n", cluster.namespace(), "scale", "deployment", "--all", "--replicas=0");
    await()
        .atMost(PATIENCE)
        .until(() -> cluster.kubectl("delete", "--raw", Paths.CLUSTER_SECRETS).succeeded());
  }

  @Test
  void theMostListedNamespacesWithEveryWatchAndTheMostRemoteSources() throws Exception {
    List<String> teams = createTeams(NAMESPACES);
    Parallel.run(4, NAMESPACES, i -> fill(teams.get(i)));
    cluster.install(Helm.V4, "namespaces: " + teams);
    registerItsOwnCluster();
    String vault = cluster.createNamespace("vault");

    create(
        "refused",
        Map.of(
            "target",
            Map.of("kind", "ConfigMap"),
            "stringData",
            Map.of("a", "b"),
            "matchNamespace",
            List.of(cluster.name("team"))));
    Parallel.run(
        4,
        1000,
        i ->
            create(
                "local-" + i,
                Map.of(
                    "matchNamespace",
                    exactly(teams, i),
                    "stringData",
                    Map.of("a", "x".repeat(1024)),
                    "rollout",
                    Map.of("restart", "OptIn"))));
    Parallel.run(
        4,
        REMOTE_SOURCES,
        i -> {
          cluster.putSecret(vault, "s" + i, Map.of("a", "x".repeat(i < 4 ? (1 << 20) : 1024)));
          create(
              "remote-" + i,
              Map.of(
                  "matchNamespace",
                  exactly(teams, i),
                  "sources",
                  List.of(
                      Map.of(
                          "secretRef",
                          Map.of("cluster", "hub", "namespace", vault, "name", "s" + i)))));
        });

    assertReadyThroughARestart(1000 + REMOTE_SOURCES, NAMESPACES);
  }

  @Test
  void fiveThousandClusterSecrets() throws Exception {
    List<String> teams = createTeams(NAMESPACES);
    cluster.install(Helm.V4, "{}");

    Parallel.run(
        4,
        5000,
        i ->
            create(
                "many-" + i,
                Map.of(
                    "matchNamespace",
                    exactly(teams, i, i + 1, i + 2),
                    "stringData",
                    Map.of("a", "x".repeat(1024)))));

    assertReadyThroughARestart(5000, 0);
  }

  @Test
  void theLargestManifestsAndTheMostReviewsAtOnce() throws Exception {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    Map<String, Map<String, Object>> largest = new LargestManifests(cluster, team).all();

    for (var manifest : largest.entrySet()) {
      create(manifest.getKey(), manifest.getValue());
    }
    Parallel.run(20, 20, i -> create("large-" + i, requireNonNull(largest.get("data"))));
    Parallel.run(
        WAITING_REVIEWS,
        WAITING_REVIEWS,
        i ->
            create(
                "small-" + i,
                Map.of("matchNamespace", List.of(team), "stringData", Map.of("a", "b"))));

    assertReadyThroughARestart(largest.size() + 20 + WAITING_REVIEWS, 0);
  }

  private void assertReadyThroughARestart(int ready, int refusedCopies) {
    for (int start = 0; start < 2; start++) {
      if (start > 0) {
        cluster.client().resource(cluster.pods(Role.CONTROLLER).get(0)).delete();
        cluster.awaitRollout();
      }
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofSeconds(3))
          .ignoreException(KubernetesClientException.class)
          .failFast(
              "a container has ended",
              () ->
                  cluster.pods().stream()
                      .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                      .anyMatch(container -> container.getRestartCount() > 0))
          .until(
              () -> cluster.scrape(cluster.pods(Role.CONTROLLER).get(0)),
              metrics ->
                  metrics.sum("clustersecret_ready") == ready
                      && metrics.sum("clustersecret_copies_failed") == refusedCopies);
      cluster.assertNoRestart();
      for (Pod pod : cluster.pods()) {
        long bytes = (long) cluster.scrape(pod).sum("process_resident_memory_bytes");
        System.out.println(
            pod.getMetadata().getName() + " has an RSS of " + (bytes >> 20) + " MiB");
      }
    }
  }

  private List<String> createTeams(int count) {
    return IntStream.range(0, count).mapToObj(i -> cluster.createNamespace("team-" + i)).toList();
  }

  /** Makes the lists of workloads longer than a TLS record, and has a quota refuse ConfigMaps. */
  private void fill(String team) {
    String workload =
        """
        ---
        {apiVersion: apps/v1, kind: %s, metadata: {name: app, annotations: {notes: %s}}, spec: {%s
          selector: {matchLabels: {app: app}},
          template: {metadata: {labels: {app: app}},
            spec: {nodeSelector: {no-such: node}, containers: [{name: app, image: app}]}}}}
        """;
    String notes = "x".repeat(20_000);
    String manifests =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: few}, spec: {hard: {configmaps: 0}}}\n"
            + workload.formatted("Deployment", notes, "replicas: 1,")
            + workload.formatted("StatefulSet", notes, "replicas: 0,")
            + workload.formatted("DaemonSet", notes, "");
    cluster
        .kubectlWithInput(manifests, "-n", team, "create", "--validate=false", "-f", "-")
        .orThrow();
  }

  /** By a kubeconfig of the largest size. */
  private void registerItsOwnCluster() {
    String home = cluster.namespace();
    cluster.kubectl("-n", home, "create", "serviceaccount", "hub").orThrow();
    cluster
        .kubectl(
            "create",
            "clusterrolebinding",
            "${test}-hub",
            "--clusterrole=cluster-admin",
            "--serviceaccount=" + home + ":hub")
        .orThrow();
    String kubeconfig =
        """
        current-context: hub
        contexts: [{name: hub, context: {cluster: hub, user: hub}}]
        clusters: [{name: hub, cluster: {server: "https://%s", certificate-authority-data: %s}}]
        users: [{name: hub, user: {token: %s}}]
        """
            .formatted(
                cluster
                    .client()
                    .services()
                    .inNamespace("default")
                    .withName("kubernetes")
                    .require()
                    .getSpec()
                    .getClusterIP(),
                PodCluster.base64(
                    cluster
                        .client()
                        .configMaps()
                        .inNamespace(home)
                        .withName("kube-root-ca.crt")
                        .require()
                        .getData()
                        .get("ca.crt")),
                cluster.kubectl("-n", home, "create", "token", "hub").orThrow().out().strip());
    cluster.putSecret(
        home, "hub", Map.of("value", kubeconfig + "#".repeat((256 << 10) - kubeconfig.length())));
    cluster
        .kubectl("-n", home, "label", "secret", "hub", "clustersecret.io/cluster=true")
        .orThrow();
  }

  private static List<String> exactly(List<String> teams, int... indexes) {
    return IntStream.of(indexes).mapToObj(i -> teams.get(i % teams.size()) + "$").toList();
  }

  private void create(String name, Map<String, Object> fields) {
    // On two cores, this load can slow the API server until the webhook's access review times out.
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .ignoreExceptionsMatching(
            refusal -> String.valueOf(refusal.getMessage()).contains("try again"))
        .untilAsserted(
            () ->
                ClusterSecrets.in(cluster.client())
                    .resource(ClusterSecrets.of(name, fields))
                    .create());
  }
}
