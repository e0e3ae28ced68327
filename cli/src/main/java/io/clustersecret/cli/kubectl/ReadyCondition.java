package io.clustersecret.cli.kubectl;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.Objects;
import java.util.Optional;

/** Reads a ClusterSecret's Ready condition, and ignores one that is about an earlier generation. */
public final class ReadyCondition {
  private ReadyCondition() {}

  /** Empty until the controller has reported on the last edit. */
  public static Optional<Condition> current(JsonNode clusterSecret) {
    long generation = clusterSecret.at("/metadata/generation").asLong();
    return ClusterSecretStatus.of(clusterSecret)
        .readyCondition()
        .filter(ready -> Objects.equals(ready.getObservedGeneration(), generation));
  }
}
