package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;

/** Where a Secret or a ConfigMap is, or would be. */
public record Place(Kind kind, String namespace, String name) {
  /** Of the object with this metadata. */
  public static Place of(Kind kind, JsonNode metadata) {
    return new Place(kind, metadata.path("namespace").asText(), metadata.path("name").asText());
  }

  public ObjectName objectName() {
    return new ObjectName(kind, name);
  }

  /** For messages: {@code the Secret db/app}. */
  public String inWords() {
    return "the " + kind + " " + namespace + "/" + name;
  }

  /** The stored form: {@code db/app} for a Secret, and {@code configmap:db/app}. */
  @Override
  public String toString() {
    return kind.placePrefix() + namespace + "/" + name;
  }
}
