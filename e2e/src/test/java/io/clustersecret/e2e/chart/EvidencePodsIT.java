package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What only a real kubelet shows: a crash loop, a stuck StatefulSet, and the old data of a replaced
 * immutable copy. The three run side by side, each with a ClusterSecret of its own.
 */
@Tag("pods")
class EvidencePodsIT {
  private static final String IMAGE = System.getProperty("e2e.busybox", "local/busybox:1");
  private static final String STAGES =
      "stages: [{name: staging, matchNamespace: ['${test}-team-staging']}]";
  private static final List<String> NAMES = List.of("crashing", "stuck", "frozen");

  @RegisterExtension final PodCluster cluster = new PodCluster();

  private String staging;

  @Test
  void noneOfThemGetsAYes() {
    staging = cluster.createNamespace("team-staging");
    String prod = cluster.createNamespace("team-prod");
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    cluster.apply(clusterSecret("crashing", "rollout: {restart: OptIn, " + STAGES + "}"));
    cluster.apply(
        clusterSecret(
            "stuck",
            "rollout: {restart: OptIn, timeout: 30s, undoOnFailure: true, " + STAGES + "}"));
    storeUnchecked("frozen", "target: {immutable: true}\nrollout: {restart: OptIn}");
    NAMES.forEach(cluster::awaitReady);
    long second = Instant.now().getEpochSecond();
    await().until(() -> Instant.now().getEpochSecond() > second);
    cluster.apply(
        workload("Deployment", "crashing")
            + workload("StatefulSet", "stuck")
            + workload("Deployment", "frozen"));
    for (String workload :
        List.of("deployment/crashing", "statefulset/stuck", "deployment/frozen")) {
      cluster.kubectl("-n", staging, "rollout", "status", workload, "--timeout=2m").orThrow();
    }

    rotate("crashing", "crashes");
    rotate("stuck", "unready");
    rotate("frozen", "good-2");

    awaitCondition("frozen", 1, "Stale", "may still serve the data of an immutable copy");
    assertThat(passwordOf("frozen")).as("what the restarted Pod read").isEqualTo("good-1");
    assertThat(cluster.values(staging, "frozen")).containsEntry("PASSWORD", "good-2");

    awaitCondition("crashing", 0, "Halted", "CrashLoopBackOff, for the third time");

    awaitCondition("stuck", 0, "Undone", "StatefulSet " + staging + "/stuck");
    awaitCondition("stuck", 1, "Current", "");
    cluster
        .kubectl("-n", staging, "rollout", "status", "statefulset/stuck", "--timeout=2m")
        .orThrow();
    assertThat(passwordOf("stuck")).isEqualTo("good-1");

    assertThat(List.of("crashing", "stuck"))
        .allMatch(name -> cluster.values(prod, name).get("PASSWORD").equals("good-1"));
  }

  private static String clusterSecret(String name, String fields) {
    return """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata: {name: %s}
        matchNamespace: ["${test}-team"]
        stringData: {PASSWORD: good-1}
        %s
        """
        .formatted(name, fields);
  }

  /** As version 0.2.0 would have accepted it. */
  private void storeUnchecked(String name, String fields) {
    String patch =
        "{\"webhooks\": [{\"name\": \"spec.clustersecret.io\", \"matchConditions\": [{\"name\": \"stored\", \"expression\": \"request.name != '%s'\"}]}]}";
    String configuration =
        cluster
            .kubectl(
                "get",
                "validatingwebhookconfigurations",
                "-o=name",
                "-l",
                "app.kubernetes.io/instance=" + cluster.release())
            .orThrow()
            .out()
            .strip();
    cluster.kubectl("patch", configuration, "-p", patch.formatted(name)).orThrow();
    await().until(() -> cluster.tryApply(clusterSecret(name, fields)).exitCode() == 0);
  }

  /** On the password "crashes", it is ready for ten seconds and then fails. */
  private String workload(String kind, String name) {
    return """
        ---
        apiVersion: apps/v1
        kind: %s
        metadata: {namespace: %s, name: %s, annotations: {clustersecret.io/restart: "true"}}
        spec:
          selector: {matchLabels: {app: %3$s}}
          template:
            metadata: {labels: {app: %3$s}}
            spec:
              terminationGracePeriodSeconds: 1
              containers:
                - name: app
                  image: %s
                  imagePullPolicy: IfNotPresent
                  command:
                    - /bin/busybox
                    - sh
                    - -c
                    - 'echo "$PASSWORD"; /bin/busybox sleep 10; [ "$PASSWORD" != crashes ] && exec /bin/busybox sleep 3600'
                  envFrom: [{secretRef: {name: %3$s}}]
                  readinessProbe: {periodSeconds: 1, timeoutSeconds: 10, exec: {command: [/bin/busybox, sh, -c, '[ "$PASSWORD" != unready ]']}}
        """
        .formatted(kind, staging, name, IMAGE);
  }

  private void rotate(String name, String password) {
    cluster.patchClusterSecret(name, "{\"stringData\":{\"PASSWORD\":\"" + password + "\"}}");
  }

  private void awaitCondition(String name, int position, String reason, String message) {
    await()
        .atMost(PodCluster.POD_TIME)
        .untilAsserted(
            () -> {
              JsonNode condition = cluster.clusterSecret(name).at("/status/conditions/" + position);
              assertThat(
                      condition.path("reason").asText() + ": " + condition.path("message").asText())
                  .startsWith(reason + ":")
                  .contains(message);
            });
  }

  /** What the workload's Pod read as it started, once its old one is gone. */
  private String passwordOf(String name) {
    await()
        .until(
            () ->
                cluster
                        .client()
                        .pods()
                        .inNamespace(staging)
                        .withLabel("app", name)
                        .list()
                        .getItems()
                        .size()
                    == 1);
    return String.join(" and ", cluster.logs(staging, "app=" + name));
  }
}
