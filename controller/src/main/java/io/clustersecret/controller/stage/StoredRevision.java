package io.clustersecret.controller.stage;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.rules.RolloutRules;
import io.clustersecret.common.stage.Progress;
import io.clustersecret.common.text.Json;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Secret in our own namespace that holds one revision's data. It is immutable, so its data can be
 * changed only by creating it again. Its UID then differs from the one in its description.
 *
 * @param description null if the annotation cannot be read
 */
record StoredRevision(
    Place place, String uid, ResourceVersion version, @Nullable Description description) {
  /**
   * What its annotation holds. Every release must go on reading it.
   *
   * @param uid the Secret's own, which a second write adds; null until then
   * @param shape the copies' kind, name and type
   * @param selection the manifest's selecting fields, as they last were while this was the newest
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Description(@Nullable String uid, String shape, JsonNode selection, Progress progress) {}

  static StoredRevision of(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    return new StoredRevision(
        Place.of(Kind.SECRET, metadata),
        metadata.path("uid").asText(),
        ResourceVersion.of(object),
        parse(metadata.path("annotations").path(Marks.PROGRESS).asText()));
  }

  /** Whether its description has its own UID, which shows that it is the Secret that we created. */
  boolean isSealed() {
    return description != null && uid.equals(description.uid());
  }

  /**
   * The namespaces that it was for. Empty if we do not understand the whole selection: an unknown
   * field may narrow it, so ignoring that field could give the data to more namespaces.
   */
  Optional<Selection> selection() {
    return Optional.ofNullable(description)
        .map(Description::selection)
        .filter(fields -> RolloutRules.selectionOf(fields).equals(fields))
        .flatMap(RolloutRules::parseSelection);
  }

  /** 0 if the annotation cannot be read. */
  long number() {
    return description == null ? 0 : description.progress().number();
  }

  private static @Nullable Description parse(String annotation) {
    try {
      JsonNode description = Json.MAPPER.readTree(annotation);
      boolean whole =
          description.path("shape").isTextual()
              && description.path("selection").isObject()
              && description.at("/progress/number").asLong() > 0
              && description.at("/progress/passed").isArray()
              && description.at("/progress/excused").isArray();
      return whole ? Json.MAPPER.treeToValue(description, Description.class) : null;
    } catch (JsonProcessingException e) {
      return null;
    }
  }
}
