package io.clustersecret.e2e.model;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Shows that the leader has seen all that went before. A world can look settled while a watch still
 * holds a change and its undoing, and acting on those later would be no fault.
 */
final class Barrier {
  private static final String NAME = "barrier";

  private final ClusterAccess cluster;
  private final String namespace;
  private int passes;

  Barrier(ClusterAccess cluster) {
    this.cluster = cluster;
    namespace = cluster.createNamespace(NAME);
    Map<String, Object> fields =
        Map.of("matchNamespace", List.of(namespace), "stringData", Map.of("pass", "0"));
    ClusterSecrets.in(cluster.client()).resource(ClusterSecrets.of(NAME, fields)).create();
    Map<String, Object> asConfigMap = new HashMap<>(fields);
    asConfigMap.put("target", Map.of("kind", "ConfigMap", "name", NAME));
    ClusterSecrets.in(cluster.client())
        .resource(ClusterSecrets.of(NAME + "-configmap", asConfigMap))
        .create();
    cluster.awaitValues(namespace, NAME, Map.of("pass", "0"));
  }

  /** Sends a change through each watch that copies depend on, and waits for its effect. */
  void pass() {
    String pass = Integer.toString(++passes);
    cluster.patchClusterSecret(NAME, "{\"stringData\":{\"pass\":\"" + pass + "\"}}");
    cluster.awaitValues(namespace, NAME, Map.of("pass", pass));

    exclude("\"*\"");
    cluster.awaitNoSecret(namespace, NAME);
    exclude("null");
    cluster.awaitValues(namespace, NAME, Map.of("pass", pass));

    cluster.client().secrets().inNamespace(namespace).withName(NAME).delete();
    cluster.awaitValues(namespace, NAME, Map.of("pass", pass));

    ObjectStore configMaps = cluster.store(Kind.CONFIG_MAP);
    configMaps.awaitValues(namespace, NAME, Map.of("pass", "0"));
    configMaps.delete(namespace, NAME);
    configMaps.awaitValues(namespace, NAME, Map.of("pass", "0"));
  }

  private void exclude(String json) {
    cluster
        .client()
        .namespaces()
        .withName(namespace)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\":{\"annotations\":{\"clustersecret.io/exclude\":" + json + "}}}");
  }
}
