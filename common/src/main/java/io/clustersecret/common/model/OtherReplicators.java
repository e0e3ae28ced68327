package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * The marks by which reflector, kubernetes-replicator and kubed know their copies. On a copy of
 * ours, they would let such a tool overwrite or delete it.
 */
public final class OtherReplicators {
  public static final String REFLECTOR = "reflector.v1.k8s.emberstack.com/";
  public static final String REPLICATOR = "replicator.v1.mittwald.de/";
  public static final String KUBED = "kubed.appscode.com/";

  public static final List<String> LABELS =
      List.of(KUBED + "origin.cluster", KUBED + "origin.name", KUBED + "origin.namespace");

  public static final List<String> ANNOTATIONS =
      List.of(
          KUBED + "origin",
          REFLECTOR + "auto-reflects",
          REFLECTOR + "reflected-at",
          REFLECTOR + "reflected-version",
          REFLECTOR + "reflects",
          REPLICATOR + "replicate-from",
          REPLICATOR + "replicated-at",
          REPLICATOR + "replicated-from-version",
          REPLICATOR + "replicated-keys");

  private OtherReplicators() {}

  /** Whether the object with this metadata has any of these marks. */
  public static boolean haveMarked(JsonNode metadata) {
    return ANNOTATIONS.stream().anyMatch(metadata.path("annotations")::has)
        || LABELS.stream().anyMatch(metadata.path("labels")::has);
  }
}
