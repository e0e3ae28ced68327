package io.clustersecret.common.rules;

import io.clustersecret.common.text.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Guesses what someone meant by a field that does not exist. */
final class UnknownFields {
  /** Where the fields that are easily misindented belong. */
  private static final Map<String, String> HOMES =
      Map.ofEntries(
          Map.entry(
              "keys",
              "data.valueFrom.secretKeyRef, or in an item of sources, beside secretRef, or under target"),
          Map.entry("valueFrom", "data"),
          Map.entry("secretKeyRef", "data.valueFrom"),
          Map.entry("secretRef", "an item of sources"),
          Map.entry("configMapRef", "an item of sources"),
          Map.entry("template", "a key of computed"),
          Map.entry("dockerConfig", "a key of computed"),
          Map.entry("bundle", "a key of computed"),
          Map.entry("truststore", "a key of computed"),
          Map.entry("rename", "an item of sources"),
          Map.entry("optional", "an item of sources"),
          Map.entry("matchLabels", "namespaceSelector"),
          Map.entry("matchExpressions", "namespaceSelector"),
          Map.entry("immutable", "target"),
          Map.entry("revocationLimit", "safeguards"),
          Map.entry("requiredKeys", "safeguards"),
          Map.entry("allowEmpty", "safeguards"),
          Map.entry("validCertificate", "safeguards"),
          Map.entry("trustedBy", "safeguards"),
          Map.entry("restart", "rollout"),
          Map.entry("windows", "rollout"),
          Map.entry("maxRestarts", "rollout"),
          Map.entry("stages", "rollout"),
          Map.entry("undoOnFailure", "rollout"),
          Map.entry("wait", "an item of rollout.stages"),
          Map.entry("approval", "an item of rollout.stages"),
          Map.entry("labels", "metadata or target"),
          Map.entry("annotations", "metadata or target"));

  /** What other tools call our fields. */
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "namespaces", "matchNamespace",
          "includeNamespaces", "matchNamespace",
          "excludeNamespaces", "avoidNamespaces",
          "selector", "namespaceSelector");

  private UnknownFields() {}

  static String explain(String parent, String name, List<String> known) {
    if (parent.isEmpty() && name.equals("spec")) {
      return "a ClusterSecret has no spec; move its fields to the top level, beside metadata";
    }
    if (parent.isEmpty() && name.equals("binaryData")) {
      return "unknown field; put base64 values in data, and those that are not text reach a ConfigMap's binaryData";
    }
    Optional<String> near =
        Optional.ofNullable(SYNONYMS.get(name))
            .filter(known::contains)
            .or(() -> Spelling.nearest(name, known));
    if (near.isPresent()) {
      return "unknown field; did you mean \"" + near.get() + "\"?";
    }
    if (HOMES.containsKey(name)) {
      return "unknown field here; it belongs under " + HOMES.get(name);
    }
    if (ClusterSecretParser.FIELDS.contains(name)) {
      return "unknown field here; it belongs at the top level, beside metadata";
    }
    if (parent.equals("namespaceSelector")) {
      return "unknown field; a label to match belongs under namespaceSelector.matchLabels";
    }
    List<String> fields = parent.isEmpty() ? ClusterSecretParser.FIELDS : known;
    return "unknown field; the fields here are " + String.join(", ", fields);
  }
}
