package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.KnownTruststore;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.harness.TlsPairs;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What needs a cluster of its own, because it selects every namespace or makes a thousand. */
@Tag("long")
class WholeClusterIT extends Scenario {
  private static final int NAMESPACES = 1000;

  @Override
  TestCluster newCluster() {
    return TestCluster.isolated(Settings.DEFAULT.withEnvironment("LOG_LEVEL", "trace"));
  }

  @Test
  void anEmptyListSelectsNothingAbsentSelectsEverythingAndEachExampleWorks() throws IOException {
    assertThat(applyReady("matchNamespace: []\n" + data(1)).path("matched").asInt(-1)).isZero();
    assertThat(holders(name())).isEmpty();
    deleteClusterSecret(name());
    applyReady(data(1));
    assertThat(holders(name()))
        .containsExactlyInAnyOrderElementsOf(
            cluster.client().namespaces().list().getItems().stream()
                .map(namespace -> namespace.getMetadata().getName())
                .toList());

    Stream.of("team-a", "web-a", "app-a", "certificates", "credentials").forEach(this::create);
    patchNamespace("web-a", "{'metadata':{'labels':{'example.com/tracing':'enabled'}}}");
    cluster.putSecret(
        "certificates",
        "wildcard",
        Map.of("tls.crt", "crt", "tls.key", value("key"), "ca.crt", "ca"));
    cluster.putSecret(
        "certificates", "root-ca", Map.of("tls.crt", "root", "tls.key", value("key")));
    cluster.putSecret("credentials", "internal-registry", dockerConfig("internal", 1));
    cluster.putSecret("credentials", "vendor-registry", dockerConfig("vendor", 2));
    Stream.of("cert-manager", "databases").forEach(this::create);
    ObjectStore configMaps = cluster.store(Kind.CONFIG_MAP);
    String ca = KnownTruststore.pem("first");
    cluster.putSecret(
        "cert-manager",
        "root-ca",
        Map.of("ca.crt", ca, "tls.crt", ca, "tls.key", "-----BEGIN PRIVATE KEY-----"));
    cluster.putSecret("databases", "app", Map.of("username", "app", "password", value("@")));
    configMaps.put("databases", "endpoint", Map.of("host", "db:5432"));
    cluster.putSecret("credentials", "registry-token", Map.of("token", value("\n")));
    Stream.of("pki", "shop-api").forEach(this::create);
    Map<String, String> issued = new HashMap<>(TlsPairs.issuedAt(Instant.now()));
    issued.put("ca.crt", issued.get("tls.crt"));
    cluster.putSecret("pki", "shop", issued);
    create("orders-prod");
    cluster.putSecret("databases", "orders", Map.of("password", value(3)));

    Path examples = Project.root().resolve("examples");
    cluster.kubectl("apply", "-f", examples.toString()).orThrow();
    cluster
        .kubectl("wait", "clustersecret", "--all", "--for=condition=Ready", "--timeout=60s")
        .orThrow();

    try (Stream<Path> files = Files.list(examples)) {
      assertThat(files).as("the examples, each checked below or in TokenCronJobIT").hasSize(12);
    }
    assertThat(configMaps.values("team-a", "trust"))
        .containsOnlyKeys("ca.crt", "truststore.p12")
        .containsEntry("ca.crt", ca);
    assertThat(configMaps.values("team-a", "cluster-facts")).containsEntry("region", "eu-west-1");
    assertThat(cluster.values("app-a", "database"))
        .isEqualTo(Map.of("DATABASE_URL", "postgres://app:" + value("%40@db:5432/app")));
    assertThat(
            Json.MAPPER
                .readTree(cluster.values("web-a", "cloud-registry").get(".dockerconfigjson"))
                .at("/auths/registry.example.com/auth")
                .asText())
        .isEqualTo(TestCluster.base64("AWS:" + value("")));
    assertThat(holders("registry")).containsExactlyInAnyOrder("registry-source", "team-a");
    assertThat(cluster.values("web-a", "wildcard-tls")).containsOnlyKeys("tls.crt", "tls.key");
    assertThat(cluster.values("team-a", "internal-ca")).isEqualTo(Map.of("ca.crt", "root"));
    assertThat(configMaps.values("shop-api", "shop-roots")).containsOnlyKeys("bundle.pem");
    assertThat(holders("shop-tls")).containsExactly("shop-api");
    assertThat(holders("orders-db")).containsExactly("orders-prod");
    assertThat(holders("tracing")).containsExactly("web-a");
    JsonNode merged =
        Json.MAPPER.readTree(cluster.values("app-a", "pull-secret").get(".dockerconfigjson"));
    assertThat(merged.at("/auths/internal/auth").asText()).isEqualTo(value(1));
    assertThat(merged.at("/auths/vendor/auth").asText()).isEqualTo(value(2));
    assertThat(
            cluster
                .client()
                .serviceAccounts()
                .inNamespace("app-a")
                .withName("default")
                .get()
                .getImagePullSecrets())
        .containsExactly(new LocalObjectReference("pull-secret"));
  }

