package io.clustersecret.common.copy;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The labels and annotations that we set on a Secret. It holds only their keys and a digest, and
 * its size is bounded, because anyone who can write a Secret can make our marks list any number of
 * keys.
 *
 * @param keys null if they are too many to keep; they are then read when they are needed
 */
public record OurMetadata(@Nullable Keys keys, String digest) {
  private static final int MOST_CHARACTERS = 1024;

  private static final List<String> MARKS =
      List.of(
          Marks.CREATED_BY,
          Marks.OWNER,
          Marks.LABEL_KEYS,
          Marks.ANNOTATION_KEYS,
          // The Python operator's annotations count as ours, so that adopting its copy removes
          // them.
          "clustersecret.io/last-sync",
          "clustersecret.io/version");

  /** The keys of our marks, and those that the marks list. */
  public record Keys(Set<String> labels, Set<String> annotations) {
    public static Keys of(JsonNode metadata) {
      return new Keys(
          Set.copyOf(labelsOf(metadata).keySet()), Set.copyOf(annotationsOf(metadata).keySet()));
    }
  }

  static OurMetadata of(JsonNode metadata) {
    return of(labelsOf(metadata), annotationsOf(metadata));
  }

  public static OurMetadata of(Map<String, String> labels, Map<String, String> annotations) {
    int characters =
        Stream.concat(labels.keySet().stream(), annotations.keySet().stream())
            .mapToInt(String::length)
            .sum();
    Keys keys =
        characters > MOST_CHARACTERS
            ? null
            : new Keys(Set.copyOf(labels.keySet()), Set.copyOf(annotations.keySet()));
    return new OurMetadata(keys, Digest.ofMetadata(labels, annotations));
  }

  private static Map<String, String> labelsOf(JsonNode metadata) {
    return pick(
        metadata.path("labels"),
        List.of(Marks.LABEL),
        metadata.path("annotations").path(Marks.LABEL_KEYS));
  }

  private static Map<String, String> annotationsOf(JsonNode metadata) {
    JsonNode annotations = metadata.path("annotations");
    return pick(annotations, MARKS, annotations.path(Marks.ANNOTATION_KEYS));
  }

  private static Map<String, String> pick(JsonNode entries, List<String> marks, JsonNode listed) {
    List<String> keys = new ArrayList<>(marks);
    if (listed.isTextual()) {
      keys.addAll(Text.commaSeparated(listed.asText()));
    }
    Map<String, String> picked = new HashMap<>();
    for (String key : keys) {
      if (entries.has(key)) {
        picked.put(key, entries.path(key).asText());
      }
    }
    return picked;
  }
}
