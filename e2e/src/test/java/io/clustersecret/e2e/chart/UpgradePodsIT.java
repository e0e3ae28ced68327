package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.process.Version;
import io.clustersecret.e2e.harness.CopyWrites;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.upgrade.ReleasedCommit;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("pods")
class UpgradePodsIT {
  @RegisterExtension final PodCluster cluster = new PodCluster();

  @Test
  @Tag("extra")
  void anUpgradeRollsBothDeploymentsAndTheCrdUnnoticed(@TempDir Path dir)
      throws InterruptedException {
    cluster.install(Helm.V3, "{}");

    assertUpgradeGoesUnnoticed(Helm.V3, dir);
  }

  @Test
  void soDoesAnUpgradeFromTheReleasedCommit(@TempDir Path dir) throws InterruptedException {
    cluster.installRelease(Helm.V4, ReleasedCommit.FORMAT_1);
    assertThat(cluster.builds()).hasSize(3).containsOnly(Map.of("version", "0.1.0"));

    assertUpgradeGoesUnnoticed(Helm.V4, dir);

    assertThat(cluster.builds())
        .hasSize(3)
        .containsOnly(Map.of("version", Version.NUMBER, "commit", Version.COMMIT));
  }

  /** No apply may fail meanwhile, and no copy may be written. */
  private void assertUpgradeGoesUnnoticed(Helm helm, Path dir) throws InterruptedException {
    cluster.assertWorks();
    Map<String, String> copies = cluster.copyVersions();
    List<String> oldPods = podNames();
    AtomicInteger applies = new AtomicInteger();
    List<String> failures = new CopyOnWriteArrayList<>();

    ScheduledExecutorService author = Executors.newSingleThreadScheduledExecutor();
    try (KubernetesClient client = cluster.kubeconfig().newClientWithoutRetries()) {
      Runnable apply =
          () -> {
            try {
              Map<String, Object> fields =
                  Map.of(
                      "matchNamespace",
                      List.of(),
                      "stringData",
                      Map.of("n", "n" + applies.incrementAndGet()));
              ClusterSecrets.in(client)
                  .resource(ClusterSecrets.of("busy", fields))
                  .serverSideApply();
            } catch (RuntimeException e) {
              failures.add(e.getMessage());
            }
          };
      var running = author.scheduleWithFixedDelay(apply, 0, 100, TimeUnit.MILLISECONDS);
      try {
        cluster.upgrade(helm, chartWithANewColumn(dir), "podAnnotations: {rolled: once}");
      } finally {
        running.cancel(false);
        author.shutdown();
        assertThat(author.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
      }
    }

    assertThat(failures).isEmpty();
    assertThat(cluster.clusterSecret("busy").at("/metadata/generation").asInt())
        .isEqualTo(applies.get())
        .isGreaterThan(10);
    assertThat(podNames()).hasSize(3).doesNotContainAnyElementsOf(oldPods);
    assertThat(CopyWrites.of(cluster.awaitSurveyOf("good"))).isZero();
    assertThat(cluster.copyVersions()).hasSize(1).isEqualTo(copies);
    assertThat(cluster.kubectl("get", "clustersecrets").out()).contains("NEWER");
    cluster.assertWorks();
    cluster.assertNoRestart();
  }

  private List<String> podNames() {
    return cluster.pods().stream().map(pod -> pod.getMetadata().getName()).toList();
  }

  private static Path chartWithANewColumn(Path dir) {
    Path chart = dir.resolve("clustersecret");
    Command.of(List.of("cp", "-R")).run(Project.chart().toString(), chart.toString()).orThrow();
    Path crd = chart.resolve("crds/clustersecrets.yaml");
    Disk.write(crd, Disk.read(crd).replace("{name: Age,", "{name: Newer,"));
    return chart;
  }
}
