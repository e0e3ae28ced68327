package io.clustersecret.e2e.chart;

import static io.clustersecret.e2e.chart.PodCluster.manifest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.CopyWrites;
import io.clustersecret.e2e.harness.KnownTruststore;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Role;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("pods")
class InstallPodsIT {
  @RegisterExtension final PodCluster cluster = new PodCluster();

  @ParameterizedTest
  @EnumSource
  void aFirstInstallCarriesAClusterSecretWhichOutlivesTheRelease(Helm helm) {
    String team = cluster.createNamespace("team-a");
    String doomed = cluster.createNamespace("team-b");
    String values = "extraObjects: [" + manifest("own", "first") + "]";

    assertThat(cluster.install(helm, values).err()).doesNotContain("PodSecurity");

    assertThat(cluster.pods(Role.WEBHOOK)).hasSize(2);
    cluster.awaitValues(team, "own", Map.of("token", "first"));
    assertThat(cluster.tryApply(manifest("own", "x").replace("${test}-team", "*-qa")).err())
        .as("the release's own ClusterSecrets are checked too, once the webhook is up")
        .contains("is a glob");
    cluster.apply(manifest("other", "second"));
    cluster.awaitReady("own");
    cluster.awaitReady("other");
    await().until(() -> cluster.finalizedNamespaces().size() == 2);
    cluster.assertNoRestart();
    Map<String, String> copies = cluster.copyVersions();
    String uid = cluster.clusterSecret("own").at("/metadata/uid").asText();

    cluster.helm(helm).run("uninstall", cluster.release(), "--wait").orThrow();

    assertThat(cluster.finalizedNamespaces()).isEmpty();
    String clusterWide =
        "validatingwebhookconfigurations,mutatingwebhookconfigurations,clusterroles,clusterrolebindings";
    assertThat(cluster.kubectl("get", clusterWide, "-o", "name").orThrow().out())
        .doesNotContain(cluster.release());
    assertThat(cluster.copyVersions()).hasSize(4).isEqualTo(copies);
    cluster.kubectl("delete", "namespace", doomed, "--timeout=2m").orThrow();
    copies = cluster.copyVersions();

    cluster.install(helm, values);

    cluster.awaitSurveyOf("own");
    assertThat(CopyWrites.of(cluster.awaitSurveyOf("other"))).isZero();
    assertThat(cluster.copyVersions()).hasSize(2).isEqualTo(copies);
    assertThat(cluster.clusterSecret("own").at("/metadata/uid").asText()).isEqualTo(uid);
    cluster.assertWorks();
  }

  @Test
  void thePackagedChartInstallsFromOutsideTheCheckoutWithItsDefaultValues(@TempDir Path dir) {
    cluster
        .helm(Helm.V4)
        .run("package", Project.chart().toString(), "--destination=" + dir)
        .orThrow();
    Command install = cluster.helm(Helm.V4).with("install", cluster.release(), "--wait");

    Command.of(List.of("bash", "-c", "cd \"$0\" && \"$@\" ./*.tgz", dir.toString()))
        .withEnvironment("KUBECONFIG", cluster.kubeconfig().file())
        .withEnvironment("KUBECACHEDIR", dir.resolve("cache"))
        .run(install.words().toArray(String[]::new))
        .orThrow();

    cluster.assertWorks();
    cluster.assertNoRestart();
  }

  /** The sandbox's tests pin the same bytes on the build's JDK, which is older than the images'. */
  @Test
  void aTruststoreHasTheSameBytesOnTheImagesJdk() throws NoSuchAlgorithmException {
    String team = cluster.createNamespace("team-a");
    String fields =
        KnownTruststore.fields(KnownTruststore.pem("first") + KnownTruststore.pem("second"));
    cluster.install(Helm.V4, "webhook: {replicas: 1}");

    cluster.apply(
        "apiVersion: clustersecret.io/v1\nkind: ClusterSecret\nmetadata: {name: trust}\nmatchNamespace: ['${test}-team']\n"
            + fields);

    cluster.awaitReady("trust");
    KnownTruststore.assertIsHeldBy(cluster.store(Kind.CONFIG_MAP).get(team, "trust"));
  }

  @Test
  void itRunsAsAnyUserAndOnTheHostsNetwork() {
    cluster.enforce("privileged");

    cluster.install(
        Helm.V4,
        """
        podSecurityContext: {runAsUser: 1000710000, runAsGroup: 0}
        webhook: {replicas: 1, hostNetwork: true, port: 19443, metricsPort: 19080}
        """);

    cluster.assertWorks();
    var webhook = cluster.pods(Role.WEBHOOK).get(0).getStatus();
    assertThat(webhook.getPodIP()).isEqualTo(webhook.getHostIP());
  }
}
