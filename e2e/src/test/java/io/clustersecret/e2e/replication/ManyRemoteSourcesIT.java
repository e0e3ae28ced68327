package io.clustersecret.e2e.replication;

import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.PaddingCluster;
import io.clustersecret.e2e.harness.PaddingServer;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.SandboxException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The most remote sources, in ClusterSecrets that each read the most from one cluster. */
@Tag("long")
class ManyRemoteSourcesIT {
  private static final int CLUSTER_SECRETS = 8;
  private static final int SOURCES_IN_EACH = 32;

  @RegisterExtension final TestCluster cluster = TestCluster.isolated();

  @Test
  void eachGetsToReadAllOfItsOwnAlsoAfterARestart() throws Exception {
    String team = cluster.createNamespace("team");
    PaddingCluster hub = new PaddingCluster();
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    try (PaddingServer server =
        new PaddingServer(hub.keyStore(), new InetSocketAddress(loopback, 0))) {
      cluster.putSecret(
          Sandbox.NAMESPACE, "hub", Map.of("value", hub.kubeconfig("127.0.0.1:" + server.port())));
      cluster
          .kubectl(
              "-n", Sandbox.NAMESPACE, "label", "secret", "hub", "clustersecret.io/cluster=true")
          .orThrow();

      for (int i = 0; i < CLUSTER_SECRETS; i++) {
        String name = "remote-" + i;
        List<?> sources =
            IntStream.range(0, SOURCES_IN_EACH)
                .mapToObj(
                    j ->
                        Map.of(
                            "secretRef",
                            Map.of("cluster", "hub", "namespace", "vault", "name", name + "-" + j)))
                .toList();
        ClusterSecrets.in(cluster.client())
            .resource(
                ClusterSecrets.of(
                    name, Map.of("matchNamespace", List.of(team), "sources", sources)))
            .create();
      }

      awaitAllReady();
      cluster.controller().restart();
      awaitAllReady();
    }
  }

  private void awaitAllReady() {
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(500))
        .ignoreException(SandboxException.class)
        .failFast("the controller has ended", () -> !cluster.controller().isRunning())
        .until(
            () -> cluster.controller().metrics().sum("clustersecret_ready"),
            ready -> ready == CLUSTER_SECRETS);
  }
}
