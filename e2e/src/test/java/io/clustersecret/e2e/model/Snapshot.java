package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the cluster holds.
 *
 * @param finalized the namespaces that have the controller's finalizer
 */
record Snapshot(
    Map<Place, Stored> objects,
    Set<String> finalized,
    Map<String, JsonNode> clusterSecrets,
    List<ServiceAccount> accounts,
    List<Pod> pods,
    List<Deployment> deployments) {

  static Snapshot of(KubernetesClient client) {
    String clusterSecrets = client.raw("/apis/clustersecret.io/v1/clustersecrets");
    return new Snapshot(
        Stream.concat(
                client.secrets().inAnyNamespace().list().getItems().stream(),
                client.configMaps().inAnyNamespace().list().getItems().stream())
            .map(Stored::of)
            .collect(toMap(Stored::place, object -> object)),
        client.namespaces().list().getItems().stream()
            .filter(namespace -> namespace.hasFinalizer("clustersecret.io/copies"))
            .map(namespace -> namespace.getMetadata().getName())
            .collect(toSet()),
        client
            .getKubernetesSerialization()
            .unmarshal(clusterSecrets, JsonNode.class)
            .path("items")
            .valueStream()
            .collect(toMap(item -> item.at("/metadata/name").asText(), item -> item)),
        client.serviceAccounts().inAnyNamespace().list().getItems(),
        client.pods().inAnyNamespace().list().getItems(),
        client.apps().deployments().inAnyNamespace().list().getItems());
  }

  List<Stored> copiesIn(String namespace) {
    return objects.values().stream()
        .filter(object -> object.place().namespace().equals(namespace) && object.isCopy())
        .toList();
  }

  boolean holdsCopy(Place place, String clusterSecret) {
    return objects.containsKey(place) && objects.get(place).owner().equals(clusterSecret);
  }

  Optional<Map<String, String>> sourceOf(Spec spec) {
    return spec.source().map(objects::get).map(source -> source.content().values());
  }
}
