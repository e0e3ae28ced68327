package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.OtherReplicators;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.PassedOn;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Picks the labels and annotations of an original that may go onto our copies. */
final class CopiedMetadata {
  /** Blocks no label prefix. {@link PassedOn} still leaves out other tools' tracking keys. */
  private static final Settings NO_BLOCKED_LABELS =
      new Settings(false, List.of(), true, true, true, Scope.CLUSTER);

  private static final List<String> REPLICATORS =
      List.of(
          OtherReplicators.REFLECTOR,
          OtherReplicators.REPLICATOR,
          OtherReplicators.KUBED,
          OtherReplicators.KYVERNO);

  private CopiedMetadata() {}

  static PassedOn of(JsonNode metadata) {
    PassedOn all = PassedOn.of(Json.object().set("metadata", metadata), NO_BLOCKED_LABELS);
    return new PassedOn(harmless(all.labels()), harmless(all.annotations()));
  }

  /**
   * Removes the keys that would make a replicator act on the copies, and the last-applied
   * annotations, which hold a manifest with its values.
   */
  private static Map<String, String> harmless(Map<String, String> entries) {
    Map<String, String> kept = new TreeMap<>(entries);
    kept.keySet()
        .removeIf(
            key -> key.contains("last-applied") || REPLICATORS.stream().anyMatch(key::startsWith));
    return kept;
  }
}
