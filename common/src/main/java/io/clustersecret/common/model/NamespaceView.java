package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.List;
import java.util.Map;

/**
 * What we keep of a namespace.
 *
 * @param exclusions the ClusterSecrets that it opts out of
 * @param hasFinalizer whether it has our finalizer
 */
public record NamespaceView(
    String name,
    String uid,
    ResourceVersion version,
    Map<String, String> labels,
    List<String> exclusions,
    Phase phase,
    boolean hasFinalizer) {

  /** How far a namespace's deletion has come. */
  public enum Phase {
    ACTIVE,
    TERMINATING,
    /** Kubernetes has finished with it, or was forced to: it will delete nothing more in it. */
    ABANDONED
  }

  public static NamespaceView of(JsonNode namespace) {
    JsonNode metadata = namespace.path("metadata");
    Phase phase = Phase.ACTIVE;
    if (metadata.hasNonNull("deletionTimestamp")) {
      // A metadata-only object has no status, and does not show spec.finalizers. It must count as
      // TERMINATING, because in an ABANDONED namespace we delete the copies.
      boolean emptying =
          !namespace.has("status")
              || Json.strings(namespace.at("/spec/finalizers")).contains("kubernetes");
      phase = emptying ? Phase.TERMINATING : Phase.ABANDONED;
    }
    return new NamespaceView(
        metadata.path("name").asText().intern(),
        metadata.path("uid").asText(),
        ResourceVersion.of(namespace),
        Json.stringMap(metadata.path("labels")),
        Text.commaSeparated(metadata.path("annotations").path(Marks.EXCLUDE).asText("")),
        phase,
        Json.strings(metadata.path("finalizers")).contains(Marks.FINALIZER));
  }

  public boolean isTerminating() {
    return phase != Phase.ACTIVE;
  }

  public boolean excludes(String clusterSecret) {
    return exclusions.contains("*") || exclusions.contains(clusterSecret);
  }
}
