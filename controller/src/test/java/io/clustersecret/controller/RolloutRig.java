package io.clustersecret.controller;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.Steering;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * A term with the ClusterSecret "db", whose test plays the workload controllers and the kubelet.
 */
abstract class RolloutRig extends TermRig {
  static final String SPEC =
      "spec: {containers: [{name: 'app', envFrom: [{secretRef: {name: 'db'}}]}]}";
  private static final String HOME = "/api/v1/namespaces/home/secrets/";

  private final Store pods = caches.pods().part(Scope.EVERYWHERE);
  private final Map<String, JsonNode> watched = new HashMap<>();

  /** Plays the watch of our own namespace's Secrets. */
  @Override
  void afterEachRound() {
    Store store = caches.revisions().and(caches.records());
    for (String path : List.copyOf(watched.keySet())) {
      if (!api.objects.containsKey(path)) {
        store.remove(watched.remove(path));
      }
    }
    api.objects.forEach(
        (path, object) -> {
          if (path.startsWith(HOME) && !object.equals(watched.get(path))) {
            watched.put(path, object.deepCopy());
            store.put(object.deepCopy());
          }
        });
  }

  /** A standby has seen what the leader wrote. */
  @Override
  void changeLeader() {
    afterEachRound();
    Map.copyOf(api.objects)
        .forEach(
            (path, object) -> {
              if (path.startsWith(Paths.CLUSTER_SECRETS)) {
                caches.clusterSecrets().put(object.deepCopy());
              }
            });
    super.changeLeader();
  }

  void rotate(String token, String fields) {
    apply("db", "stringData: {token: '" + token + "'}, " + fields);
    runFor(Duration.ofSeconds(4));
  }

  void steer(String annotation, String value) {
    steer("db", annotation, value);
  }

  void steer(String name, String annotation, String value) {
    ObjectNode object = api.objects.get(Paths.clusterSecret(name));
    ObjectNode before = object.deepCopy();
    object.withObject("/metadata/annotations").put("clustersecret.io/" + annotation, value);
    object
        .withObject("/metadata/annotations")
        .put(Marks.STEERED_BY, Steering.of(object).recordOfUpdate(before, "alice"));
    caches.clusterSecrets().put(api.store(Paths.clusterSecret(name), object).deepCopy());
    runFor(Duration.ofSeconds(3));
  }

  /** Such as "Stale: 1 consumer may hold older data". */
  void failReadsOfTheRecordOf(String name) {
    api.always(
        "GET "
            + HOME
            + "clustersecret-record-"
            + api.objects.get(Paths.clusterSecret(name)).at("/metadata/uid").asText(),
        ApiFailure.Reason.ServerError);
  }

  String consumers() {
    JsonNode condition = status("db").at("/conditions/1");
    return condition.path("reason").asText() + ": " + condition.path("message").asText();
  }

  List<String> revisions() {
    return api.objects.keySet().stream()
        .filter(path -> path.startsWith(HOME + "clustersecret-revision-"))
        .toList();
  }

  /** Makes a Deployment with one ready Pod. {@code key} is "namespace/name". */
  void deploy(String key) {
    String[] parts = key.split("/", 2);
    api.store(
        deployment(key),
        Manifests.json(
            "metadata: {namespace: '%s', name: '%s', uid: '%1$s-%2$s'}, spec: {template: {%s}}"
                .formatted(parts[0], parts[1], SPEC)));
    finish(key, true);
    runFor(Duration.ofMillis(50));
  }

  /** Replaces the Deployment's Pod, or leaves the old one and an unfinished rollout. */
  void finish(String key, boolean ready) {
    if (ready) {
      startPod(key, key);
    }
    editDeployment(
        key,
        deployment ->
            deployment
                .putObject("status")
                .put("replicas", ready ? 1 : 2)
                .put("updatedReplicas", 1)
                .put("availableReplicas", 1));
  }

  void editDeployment(String key, Consumer<ObjectNode> edit) {
    ObjectNode deployment = api.objects.get(deployment(key));
    edit.accept(deployment);
    caches
        .workloads()
        .of(WorkloadKind.Deployment)
        .put(api.store(deployment(key), deployment).deepCopy());
  }

  /** Starts a ready Pod, which is bare if {@code deploymentKey} is null. */
  void startPod(String key, String deploymentKey) {
    pods.put(podUnseen(key, deploymentKey));
  }

  ObjectNode podUnseen(String key, String deploymentKey) {
    String[] parts = key.split("/", 2);
    Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
    ObjectNode pod =
        Manifests.json(
            "metadata: {namespace: '%s', name: '%s', uid: '%s', creationTimestamp: '%s'}, %s, %s"
                .formatted(
                    parts[0], parts[1], UUID.randomUUID(), now, SPEC, PodStatus.ready(now, 0)));
    if (deploymentKey != null) {
      ObjectNode metadata = pod.withObject("/metadata");
      metadata.putObject("labels").put("pod-template-hash", "h");
      metadata.set(
          "annotations",
          api.objects
              .get(deployment(deploymentKey))
              .at("/spec/template/metadata/annotations")
              .deepCopy());
      metadata
          .putArray("ownerReferences")
          .addObject()
          .put("kind", "ReplicaSet")
          .put("name", deploymentKey.split("/", 2)[1] + "-h")
          .put("controller", true);
    }
    return api.store(pod(key), pod).deepCopy();
  }

  /** Replaces top-level fields of the Pod, such as its status. */
  void setPod(String key, String fields) {
    editPod(key, pod -> pod.setAll(Manifests.json(fields)));
  }

  void editPod(String key, Consumer<ObjectNode> edit) {
    ObjectNode pod = api.objects.get(pod(key));
    edit.accept(pod);
    pods.put(api.store(pod(key), pod).deepCopy());
  }

  void deletePod(String key) {
    pods.remove(api.store(pod(key), api.objects.get(pod(key))));
    api.objects.remove(pod(key));
  }

  /** Since the last call, as "namespace/name". */
  List<String> restarted() {
    return sent("PATCH /apis/apps").stream()
        .map(request -> request.replaceFirst(".*/namespaces/(.*)/deployments", "$1"))
        .toList();
  }

  static String deployment(String key) {
    return "/apis/apps/v1/namespaces/" + key.replace("/", "/deployments/");
  }

  private static String pod(String key) {
    return "/api/v1/namespaces/" + key.replace("/", "/pods/");
  }
}
