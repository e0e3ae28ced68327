package io.clustersecret.common.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the name and metadata of the copies. */
final class TargetRules {
  private static final int MAX_KEYS = 1000;
  private static final int MAX_ANNOTATION_BYTES = 250 * 1024;

  /**
   * Kubernetes' limit on an object's annotations. Our marks count against it too, and they list the
   * key of every label and annotation that we set.
   */
  private static final int MAX_MARKED_BYTES = 256 * 1024;

  private static final String LONGEST_NAMESPACE = "n".repeat(63);

  private TargetRules() {}

  static Kind kind(Field field) {
    String word = field.text().orElse(Kind.SECRET.toString());
    Optional<Kind> kind = Kind.named(word);
    if (kind.isEmpty()) {
      field.reject(Text.quote(word) + " is not a kind of copy; write Secret or ConfigMap");
    }
    return kind.orElse(Kind.SECRET);
  }

  static Target read(Field target, Kind kind, String clusterSecret, PassedOn passedOn) {
    target.isObjectOf("name", "labels", "annotations", "immutable", "kind", "keys");
    Field name = target.get("name");
    Map<String, String> annotations =
        overlay(passedOn.annotations(), target.get("annotations"), Field::entryValue);
    Target result =
        new Target(
            kind,
            name.isPresent() ? Syntax.NAME.read(name).orElse(clusterSecret) : clusterSecret,
            keys(target.get("keys")),
            overlay(passedOn.labels(), target.get("labels"), Syntax.LABEL_VALUE::read),
            annotations,
            target.get("immutable").flag());
    checkSize(target.get("annotations"), result, clusterSecret);
    return result;
  }

  private static @Nullable Set<String> keys(Field field) {
    if (field.isEmptyList()) {
      field.reject("is empty, so the copies would be too; name keys, or leave it out for all");
    }
    List<String> keys =
        field.items(MAX_KEYS).stream().flatMap(key -> Syntax.DATA_KEY.read(key).stream()).toList();
    return keys.isEmpty() ? null : Set.copyOf(keys);
  }

  private static void checkSize(Field annotations, Target target, String clusterSecret) {
    Map<String, String> marked = target.markedAnnotations(clusterSecret);
    marked.put(Marks.PLACE, target.objectName().in(LONGEST_NAMESPACE).toString());
    marked.put(Marks.CHANGED_AT, new ChangeTime(0).toString());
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
