package io.clustersecret.controller.rollout;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.CachedClusterSecret;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Reads the rollout that version 0.2.0 stored in an annotation of each revision. */
final class Format2 {
  /**
   * {@code sealed} is whether the annotation has the Secret's UID. Otherwise it never went out, or
   * was edited.
   */
  private record Described(RolloutRecord.Revision revision, boolean sealed, JsonNode progress) {}

  private Format2() {}

  /** {@code revisions} is the metadata of each. Empty if none is in that format. */
  static Optional<RolloutRecord> read(List<JsonNode> revisions) throws UnreadableRecord {
    NavigableMap<Long, Described> byNumber = new TreeMap<>();
    for (JsonNode metadata : revisions) {
      if (metadata.path("annotations").has(Marks.PROGRESS)) {
        Described described = parse(metadata);
        if (described.sealed()) {
          byNumber.put(described.revision().number(), described);
        }
      }
    }
    if (byNumber.isEmpty()) {
      return Optional.empty();
    }
    Described newest = byNumber.lastEntry().getValue();
    JsonNode progress = newest.progress();
    long previous = progress.path("previous").asLong();
    Described older = byNumber.get(previous);
    // The stage's wait begins again, because that version asked for less evidence.
    return Optional.of(
        new RolloutRecord(
            new RolloutRecord.Revisions(
                newest.revision(),
                older == null ? null : older.revision(),
                List.of(),
                older == null ? previous : 0),
            new RolloutRecord.Progress(
                Json.strings(progress.path("passed")),
                progress.path("finished").asBoolean(),
                progress.path("undone").textValue(),
                null,
                null),
            new RolloutRecord.Excused(Json.strings(progress.path("excused")), 0)));
  }

  private static Described parse(JsonNode metadata) throws UnreadableRecord {
    JsonNode description;
    try {
      description =
          Json.MAPPER.readTree(metadata.path("annotations").path(Marks.PROGRESS).asText());
    } catch (JsonProcessingException e) {
      description = MissingNode.getInstance();
    }
    JsonNode progress = description.path("progress");
    if (!description.path("shape").isTextual()
        || !description.path("selection").isObject()
        || progress.path("number").asLong() <= 0
        || !progress.path("passed").isArray()) {
      throw new UnreadableRecord(
          "the annotation " + Marks.PROGRESS, Place.of(Kind.SECRET, metadata));
    }
    String uid = metadata.path("uid").asText();
    return new Described(
        new RolloutRecord.Revision(
            progress.path("number").asLong(),
            metadata.path("name").asText(),
            uid,
            new CachedClusterSecret.RevisionSpec(
                description.path("shape").asText(), description.path("selection").toString()),
            ""),
        description.path("uid").asText().equals(uid),
        progress);
  }
}
