package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * Where a Secret or a ConfigMap is, or would be.
 *
 * @param cluster the name of a registered cluster, or null for the local one. Only a source can be
 *     in another cluster
 */
public record Place(Kind kind, String namespace, String name, @Nullable String cluster) {
  public Place(Kind kind, String namespace, String name) {
    this(kind, namespace, name, null);
  }

  /** The place of the local object with this metadata. */
  public static Place of(Kind kind, JsonNode metadata) {
    return new Place(kind, metadata.path("namespace").asText(), metadata.path("name").asText());
  }

  public boolean isRemote() {
    return cluster != null;
  }

  /** The same place, as its own cluster knows it. */
  public Place inItsCluster() {
    return new Place(kind, namespace, name);
  }

  public ObjectName objectName() {
    return new ObjectName(kind, name);
  }

  /** For messages: {@code the Secret db/app}. */
  public String inWords() {
    return "the "
        + kind
        + " "
        + namespace
        + "/"
        + name
        + (isRemote() ? " in the cluster " + cluster : "");
  }

  /**
   * The stored form: {@code db/app} for a Secret, {@code configmap:db/app}, and {@code
   * cluster:hub:db/app}.
   */
  @Override
  public String toString() {
    return (isRemote() ? "cluster:" + cluster + ":" : "")
        + kind.placePrefix()
        + namespace
        + "/"
        + name;
  }
}
