package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Text;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The controller of a Pod or a workload, in the same namespace. A bare Pod is its own owner. */
public record Owner(String kind, String name) {
  /**
   * The kinds that name each of their ReplicaSets after themselves, by the label with the rest of
   * that name.
   */
  private static final Map<String, String> ABOVE_REPLICA_SETS =
      Map.of("pod-template-hash", "Deployment", "rollouts-pod-template-hash", "Rollout");

  /** Skips a ReplicaSet whose name shows its own owner, so that no ReplicaSet need be read. */
  static Owner ofPod(JsonNode metadata) {
    Owner direct = of(metadata);
    if (direct == null) {
      return new Owner("Pod", metadata.path("name").asText());
    }
    for (var above : ABOVE_REPLICA_SETS.entrySet()) {
      String suffix = "-" + metadata.path("labels").path(above.getKey()).asText();
      if (direct.kind.equals("ReplicaSet") && direct.name.endsWith(suffix)) {
        return new Owner(
            above.getValue(), direct.name.substring(0, direct.name.length() - suffix.length()));
      }
    }
    return direct;
  }

  /** Null if the object has no controller. */
  static @Nullable Owner of(JsonNode metadata) {
    for (JsonNode reference : metadata.path("ownerReferences")) {
      if (reference.path("controller").asBoolean()) {
        String name = Text.oneLine(reference.path("name").asText());
        return new Owner(
            Text.brief(reference.path("kind").asText()).intern(),
            name.substring(0, Math.min(253, name.length())));
      }
    }
    return null;
  }

  /** Such as {@code Deployment/web}. */
  @Override
  public String toString() {
    return kind + "/" + name;
  }
}
