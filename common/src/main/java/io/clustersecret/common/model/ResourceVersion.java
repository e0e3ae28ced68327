package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;

/** An object's resourceVersion. Those of one kind of object can be ordered as numbers. */
public record ResourceVersion(long number) {
  public static final ResourceVersion NONE = new ResourceVersion(0);

  public static ResourceVersion of(JsonNode object) {
    return ofMetadata(object.path("metadata"));
  }

  public static ResourceVersion ofMetadata(JsonNode metadata) {
    return new ResourceVersion(metadata.path("resourceVersion").asLong());
  }

  public boolean isAfter(ResourceVersion other) {
    return number > other.number;
  }

  public ResourceVersion orLater(ResourceVersion other) {
    return other.isAfter(this) ? other : this;
  }

  /** The start of a patch that applies to this version of its object, and to no other. */
  public ObjectNode newPatch() {
    ObjectNode patch = Json.object();
    patch.putObject("metadata").put("resourceVersion", toString());
    return patch;
  }

  @Override
  public String toString() {
    return Long.toString(number);
  }
}
