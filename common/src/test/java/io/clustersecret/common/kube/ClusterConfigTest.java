package io.clustersecret.common.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.Config;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** fabric8 reads each of its variables from a system property too. Nothing is sent. */
class ClusterConfigTest {
  @TempDir Path dir;
  private Map<String, String> properties;

  @BeforeEach
  void setProperties() {
    properties =
        Map.of(
            "kubeconfig", dir.resolve("kubeconfig").toString(),
            "kubernetes.master", "https://other.example",
            "kubernetes.auth.token", "other",
            "kubernetes.auth.tryServiceAccount", "false");
    properties.forEach(System::setProperty);
  }

  @AfterEach
  void clearProperties() {
    properties.keySet().forEach(System::clearProperty);
  }

  @Test
  void aPodsTokenGoesOnlyToItsOwnCluster() throws IOException {
    Config config =
        ClusterConfig.load(
            Map.of("KUBERNETES_SERVICE_HOST", "fd00::1", "KUBERNETES_SERVICE_PORT", "6443"));

    assertThat(config.getMasterUrl()).isEqualTo("https://[fd00::1]:6443/");
  }

  @Test
  void noVariableOverridesTheKubeconfigAndTheFirstFileThatHasANameWins() throws IOException {
    write("hub", "https://hub.example", "first");
    Path front =
        Files.writeString(
            dir.resolve("front"),
            "clusters: [{name: hub, cluster: {server: 'https://front.example'}}]");
    System.setProperty("kubeconfig", front + File.pathSeparator + dir.resolve("kubeconfig"));

    Config config = ClusterConfig.load(Map.of());

    assertThat(config.getMasterUrl()).startsWith("https://front.example");
    assertThat(config.getAutoOAuthToken()).isEqualTo("first");
  }

  @Test
  void aRenewedTokenIsTakenOnlyIfItIsForTheSameServer() throws IOException {
    write("hub", "https://hub.example", "first");
    Config config = ClusterConfig.load(Map.of());

    write("hub", "https://hub.example", "second");
    assertThat(config.refresh().getAutoOAuthToken()).isEqualTo("second");
    write("hub", "https://spoke.example", "third");
    assertThat(config.refresh().getAutoOAuthToken()).isEqualTo("first");
  }

  @Test
  void aContextWhoseClusterIsMissingIsRefused() throws IOException {
    write("renamed", "https://hub.example", "first");

    assertThatThrownBy(() -> ClusterConfig.load(Map.of()))
        .hasMessage("the kubeconfig has no server for the context \"here\"");
  }

  private void write(String cluster, String server, String token) throws IOException {
    Files.writeString(
        dir.resolve("kubeconfig"),
        """
        current-context: here
        contexts: [{name: here, context: {cluster: hub, user: me}}]
        clusters: [{name: %s, cluster: {server: '%s'}}]
        users: [{name: me, user: {token: %s}}]
        """
            .formatted(cluster, server, token));
  }
}
