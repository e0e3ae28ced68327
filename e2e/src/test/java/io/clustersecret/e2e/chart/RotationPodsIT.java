package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A staged rotation with real Pods. It needs an image with {@code /bin/busybox}, named in {@code
 * -De2e.busybox}.
 */
@Tag("pods")
class RotationPodsIT {
  private static final String IMAGE = System.getProperty("e2e.busybox", "local/busybox:1");

  @RegisterExtension final PodCluster cluster = new PodCluster();

  @Test
  void aGoodPasswordProvesItselfInStagingAndABadOneIsUndoneThere() {
    String staging = cluster.createNamespace("team-staging");
    String prod = cluster.createNamespace("team-prod");
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    cluster.apply(
"""
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata: {name: db}
matchNamespace: ["${test}-team"]
stringData: {PASSWORD: good-1}
rollout:
  restart: OptIn
  timeout: 40s
  stages: [{name: staging, matchNamespace: ["${test}-team-staging"], wait: 5s}]
  undoOnFailure: true
""");
    cluster.awaitReady("db");
    for (String namespace : List.of(staging, prod)) {
      Instant changed = changedAt(namespace);
      await().until(() -> Instant.now().getEpochSecond() > changed.getEpochSecond());
      cluster.apply(deployment(namespace));
      cluster
          .kubectl("-n", namespace, "rollout", "status", "deployment/web", "--timeout=2m")
          .orThrow();
    }

    rotate("good-2");
    awaitCurrent();
    assertThat(List.of(passwordIn(staging), passwordIn(prod))).containsOnly("good-2");
    Instant provenAt =
        Instant.parse(
            pods(staging).stream()
                .filter(pod -> !pod.isMarkedForDeletion())
                .findAny()
                .orElseThrow()
                .getStatus()
                .getConditions()
                .stream()
                .filter(condition -> condition.getType().equals("Ready"))
                .findAny()
                .orElseThrow()
                .getLastTransitionTime());
    assertThat(changedAt(prod)).isAfterOrEqualTo(provenAt);

    String untouched = cluster.secret(prod, "db").getMetadata().getResourceVersion();
    rotate("bad");
    cluster.awaitValues(staging, "db", Map.of("PASSWORD", "bad"));
    await()
        .atMost(PodCluster.POD_TIME)
        .untilAsserted(
            () ->
                assertThat(cluster.clusterSecret("db").at("/status/conditions/0/message").asText())
                    .contains(
                        "was undone after a failure in the stage staging: Deployment "
                            + staging
                            + "/web"));
    cluster.awaitValues(staging, "db", Map.of("PASSWORD", "good-2"));
    await().atMost(PodCluster.POD_TIME).until(() -> pods(staging).size() == 1);
    assertThat(passwordIn(staging)).isEqualTo("good-2");
    assertThat(cluster.secret(prod, "db").getMetadata().getResourceVersion()).isEqualTo(untouched);
  }

  private static String deployment(String namespace) {
    return
"""
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: %s, name: web, annotations: {clustersecret.io/restart: "true"}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: %s
          imagePullPolicy: IfNotPresent
          command: [/bin/busybox, sh, -c, 'echo "$PASSWORD"; exec /bin/busybox sleep 3600']
          envFrom: [{secretRef: {name: db}}]
          readinessProbe: {periodSeconds: 1, timeoutSeconds: 10, exec: {command: [/bin/busybox, sh, -c, '[ "$PASSWORD" != bad ]']}}
"""
        .formatted(namespace, IMAGE);
  }

  private void rotate(String password) {
    cluster.patchClusterSecret("db", "{\"stringData\":{\"PASSWORD\":\"" + password + "\"}}");
  }

  private void awaitCurrent() {
    cluster
        .kubectl("wait", "csec/db", "--for=condition=ConsumersCurrent", "--timeout=3m")
        .orThrow();
  }

  private Instant changedAt(String namespace) {
    return Instant.parse(
        cluster
            .secret(namespace, "db")
            .getMetadata()
            .getAnnotations()
            .get("clustersecret.io/changed-at"));
  }

  private List<Pod> pods(String namespace) {
    return cluster.client().pods().inNamespace(namespace).list().getItems();
  }

  /** What the one Pod there read as it started. */
  private String passwordIn(String namespace) {
    return String.join(" and ", cluster.logs(namespace, "app=web"));
  }
}
