package io.clustersecret.e2e.chart;

import static io.clustersecret.e2e.harness.ClusterAccess.base64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.sandbox.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The commands of docs/migrate.md, on a cluster as the Python operator leaves it. */
@Tag("pods")
class TakeoverPodsIT {
  @RegisterExtension final PodCluster cluster = new PodCluster();
  @TempDir Path dir;

  private PythonOperator python;
  private List<String> teams;

  @BeforeEach
  void createNamespaces() {
    python = new PythonOperator(cluster);
    teams = List.of(cluster.createNamespace("team-a"), cluster.createNamespace("team-b"));
  }

  @ParameterizedTest
  @EnumSource
  void itsReleaseIsUpgradedAndLosesNothingThoughTheValuesForgetAClusterSecret(Helm helm)
      throws IOException {
    List<String> names = List.of("applied", "forgotten", "listed");
    python.installChart(helm, PythonOperator.values("listed", "forgotten"));
    python.apply("applied");
    names.forEach(name -> python.handle(name, teams));
    List<String> before = identities("clustersecrets,secrets");
    Guide guide = guide(helm, dir);

    assertThat(guide.run("Before you start", 1)).isEqualTo("Cluster\n");
    assertThat(guide.run("Before you start", 2))
        .contains(" checked: 0 errors")
        .doesNotStartWith("0");
    guide.run("From its Helm chart", 0);
    Disk.write(dir.resolve("values.yaml"), cluster.expand(PythonOperator.values("listed")));
    guide.run("From its Helm chart", 1);
    guide.run("Check the result", 0);

    assertThat(identities("clustersecrets,secrets")).hasSize(9).isEqualTo(before);
    assertThat(
            cluster
                .kubectl("-n", cluster.namespace(), "get", "deployments", "-lapp=clustersecret")
                .out())
        .isEmpty();
    assertTakenOver(names);
  }

  @Test
  void aReleaseOfHelm3IsUpgradedByHelm4WithItsOwnValuesAndCanGoBack() throws IOException {
    python.installChart(Helm.V3, PythonOperator.values("listed"));
    python.handle("listed", teams);
    List<String> before = identities("clustersecrets,secrets");
    String crd = crdSpec();
    Guide guide = guide(Helm.V4, dir);
    guide.run("Before you start", 1);
    guide.run("From its Helm chart", 0, 1);
    guide.run("Check the result", 0);
    await().until(() -> cluster.finalizedNamespaces().equals(teams));

    guide.run("The way back", 0, 1);

    assertThat(identities("clustersecrets,secrets")).hasSize(3).isEqualTo(before);
    assertThat(crdSpec()).isEqualTo(crd);
    assertThat(cluster.finalizedNamespaces()).isEmpty();
    assertThat(cluster.kubectl("get", "validatingwebhookconfigurations").out())
        .doesNotContain(cluster.release());
    assertThat(
            cluster
                .client()
                .apps()
                .deployments()
                .inNamespace(cluster.namespace())
                .list()
                .getItems())
        .map(
            deployment ->
                deployment.getMetadata().getLabels().get("app")
                    + " x"
                    + deployment.getSpec().getReplicas())
        .containsExactly("clustersecret x1");
    assertThat(cluster.secret(teams.get(0), "listed").getMetadata().getAnnotations())
        .containsEntry("clustersecret.io/created-by", "ClusterSecrets");
  }

  /** The next test takes the same steps with Helm 4. */
  @Test
  @Tag("extra")
  void anInstallFromPlainManifestsIsTakenOver() throws IOException {
    python.installManifests("Cluster");
    python.apply("applied");
    python.handle("applied", teams);
    List<String> before = identities("clustersecrets,secrets");
    Guide guide = guide(Helm.V3, dir);

    guide.run("From plain manifests", 0);
    guide.run("Check the result", 0);

    assertThat(identities("clustersecrets,secrets")).hasSize(3).isEqualTo(before);
    assertTakenOver(List.of("applied"));
  }

  @Test
  void aNamespacedCrdIsRefusedWithStepsThatKeepTheCopies() throws IOException {
    python.installManifests("Namespaced");
    python.apply("applied");
    python.handle("applied", teams);
    List<String> copies = identities("secrets");
    String crd = crdSpec();
    Guide guide = guide(Helm.V4, dir);

    assertThatThrownBy(() -> cluster.install(Helm.V4, "{}", "--skip-crds"))
        .hasMessageContaining("pre-install");

    assertThat(
            cluster
                .kubectl(
                    "-n", cluster.namespace(), "logs", "job/" + cluster.release() + "-install-crd")
                .out())
        .contains("CRD is Namespaced", "Nothing was changed", "docs/migrate.md");
    assertThat(crdSpec()).isEqualTo(crd);

    guide.run("From a Namespaced CRD", 0);
    guide.run("From plain manifests", 0);
    guide.run("Check the result", 0);

    assertThat(identities("secrets")).hasSize(2).isEqualTo(copies);
    assertTakenOver(List.of("applied"));
  }

