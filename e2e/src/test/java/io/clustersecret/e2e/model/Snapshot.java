package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What one world's part of the cluster holds, as of the last change that it was shown. */
record Snapshot(
    Map<Place, Stored> objects,
    Set<String> finalized,
    Map<String, JsonNode> clusterSecrets,
    Map<String, ServiceAccount> accounts) {

  Snapshot() {
    this(new HashMap<>(), new HashSet<>(), new HashMap<>(), new HashMap<>());
  }

  void apply(Recorder.Change change) {
    HasMetadata object = change.object();
    String name = object.getMetadata().getName();
    if (object instanceof Namespace) {
      finalized.remove(name);
      if (!change.deletion() && object.hasFinalizer("clustersecret.io/copies")) {
        finalized.add(name);
      }
    } else if (object instanceof ServiceAccount account) {
      put(accounts, account.getMetadata().getUid(), account, change);
    } else if (object instanceof GenericKubernetesResource) {
      put(clusterSecrets, name, Script.JSON.valueToTree(object), change);
    } else if (object instanceof Secret || object instanceof ConfigMap) {
      Stored stored = Stored.of(object);
      put(objects, stored.place(), stored, change);
    }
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
    return spec.source().map(objects::get).map(Stored::values);
  }

  JsonNode statusOf(Spec spec) {
    return clusterSecrets.get(spec.name()).path("status");
  }

  private static <K, V> void put(Map<K, V> all, K key, V value, Recorder.Change change) {
    all.compute(key, (unused, old) -> change.deletion() ? null : value);
  }
}
