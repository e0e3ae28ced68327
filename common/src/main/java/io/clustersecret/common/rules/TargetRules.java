package io.clustersecret.common.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Target;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads the name and metadata of the copies. */
final class TargetRules {
  private static final int MAX_ANNOTATION_BYTES = 250 * 1024;

  /** Kubernetes' own limit, which our marks count against too. They list every key that we set. */
  private static final int MAX_MARKED_BYTES = 256 * 1024;

  private static final String LONGEST_NAMESPACE = "n".repeat(63);

  private TargetRules() {}

  static Target read(Field target, String clusterSecret, PassedOn passedOn) {
    target.isObjectOf("name", "labels", "annotations", "immutable");
    Field name = target.get("name");
    Map<String, String> annotations =
        overlay(
            passedOn.annotations(),
            target.get("annotations"),
            entry -> entry.requiredText("has no value; give one, or write \"\" for an empty one"));
    Target result =
        new Target(
            name.isPresent() ? Syntax.NAME.read(name).orElse(clusterSecret) : clusterSecret,
            overlay(passedOn.labels(), target.get("labels"), Syntax.LABEL_VALUE::read),
            annotations,
            target.get("immutable").flag());
    checkSize(target.get("annotations"), result, clusterSecret);
    return result;
  }

  private static void checkSize(Field annotations, Target target, String clusterSecret) {
    Map<String, String> marked = target.markedAnnotations(clusterSecret);
    marked.put(Marks.PLACE, new Place(LONGEST_NAMESPACE, target.name()).toString());
    long size = sizeOf(target.annotations());
    if (size > MAX_ANNOTATION_BYTES) {
      annotations.reject(
          "the copies' annotations come to %s bytes, and the limit is %s"
              .formatted(size, MAX_ANNOTATION_BYTES));
    } else if (sizeOf(marked) > MAX_MARKED_BYTES) {
      annotations.reject(
          ("the copies' annotations come to %s bytes with our marks, which list the key of every"
                  + " label and annotation, and Kubernetes allows %s; use fewer or shorter ones")
              .formatted(sizeOf(marked), MAX_MARKED_BYTES));
    }
  }

  private static long sizeOf(Map<String, String> annotations) {
    return annotations.entrySet().stream()
        .mapToLong(entry -> (entry.getKey() + entry.getValue()).getBytes(UTF_8).length)
        .sum();
  }

  private static Map<String, String> overlay(
      Map<String, String> base, Field map, Function<Field, Optional<String>> reader) {
    Map<String, String> result = new HashMap<>(base);
    map.entries()
        .forEach(
            (key, entry) -> {
              if (Syntax.METADATA_KEY.checkKey(entry, key) && Marks.isReserved(key)) {
                entry.reject("clustersecret.io keys mark the copies, and cannot be set; remove it");
              }
              reader.apply(entry).ifPresent(value -> result.put(key, value));
            });
    return Map.copyOf(result);
  }
}