  @Test
  void aReleaseThatHadTheCrdAmongItsTemplatesDoesNotTakeItAlong() throws IOException {
    python.installOldestChart(Helm.V3, dir.resolve("oldest"));
    python.apply("applied");
    python.handle("applied", teams);
    List<String> copies = identities("secrets");
    Guide guide = guide(Helm.V3, dir);

    guide.run("From a Namespaced CRD", 0);
    guide.run("From its Helm chart", 0, 1);
    guide.run("Check the result", 0);

    assertThat(identities("secrets")).hasSize(2).isEqualTo(copies);
    assertTakenOver(List.of("applied"));
  }

  @Test
  void clusterSecretsThatWouldBeInvalidAreListedAndNothingChangesUntilThatIsAllowed()
      throws IOException {
    python.installChart(Helm.V4, PythonOperator.values("listed"));
    cluster.putSecret(cluster.namespace(), "source", Map.of("k", "v"));
    String start =
        "{apiVersion: clustersecret.io/v1, kind: ClusterSecret, matchNamespace: ['^(?i)${test}-TEAM'], metadata: {name: %s}, data: {valueFrom: {%s}}}";
    String source = "secretKeyRef: {namespace: '${test}-system', name: source";
    Map.of(
            "sound", source + "}",
            "singular", source + ", key: k}",
            "lenient", source + ", optional: true}",
            "misplaced", source + "}, keys: [k]")
        .forEach((name, valueFrom) -> cluster.apply(start.formatted(name, valueFrom)));
    String crd = crdSpec();
    Guide guide = guide(Helm.V4, dir);
    guide.run("From its Helm chart", 0);

    assertThatThrownBy(() -> guide.run("From its Helm chart", 1))
        .hasMessageContaining("pre-upgrade");

    assertThat(guide.run("If the chart refuses", 0))
        .contains(
            "3 ClusterSecrets would be Invalid", "Nothing was changed", "takeover.allowInvalid")
        .containsPattern("singular: .*secretKeyRef.key\\b")
        .containsPattern("lenient: .*secretKeyRef.optional")
        .containsPattern("misplaced: .*valueFrom.keys")
        .doesNotContain("sound");
    assertThat(crdSpec()).isEqualTo(crd);
    assertThat(cluster.clusterSecret("listed").toString()).doesNotContain("resource-policy");

    Path values = dir.resolve("values.yaml");
    Disk.write(values, Disk.read(values) + "takeover: {allowInvalid: true}\n");
    guide.run("From its Helm chart", 1);
    cluster.awaitReason("singular", "Invalid");
    cluster.awaitValues(teams.get(0), "sound", Map.of("k", "v"));
  }

  /** Each has no trace of kopf, rotates, and takes its copies along when it is deleted. */
  private void assertTakenOver(List<String> names) {
    for (String name : names) {
      await()
          .untilAsserted(
              () -> {
                JsonNode object = cluster.clusterSecret(name);
                assertThat(object.at("/metadata/finalizers")).isEmpty();
                assertThat(object.at("/metadata/annotations").fieldNames())
                    .toIterable()
                    .noneMatch(key -> key.contains("kopf"));
                assertThat(object.get("status").toString()).doesNotContain("kopf", "create_fn");
              });
      cluster.patchClusterSecret(name, "{\"data\": {\"token\": \"" + base64("rotated") + "\"}}");
      teams.forEach(team -> cluster.awaitValues(team, name, Map.of("token", "rotated")));
      cluster.kubectl("delete", "clustersecret", name, "--timeout=1m").orThrow();
      teams.forEach(team -> cluster.awaitNoSecret(team, name));
    }
    cluster.assertNoRestart();
  }

  /** The UID and the token of each object of these kinds that has one. */
  private List<String> identities(String kinds) {
    String format =
        "-o=jsonpath={range .items[?(@.data.token)]}{.metadata.namespace}/{.metadata.name} {.metadata.uid} {.data.token}{'\\n'}{end}";
    return cluster
        .kubectl("get", kinds, "--all-namespaces", format)
        .orThrow()
        .out()
        .lines()
        .filter(line -> line.startsWith("/") || line.startsWith(cluster.prefix()))
        .toList();
  }

  private String crdSpec() {
    return cluster
        .kubectl("get", "crd", BorrowedCluster.CRD, "-o=jsonpath={.spec}")
        .orThrow()
        .out();
  }

  private Guide guide(Helm helm, Path dir) throws IOException {
    // In place of hack/build-images' file: the chart's default images are the loaded ones.
    Disk.write(Disk.createDirectory(dir.resolve("target")).resolve("images.yaml"), "{}");
    return new Guide("migrate.md", cluster, dir)
        .withHelm(helm.tool())
        .set("NAMESPACE", cluster.namespace())
        .set("RELEASE", cluster.release())
        .set("REVISION", 1);
  }
}
