package io.clustersecret.e2e.chart;

import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Role;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runs limits that the manual states in Pods with the chart's default memory, through a restart.
 */
@Tag("limits")
abstract class LimitsScenario {

  static final Duration PATIENCE = Duration.ofMinutes(15);
  static final Duration DAY = Duration.ofDays(1);
  static final int NAMESPACES = 100;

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

  void assertReadyThroughARestart(int ready, int refusedCopies) {
    for (int start = 0; start < 2; start++) {
      if (start > 0) {
        restartTheController();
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

  void restartTheController() {
    cluster.assertNoRestart();
    cluster.client().resource(cluster.pods(Role.CONTROLLER).get(0)).delete();
    cluster.awaitRollout();
  }

  List<String> createTeams(int count) {
    return IntStream.range(0, count).mapToObj(i -> cluster.createNamespace("team-" + i)).toList();
  }

  static List<String> exactly(List<String> teams, int... indexes) {
    return IntStream.of(indexes).mapToObj(i -> teams.get(i % teams.size()) + "$").toList();
  }

  static List<X509Certificate> certificates(int count, int hostsInEach) {
    CertificateAuthority authority = CertificateAuthority.create("test", Instant.now(), DAY);
    List<String> hosts =
        IntStream.range(0, hostsInEach)
            .mapToObj(i -> hostsInEach == 1 ? "a" : "%063d".formatted(i))
            .toList();
    return IntStream.range(0, count)
        .mapToObj(i -> authority.issue(hosts, Instant.now(), DAY).chain().get(0))
        .toList();
  }

  void create(String name, Map<String, Object> fields) {
    retryWhileBusy(
        () ->
            ClusterSecrets.in(cluster.client()).resource(ClusterSecrets.of(name, fields)).create());
  }

  /** On two cores, a load can slow the API server until the webhook's access review times out. */
  static void retryWhileBusy(ThrowingRunnable write) {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .ignoreExceptionsMatching(
            refusal -> String.valueOf(refusal.getMessage()).contains("try again"))
        .untilAsserted(write);
  }
}
