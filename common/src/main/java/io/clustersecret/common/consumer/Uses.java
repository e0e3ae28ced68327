package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the Secrets and ConfigMaps that a Pod spec refers to. A pull secret does not count. */
final class Uses {
  /** Where a volume names a Secret that its driver reads once, to mount it. */
  private static final List<String> DRIVER_SECRETS =
      List.of(
          "/azureFile/secretName",
          "/csi/nodePublishSecretRef/name",
          "/cephfs/secretRef/name",
          "/cinder/secretRef/name",
          "/flexVolume/secretRef/name",
          "/iscsi/secretRef/name",
          "/rbd/secretRef/name",
          "/scaleIO/secretRef/name",
          "/storageos/secretRef/name");

  private Uses() {}

  static Set<ObjectName> ofPod(JsonNode spec) {
    Set<ObjectName> used = ofVolumes(spec);
    containers(spec).forEach(container -> used.addAll(ofContainer(container)));
    return used;
  }

  static Stream<JsonNode> containers(JsonNode spec) {
    return Stream.of("initContainers", "containers", "ephemeralContainers")
        .flatMap(list -> spec.path(list).valueStream());
  }

  static Set<ObjectName> ofVolumes(JsonNode spec) {
    Set<ObjectName> used = new HashSet<>();
    for (JsonNode volume : spec.path("volumes")) {
      used.addAll(asFiles(volume));
      used.addAll(ofDriver(volume));
    }
    return used;
  }

  /** The objects that a container reads through {@code env} and {@code envFrom}. */
  static Set<ObjectName> ofContainer(JsonNode container) {
    Set<ObjectName> used = new HashSet<>();
    for (JsonNode entry : container.path("env")) {
      add(Kind.SECRET, entry.at("/valueFrom/secretKeyRef/name"), used);
      add(Kind.CONFIG_MAP, entry.at("/valueFrom/configMapKeyRef/name"), used);
    }
    for (JsonNode entry : container.path("envFrom")) {
      add(Kind.SECRET, entry.at("/secretRef/name"), used);
      add(Kind.CONFIG_MAP, entry.at("/configMapRef/name"), used);
    }
    return used;
  }

  /** Whether the Pod uses the object only as files that the kubelet keeps up to date. */
  static boolean isOnlyInLiveFiles(JsonNode spec, ObjectName object) {
    Set<String> bySubPath =
        containers(spec)
            .flatMap(container -> container.path("volumeMounts").valueStream())
            .filter(
                mount ->
                    !(mount.path("subPath").asText() + mount.path("subPathExpr").asText())
                        .isEmpty())
            .map(mount -> mount.path("name").asText())
            .collect(Collectors.toSet());
    return containers(spec).noneMatch(container -> ofContainer(container).contains(object))
        && spec.path("volumes")
            .valueStream()
            .noneMatch(
                volume ->
                    ofDriver(volume).contains(object)
                        || (bySubPath.contains(volume.path("name").asText())
                            && asFiles(volume).contains(object)));
  }

  private static Set<ObjectName> asFiles(JsonNode volume) {
    Set<ObjectName> used = new HashSet<>();
    add(Kind.SECRET, volume.at("/secret/secretName"), used);
    add(Kind.CONFIG_MAP, volume.at("/configMap/name"), used);
    for (JsonNode source : volume.at("/projected/sources")) {
      add(Kind.SECRET, source.at("/secret/name"), used);
      add(Kind.CONFIG_MAP, source.at("/configMap/name"), used);
    }
    return used;
  }

  private static Set<ObjectName> ofDriver(JsonNode volume) {
    Set<ObjectName> used = new HashSet<>();
    DRIVER_SECRETS.forEach(pointer -> add(Kind.SECRET, volume.at(pointer), used));
    return used;
  }

  private static void add(Kind kind, JsonNode name, Set<ObjectName> into) {
    if (name.isTextual()) {
      into.add(Interner.intern(new ObjectName(kind, name.asText())));
    }
  }
}
