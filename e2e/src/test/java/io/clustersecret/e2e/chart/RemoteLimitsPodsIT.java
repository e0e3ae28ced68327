package io.clustersecret.e2e.chart;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.harness.PaddingCluster;
import io.clustersecret.e2e.harness.PaddingServer;
import io.clustersecret.e2e.harness.Parallel;
import io.clustersecret.e2e.sandbox.Role;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limits on watches, and on what other clusters send. */
class RemoteLimitsPodsIT extends LimitsScenario {
  private static final int REMOTE_SOURCES = 256;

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
  void theLargestHeadersOnEveryWatchOfManyClustersAndTheLargestSourcesOfOne() throws Exception {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "{}");
    PaddingCluster hub = new PaddingCluster();
    String kubeconfig = hub.kubeconfig(runInAPod(hub));

    for (int i = 0; i < REMOTE_SOURCES / 32; i++) {
      List<Object> sources = new ArrayList<>();
      for (int j = 0; j < 32; j++) {
        String registration = i == 0 ? "hub" : "hub-" + i + "-" + j;
        register(registration, kubeconfig);
        String source = (i == 0 ? "large-" : "small-") + j;
        sources.add(
            Map.of(
                "secretRef",
                Map.of("cluster", registration, "namespace", "vault", "name", source)));
      }
      create("remote-" + i, Map.of("matchNamespace", List.of(team), "sources", sources));
    }

    assertReadyThroughARestart(REMOTE_SOURCES / 32, 0);
  }

  @Test
  void moreOfTheLargestRegistrationsThanFitAndTheLongestTokenOnEveryWatch() throws Exception {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "{}");
    PaddingCluster hub = new PaddingCluster();
    String address = runInAPod(hub);
    int thatFit = 11;

    for (int i = 0; i < 100; i++) {
      String name = "hub-" + i;
      register(name, hub.largestKubeconfig(address));
      List<?> sources =
          IntStream.range(0, REMOTE_SOURCES / thatFit)
              .mapToObj(j -> Map.of("cluster", name, "namespace", "vault", "name", "small-" + j))
              .map(place -> Map.of("secretRef", place))
              .toList();
      create(name, Map.of("matchNamespace", List.of(team), "sources", sources));
    }

    assertReadyThroughARestart(thatFit, 0);
    assertThat(cluster.kubectl("get", "clustersecrets", "-o", "yaml").orThrow().out())
        .contains("the registrations in use would come to");
  }

  /** On the controller's image, which has a JVM. Returns its address. */
  private String runInAPod(PaddingCluster hub) throws Exception {
    String namespace = cluster.createNamespace("hub");
    String classFile = PaddingServer.class.getName().replace('.', '/') + ".class";
    try (InputStream code = PaddingServer.class.getResourceAsStream("/" + classFile)) {
      cluster.apply(
          """
          {apiVersion: v1, kind: Secret, metadata: {namespace: %1$s, name: hub}, data: {code: %2$s, keys: %3$s}}
          ---
          {apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %1$s, name: hub}}
          ---
          {apiVersion: v1, kind: Pod, metadata: {namespace: %1$s, name: hub}, spec: {
            serviceAccountName: hub, terminationGracePeriodSeconds: 1,
            volumes: [{name: hub, secret: {secretName: hub, items: [{key: code, path: %4$s}, {key: keys, path: keys.p12}]}}],
            containers: [{name: hub, image: "%5$s", imagePullPolicy: Never,
              command: [java, -cp, /hub, %6$s, /hub/keys.p12, "8443"],
              readinessProbe: {tcpSocket: {port: 8443}, periodSeconds: 1},
              volumeMounts: [{name: hub, mountPath: /hub}]}]}}
          """
              .formatted(
                  namespace,
                  Base64.getEncoder().encodeToString(code.readAllBytes()),
                  Base64.getEncoder().encodeToString(hub.keyStore()),
                  classFile,
                  cluster.pods(Role.CONTROLLER).get(0).getSpec().getContainers().get(0).getImage(),
                  PaddingServer.class.getName()));
    }
    cluster
        .kubectl("-n", namespace, "wait", "--for=condition=Ready", "pod/hub", "--timeout=2m")
        .orThrow();
    return cluster
            .client()
            .pods()
            .inNamespace(namespace)
            .withName("hub")
            .require()
            .getStatus()
            .getPodIP()
        + ":8443";
  }

  private void register(String name, String kubeconfig) {
    cluster
        .client()
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(cluster.namespace())
                .withName(name)
                .addToLabels(Marks.CLUSTER, "true")
                .endMetadata()
                .addToStringData("value", kubeconfig)
                .build())
        .createOr(NonDeletingOperation::update);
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

  /** By a kubeconfig of the largest size, with nearly the most values. */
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
    String largest = kubeconfig + "extensions: [" + "x,".repeat(49_900) + "x]\n";
    for (String name : names) {
      register(name, largest + "#".repeat((256 << 10) - largest.length()));
    }
  }
}
