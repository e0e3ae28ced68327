package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The marks that an object has of those by which reflector, kubernetes-replicator, kubed and
 * Kyverno know their copies. On a copy of ours, they would let such a tool overwrite or delete it.
 */
public record OtherReplicators(List<String> labels, List<String> annotations) {
  public static final OtherReplicators NONE = new OtherReplicators(List.of(), List.of());

  public static final String REFLECTOR = "reflector.v1.k8s.emberstack.com/";
  public static final String REPLICATOR = "replicator.v1.mittwald.de/";
  public static final String KUBED = "kubed.appscode.com/";
  public static final String KYVERNO = "generate.kyverno.io/";

  private static final String MANAGED_BY = "app.kubernetes.io/managed-by";

  private static final List<String> KUBED_LABELS =
      List.of(KUBED + "origin.cluster", KUBED + "origin.name", KUBED + "origin.namespace");

  private static final List<String> KYVERNO_LABELS =
      Stream.of(
              "policy-name",
              "policy-namespace",
              "rule-name",
              "source-group",
              "source-kind",
              "source-name",
              "source-namespace",
              "source-uid",
              "source-version",
              "trigger-apiversion",
              "trigger-group",
              "trigger-kind",
              "trigger-name",
              "trigger-namespace",
              "trigger-uid",
              "trigger-version")
          .map(name -> KYVERNO + name)
          .toList();

  private static final List<String> ANNOTATIONS =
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

  public static OtherReplicators of(JsonNode metadata) {
    JsonNode labels = metadata.path("labels");
    List<String> found = new ArrayList<>(present(KYVERNO_LABELS, labels));
    // These two count only on a clone. Kyverno also sets the first on what it clones from, which
    // may be a copy of ours.
    if (!found.isEmpty()) {
      found.addAll(present(List.of(KYVERNO + "clone-source"), labels));
      if (labels.path(MANAGED_BY).asText().equals("kyverno")) {
        found.add(MANAGED_BY);
      }
    }
    found.addAll(present(KUBED_LABELS, labels));
    List<String> annotations = present(ANNOTATIONS, metadata.path("annotations"));
    return found.isEmpty() && annotations.isEmpty()
        ? NONE
        : new OtherReplicators(List.copyOf(found), annotations);
  }

  private static List<String> present(List<String> keys, JsonNode entries) {
    return keys.stream().filter(entries::has).toList();
  }
}