  @Test
  void aRotatingRegistryTokenReachesAThousandNamespacesWithOneRequestForEachCopy()
      throws Exception {
    Stream.of("flux-system", "avoided").forEach(this::create);
    ExecutorService makers = Executors.newFixedThreadPool(8);
    for (Future<?> made :
        IntStream.range(0, NAMESPACES)
            .mapToObj(i -> makers.submit(() -> create("n" + i)))
            .toList()) {
      made.get();
    }
    makers.shutdown();
    int selected = cluster.client().namespaces().list().getItems().size() - 3;
    cluster.putSecret("flux-system", name(), dockerConfig("r", 1));

    ApiRequests before = cluster.apiRequests();
    cluster.apply(
        """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata: {name: "${test}-secret", namespace: stray}
        matchNamespace: ['.*']
        avoidNamespaces: [flux-system, avoided, kube-system]
        type: kubernetes.io/dockerconfigjson
        """
            + valueFrom("flux-system", name()));
    assertThat(cluster.awaitReady(name()).path("synced").asInt()).isEqualTo(selected);
    // One more write makes the record, and in a rotation one more is the test's own.
    assertOneRequestEach(before, selected + 1);

    before = cluster.apiRequests();
    rotateAndAwait(2, () -> {});
    assertOneRequestEach(before, selected + 1);
    assertThat(distinctData()).hasSize(1);

    rotateAndAwait(
        3,
        () -> {
          await()
              .pollInterval(Duration.ofMillis(5))
              .until(() -> dockerConfig("r", 3).equals(cluster.values("default", name())));
          create("late");
        });
    cluster.awaitValues("late", name(), dockerConfig("r", 3));
    assertThat(holders(name())).hasSize(selected + 2).doesNotContain("avoided", "kube-system");

    cluster.patchClusterSecret(
        name(),
        "{\"sources\":null,\"data\":{\"valueFrom\":null,\".dockerconfigjson\":\"e30=\"},\"avoidNamespaces\":[\"avoided\"],\"conflictPolicy\":\"Replace\",\"safeguards\":{\"allowEmpty\":[\"*\"]}}");
    cluster
        .kubectl("wait", "clustersecret", name(), "--for=condition=Ready", "--timeout=120s")
        .orThrow();
    assertThat(distinctData())
        .as("as soon as kubectl wait returns")
        .containsExactly(Map.of(".dockerconfigjson", "e30="));

    awaitQuiet();
    ApiRequests atRest = cluster.apiRequests();
    awaitQuiet();
    ApiRequests polled = cluster.apiRequests().since(atRest);
    assertThat(polled.count("GET", "secrets") + polled.count("LIST", "secrets"))
        .as("no polling")
        .isZero();
  }

  private void rotateAndAwait(int version, Runnable meanwhile) {
    String source = version(cluster.putSecret("flux-system", name(), dockerConfig("r", version)));
    meanwhile.run();
    awaitStatus(
        status ->
            assertThat(status.path("sourceVersions").path("flux-system/" + name()).asText())
                .isEqualTo(source));
  }

  private void assertOneRequestEach(ApiRequests before, int writes) {
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.apiRequests().since(before).writes("secrets"))
                    .isEqualTo(writes));
    ApiRequests made = cluster.apiRequests().since(before);
    assertThat(made.count("GET", "secrets") + made.count("LIST", "secrets"))
        .as("reads of the source")
        .isLessThan(10);
  }

  private List<Secret> secretsNamed(String name) {
    return cluster
        .client()
        .secrets()
        .inAnyNamespace()
        .withField("metadata.name", name)
        .list()
        .getItems();
  }

  private List<String> holders(String name) {
    return secretsNamed(name).stream().map(secret -> secret.getMetadata().getNamespace()).toList();
  }

  private List<Map<String, String>> distinctData() {
    return secretsNamed(name()).stream().map(Secret::getData).distinct().toList();
  }

  private void create(String namespace) {
    cluster
        .client()
        .resource(
            new NamespaceBuilder().withNewMetadata().withName(namespace).endMetadata().build())
        .create();
  }

  private static Map<String, String> dockerConfig(String registry, int version) {
    return Map.of(
        ".dockerconfigjson",
        "{\"auths\":{\"" + registry + "\":{\"auth\":\"" + value(version) + "\"}}}");
  }
}
