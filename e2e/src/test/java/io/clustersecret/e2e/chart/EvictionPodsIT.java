package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Role;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Restarts by eviction under a real disruption budget, and the manual's steps after a leak. */
@Tag("pods")
class EvictionPodsIT {
  private static final String IMAGE = System.getProperty("e2e.busybox", "local/busybox:1");

  /** The password "bad" is never ready, and any other only after three seconds. */
  private static final String POD_SPEC =
      """
      {terminationGracePeriodSeconds: 1, containers: [{name: app, image: '%s', imagePullPolicy: IfNotPresent,
        command: [/bin/busybox, sh, -c, 'echo "$password"; exec /bin/busybox sleep 3600'],
        envFrom: [{secretRef: {name: orders-db}}],
        readinessProbe: {initialDelaySeconds: 3, periodSeconds: 1, timeoutSeconds: 10, exec: {command: [/bin/busybox, sh, -c, '[ "$password" != bad ]']}}}]}"""
          .formatted(IMAGE)
          .replace("\n", " ");

  private static final String EVICT = "annotations: {clustersecret.io/restart: evict}";

  @RegisterExtension final PodCluster cluster = new PodCluster();
  @TempDir Path dir;

  @Test
  void podsGoOneByOneAsTheirBudgetAllowsAndABadValueTakesOnlyOne() {
    String team = cluster.createNamespace("team");
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    cluster.apply(
        """
        ---
        {apiVersion: clustersecret.io/v1, kind: ClusterSecret, metadata: {name: orders-db}, matchNamespace: ['${test}-team'],
         stringData: {password: one}, rollout: {restart: OptIn, timeout: 45s}}""");
    cluster.awaitReady("orders-db");
    awaitTheNextSecond();
    cluster.apply(
        workload(
                "StatefulSet",
                team,
                EVICT,
                "replicas: 3, podManagementPolicy: Parallel, updateStrategy: {type: OnDelete},")
            + """
        ---
        {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: %s, name: strict}, spec: {minAvailable: 3, selector: {matchLabels: {app: web}}}}
        ---
        {apiVersion: v1, kind: Pod, metadata: {namespace: %1$s, name: bare, %s}, spec: %s}
        ---
        {apiVersion: batch/v1, kind: Job, metadata: {namespace: %1$s, name: job, %2$s}, spec: {template: {spec: %s}}}
        """
                .formatted(
                    team,
                    EVICT,
                    POD_SPEC,
                    POD_SPEC.replaceFirst("\\{", "{restartPolicy: Never, ")));
    await().atMost(PodCluster.POD_TIME).until(() -> ready(pods(team, "")) == 5);
    List<String> others = uids(pods(team, "app!=web"));

    rotate("two");
    awaitConsumers("refused by the PodDisruptionBudget strict");
    // From here on the budget would allow all three at once.
    cluster
        .kubectl(
            "-n",
            team,
            "patch",
            "pdb",
            "strict",
            "--type=merge",
            "-p",
            "{\"spec\":{\"minAvailable\":0}}")
        .orThrow();
    Set<String> seen = new HashSet<>();
    AtomicBoolean leaderKilled = new AtomicBoolean();
    await()
        .atMost(PodCluster.POD_TIME)
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> {
              List<Pod> pods = pods(team, "app=web");
              assertThat(ready(pods)).as("ready Pods").isGreaterThanOrEqualTo(2);
              seen.addAll(uids(pods));
              if (ready(pods) == 2 && !leaderKilled.getAndSet(true)) {
                cluster
                    .client()
                    .resource(cluster.pods(Role.CONTROLLER).get(0))
                    .withGracePeriod(0)
                    .delete();
              }
              return seen.size() >= 6 && ready(pods) == 3;
            });
    awaitConsumers("2 consumers may hold older data");
    assertThat(passwords(team)).containsExactly("two", "two", "two");
    assertThat(seen).as("no second round").containsAll(uids(pods(team, "app=web"))).hasSize(6);

    rotate("bad");
    awaitConsumers("an evicted Pod has no ready replacement");
    assertThat(passwords(team)).containsExactlyInAnyOrder("bad", "two", "two");
    assertThat(uids(pods(team, "app!=web"))).isEqualTo(others);
  }

  @Test
  void theManualsStepsAfterALeakEndWithNoPodOrRevisionThatHasTheValue() throws IOException {
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    List<String> teams = List.of("orders-staging", "orders-prod");
    try {
      Stream.concat(teams.stream(), Stream.of("databases"))
          .forEach(name -> cluster.kubectl("create", "namespace", name).orThrow());
      cluster.putSecret("databases", "orders", Map.of("password", "leaked-value"));
      cluster
          .kubectl(
              "apply",
              "-f",
              Project.root().resolve("examples/staged-database-password.yaml").toString())
          .orThrow();
      cluster.awaitReady("orders-db");
      awaitTheNextSecond();
      teams.forEach(
          team ->
              cluster.apply(
                  workload(
                      "Deployment", team, "annotations: {clustersecret.io/restart: 'true'}", "")));
      await()
          .atMost(PodCluster.POD_TIME)
          .until(() -> teams.stream().allMatch(team -> ready(pods(team, "")) == 1));
      Disk.write(dir.resolve("password"), "fresh");

      new Guide("operations.md", cluster, dir).run("A leaked credential", 0);

      teams.forEach(team -> assertThat(passwords(team)).containsExactly("fresh"));
      await()
          .until(
              () ->
                  !cluster
                      .client()
                      .raw("/api/v1/secrets")
                      .contains(ClusterAccess.base64("leaked-value")));
    } finally {
      cluster.kubectl(
          "delete",
          "namespace",
          "orders-staging",
          "orders-prod",
          "databases",
          "--ignore-not-found");
    }
  }

  private static String workload(String kind, String namespace, String metadata, String spec) {
    return "---\n{apiVersion: apps/v1, kind: %s, metadata: {namespace: %s, name: web, %s}, spec: {%s selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: %s}}}\n"
        .formatted(kind, namespace, metadata, spec, POD_SPEC);
  }

  private static void awaitTheNextSecond() {
    long second = Instant.now().getEpochSecond();
    await().until(() -> Instant.now().getEpochSecond() > second);
  }

  private void rotate(String password) {
    cluster.patchClusterSecret("orders-db", "{\"stringData\":{\"password\":\"" + password + "\"}}");
  }

  private void awaitConsumers(String message) {
    await()
        .atMost(PodCluster.POD_TIME)
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .clusterSecret("orders-db")
                            .at("/status/conditions/1/message")
                            .asText())
                    .contains(message));
  }

  private List<Pod> pods(String namespace, String selector) {
    return cluster
        .client()
        .pods()
        .inNamespace(namespace)
        .list(new ListOptionsBuilder().withLabelSelector(selector).build())
        .getItems();
  }

  private static long ready(List<Pod> pods) {
    return pods.stream()
        .filter(
            pod -> pod.getMetadata().getDeletionTimestamp() == null && Readiness.isPodReady(pod))
        .count();
  }

  private static List<String> uids(List<Pod> pods) {
    return pods.stream().map(pod -> pod.getMetadata().getUid()).toList();
  }

  /** What each Pod read as it started. */
  private List<String> passwords(String namespace) {
    return cluster.logs(namespace, "app=web");
  }
}
