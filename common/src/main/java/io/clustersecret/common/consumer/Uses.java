package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the Secrets and ConfigMaps that a Pod spec reads. A pull secret does not count. */
public final class Uses {
  private Uses() {}

  public static Set<ObjectName> ofPod(JsonNode spec) {
    Set<ObjectName> used = ofVolumes(spec);
    containers(spec).forEach(container -> used.addAll(ofContainer(container)));
    return used;
  }

  static Stream<JsonNode> containers(JsonNode spec) {
    return Stream.concat(
        spec.path("initContainers").valueStream(), spec.path("containers").valueStream());
  }

  static Set<ObjectName> ofVolumes(JsonNode spec) {
    Set<ObjectName> used = new HashSet<>();
    for (JsonNode volume : spec.path("volumes")) {
      add(volume.at("/secret/secretName"), volume.at("/configMap/name"), used);
      volume
          .at("/projected/sources")
          .forEach(source -> add(source.at("/secret/name"), source.at("/configMap/name"), used));
    }
    return used;
  }

  /** The objects that a container reads through {@code env} and {@code envFrom}. */
  static Set<ObjectName> ofContainer(JsonNode container) {
    Set<ObjectName> used = new HashSet<>();
    container
        .path("env")
        .forEach(
            entry ->
                add(
                    entry.at("/valueFrom/secretKeyRef/name"),
                    entry.at("/valueFrom/configMapKeyRef/name"),
                    used));
    container
        .path("envFrom")
        .forEach(entry -> add(entry.at("/secretRef/name"), entry.at("/configMapRef/name"), used));
    return used;
  }

  private static void add(JsonNode secret, JsonNode configMap, Set<ObjectName> into) {
    if (secret.isTextual()) {
      into.add(Interner.intern(new ObjectName(Kind.SECRET, secret.asText())));
    }
    if (configMap.isTextual()) {
      into.add(Interner.intern(new ObjectName(Kind.CONFIG_MAP, configMap.asText())));
    }
  }
}
