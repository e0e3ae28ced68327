package io.clustersecret.e2e.chart;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.harness.Parallel;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Role;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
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
  private static final Duration DAY = Duration.ofDays(1);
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
    registerItsOwnCluster("hub");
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

  @Test
  void theLargestRepliesOfFourOtherClustersAtOnce() {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "{}");
    String[] hubs = {"hub-a", "hub-b", "hub-c", "hub-d"};
    registerItsOwnCluster(hubs);
    String vault = cluster.createNamespace("vault");
    // Nearly 4 MiB: a control character takes six bytes of JSON, and a request can have only 3 MiB.
    ObjectStore configMaps = cluster.store(Kind.CONFIG_MAP);
    configMaps.put(vault, "bytes", Map.of("a", "\1".repeat(349_000)));
    cluster
        .client()
        .configMaps()
        .inNamespace(vault)
        .withName("bytes")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"data\": {\"b\": \"" + "\\u0001".repeat(349_000) + "\"}}");
    // Nearly 200,000 tokens: two for each key, and three for its entry in managedFields.
    configMaps.put(
        vault, "tokens", IntStream.range(0, 39_900).boxed().collect(toMap(i -> "k" + i, i -> "x")));

    for (String source : List.of("bytes", "tokens")) {
      for (String hub : hubs) {
        Map<String, String> place = Map.of("cluster", hub, "namespace", vault, "name", source);
        create(
            hub + "-" + source,
            Map.of(
                "matchNamespace",
                List.of(team),
                "sources",
                List.of(Map.of("configMapRef", place))));
      }
    }

    assertReadyThroughARestart(2 * hubs.length, 0);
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

    assertReadyThroughARestart(bundles.size(), 0);
    bundles.forEach(
        (name, certificates) ->
            assertThat(cluster.values(team, name).get("ca.crt").split("-----END"))
                .hasSize(certificates.size() + 2));
  }

  @Test
  void theLargestReviewsAndTheLargestMountedCertificateFile() throws Exception {
    CertificateAuthority authority = CertificateAuthority.create("test", Instant.now(), DAY);
    String service = cluster.release() + "-webhook";
    ServingCertificate served =
        authority.issue(List.of(service + "." + cluster.namespace() + ".svc"), Instant.now(), DAY);
    cluster.putSecret(
        cluster.namespace(),
        "mine",
        Map.of(
            "tls.crt",
            Pem.of(served.chain()) + Pem.of(certificates(1600, 1)),
            "tls.key",
            Pem.of(served.key())));
    Map<String, String> certificate =
        Map.of(
            "mode",
            "existingSecret",
            "secretName",
            "mine",
            "caBundle",
            Pem.of(authority.certificate()));
    cluster.install(
        Helm.V4,
        Json.MAPPER.writeValueAsString(
            Map.of("webhook", Map.of("replicas", 1, "certificate", certificate))));
    // One character outside Latin-1 doubles the memory that Java needs for the string.
    String value = "x".repeat((3 << 20) - 1000) + "€";
    List<Object> objects =
        List.of(
            Map.of("stringData", Map.of("a", value, "b", value)),
            Map.of("matchNamespace", Collections.nCopies(99_900, Map.of())));
    List<String> routes = List.of("validate", "guard", "pull-secrets", "steering", "deletion");
    String proxy =
        "/api/v1/namespaces/" + cluster.namespace() + "/services/https:" + service + ":443/proxy/";

    for (Object object : objects) {
      String review =
          Json.MAPPER.writeValueAsString(
              Map.of(
                  "apiVersion",
                  "admission.k8s.io/v1",
                  "request",
                  Map.of("uid", "1", "object", object)));
      Parallel.run(
          routes.size(),
          routes.size(),
          i ->
              // One that finds no room in time gets a 503.
              await()
                  .atMost(PodCluster.POD_TIME)
                  .pollInSameThread()
                  .untilAsserted(
                      () -> {
                        Command.Result reply =
                            cluster.kubectlWithInput(
                                review, "create", "--raw", proxy + routes.get(i), "-f", "-");
                        assertThat(reply.out()).as(reply.err()).contains("\"allowed\"");
                      }));
    }

    cluster.assertWorks();
    assertReadyThroughARestart(1, 0);
  }

  private static List<X509Certificate> certificates(int count, int hostsInEach) {
    CertificateAuthority authority = CertificateAuthority.create("test", Instant.now(), DAY);
    List<String> hosts =
        IntStream.range(0, hostsInEach)
            .mapToObj(i -> hostsInEach == 1 ? "a" : "%063d".formatted(i))
            .toList();
    return IntStream.range(0, count)
        .mapToObj(i -> authority.issue(hosts, Instant.now(), DAY).chain().get(0))
        .toList();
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
  private void registerItsOwnCluster(String... names) {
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
    for (String name : names) {
      cluster.putSecret(
          home, name, Map.of("value", kubeconfig + "#".repeat((256 << 10) - kubeconfig.length())));
      cluster
          .kubectl("-n", home, "label", "secret", name, "clustersecret.io/cluster=true")
          .orThrow();
    }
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
