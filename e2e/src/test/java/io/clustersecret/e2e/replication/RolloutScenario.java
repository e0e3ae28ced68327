package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Scope;
import io.clustersecret.e2e.harness.Kubelet;
import io.clustersecret.e2e.sandbox.Command;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The words for tests with workloads, stages and restarts. */
abstract class RolloutScenario extends Scenario {
  static final String ENV_FROM =
      "containers: [{name: app, image: app, envFrom: [{secretRef: {name: COPY}}]}]";
  static final String RESTARTED = "clustersecret.io/restarted";

  static final String OPT_IN = "clustersecret.io/restart: 'true'";

  Kubelet kubelet;

  @BeforeEach
  void startKubelet() {
    kubelet = new Kubelet(cluster);
  }

  @AfterEach
  void stopKubelet() {
    kubelet.close();
  }

  /** COPY in the Pod spec stands for the copy's name. */
  String workload(
      String kind, String namespace, String name, String annotations, String spec, String podSpec) {
    return
"""
---
apiVersion: apps/v1
kind: %s
metadata: {namespace: %s, name: %s, annotations: {%s}}
spec: {%s selector: {matchLabels: {app: %3$s}}, template: {metadata: {labels: {app: %3$s}}, spec: {tolerations: [{operator: Exists}], %s}}}
"""
        .formatted(kind, namespace, name, annotations, spec, podSpec.replace("COPY", name()));
  }

  String deployment(String namespace, String name) {
    return workload("Deployment", namespace, name, "", "", ENV_FROM);
  }

  /** COPY in the Pod spec stands for the copy's name. */
  String pod(String namespace, String name, String metadata, String spec) {
    return "---\n{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s, %s}, spec: {%s}}\n"
        .formatted(namespace, name, metadata, spec.replace("COPY", name()));
  }

  List<Pod> pods(String namespace) {
    return cluster.client().pods().inNamespace(namespace).list().getItems();
  }

  /** Waits for the namespace's one Pod to be running, and to have been made by a restart. */
  Pod awaitRestartedPod(String namespace) {
    return await()
        .until(
            () -> pods(namespace),
            pods ->
                pods.size() == 1
                    && pods.get(0).getMetadata().getAnnotations().containsKey(RESTARTED)
                    && pods.get(0).getStatus().getPhase().equals("Running"))
        .get(0);
  }

  /**
   * Waits until the Pods run, and until a later change cannot fall into the second of their start.
   */
  void awaitRunning(String namespace, int count) {
    await()
        .until(
            () ->
                pods(namespace).stream()
                        .filter(pod -> pod.getStatus().getPhase().equals("Running"))
                        .count()
                    == count);
    long second = Instant.now().getEpochSecond();
    await().until(() -> Instant.now().getEpochSecond() > second);
  }

  /** The stored revisions, in the order of their names. */
  List<Secret> revisions() {
    return ownSecrets("clustersecret.io/revision-of");
  }

  List<Secret> ownSecrets(String mark) {
    return cluster.client().secrets().inAnyNamespace().withLabel(mark).list().getItems().stream()
        .filter(secret -> name().equals(secret.getMetadata().getAnnotations().get(mark)))
        .toList();
  }

  /** Applies the workloads, and waits until they are rolled out. */
  void deploy(String manifests) {
    await("the namespaces have their ServiceAccounts")
        .until(
            () ->
                cluster.client().namespaces().list().getItems().stream()
                    .map(namespace -> namespace.getMetadata().getName())
                    .filter(name -> name.startsWith(cluster.prefix()))
                    .allMatch(
                        name ->
                            cluster
                                    .client()
                                    .serviceAccounts()
                                    .inNamespace(name)
                                    .withName("default")
                                    .get()
                                != null));
    cluster.apply(manifests, "--server-side");
    awaitRolledOut();
  }

  void awaitRolledOut() {
    await()
        .untilAsserted(
            () -> assertThat(workloads()).filteredOn(workload -> !workload.rolledOut()).isEmpty());
  }

  List<Workload> workloads() {
    return WorkloadKind.RESTARTABLE.stream()
        .flatMap(
            kind -> items(Paths.all(kind, Scope.EVERYWHERE)).map(item -> Workload.of(kind, item)))
        .toList();
  }

  /** Each workload's generation, less one: how often its spec has been changed. */
  Map<String, Integer> restarts() {
    return WorkloadKind.RESTARTABLE.stream()
        .flatMap(kind -> items(Paths.all(kind, Scope.EVERYWHERE)))
        .collect(
            Collectors.toMap(
                item -> item.at("/metadata/name").asText(),
                item -> item.at("/metadata/generation").asInt() - 1));
  }

  /** This test's objects in that collection. */
  Stream<JsonNode> items(String path) {
    return cluster
        .client()
        .getKubernetesSerialization()
        .unmarshal(cluster.client().raw(path), JsonNode.class)
        .path("items")
        .valueStream()
        .filter(item -> item.at("/metadata/namespace").asText().startsWith(cluster.prefix()));
  }

  /** Returns the condition's message. */
  String awaitConsumers(String reason) {
    AtomicReference<String> message = new AtomicReference<>();
    await()
        .untilAsserted(
            () -> {
              JsonNode object = cluster.clusterSecret(name());
              JsonNode condition = object.at("/status/conditions/1");
              assertThat(
                      condition.path("reason").asText()
                          + " at "
                          + condition.path("observedGeneration"))
                  .as("%s", object.path("status"))
                  .isEqualTo(reason + " at " + object.at("/metadata/generation"));
              message.set(condition.path("message").asText());
            });
    return message.get();
  }

  /** A Pod that is made in the second of a change is stale. */
  void awaitTheNextSecond(String namespace) {
    Instant changed =
        Instant.parse(
            copy(namespace).getMetadata().getAnnotations().get("clustersecret.io/changed-at"));
    await().until(() -> Instant.now().getEpochSecond() > changed.getEpochSecond());
  }

  void awaitMessage(String reason, String part) {
    awaitStatus(
        status ->
            assertThat(
                    status.at("/conditions/0/reason").asText()
                        + ": "
                        + status.at("/conditions/0/message").asText())
                .startsWith(reason + ":")
                .contains(part));
  }

  Command.Result steer(String annotation, String value, String... flags) {
    return cluster.kubectl(
        Stream.concat(
                Stream.of(
                    "annotate",
                    "--overwrite",
                    "csec",
                    name(),
                    "clustersecret.io/" + annotation + "=" + value),
                Stream.of(flags))
            .toArray(String[]::new));
  }

  /**
   * Waits until the new leader has reported, and has then been quiet. Returns the writes since the
   * old one stopped.
   */
  long restartController() {
    awaitQuiet();
    long before = writes();
    cluster.controller().restart();
    await()
        .until(
            () ->
                !cluster
                    .controller()
                    .metrics()
                    .samples("clustersecret_ready", "clustersecret", name())
                    .isEmpty());
    awaitQuiet();
    return writes() - before;
  }
}
