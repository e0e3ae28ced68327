package io.clustersecret.common.model;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The name and metadata of the copies. The labels and annotations are those that the ClusterSecret
 * passes on, overridden by those under {@code target}.
 *
 * @param keys those that the copies hold; null for all
 */
public record Target(
    Kind kind,
    String name,
    @Nullable Set<String> keys,
    Map<String, String> labels,
    Map<String, String> annotations,
    boolean immutable) {

  public ObjectName objectName() {
    return new ObjectName(kind, name);
  }

  public boolean holds(String key) {
    return keys == null || keys.contains(key);
  }

  /** Every label that we set on a copy. */
  public Map<String, String> markedLabels() {
    Map<String, String> all = new TreeMap<>(labels);
    all.put(Marks.LABEL, "true");
    return all;
  }

  /**
   * Every annotation that we set on this ClusterSecret's copies, except {@link Marks#PLACE} and
   * {@link Marks#CHANGED_AT}, which differ from copy to copy.
   */
  public Map<String, String> markedAnnotations(String clusterSecret) {
    Map<String, String> all = new TreeMap<>(annotations);
    all.put(Marks.CREATED_BY, Marks.CREATED_BY_VALUE);
    all.put(Marks.OWNER, clusterSecret);
    listKeys(labels, Marks.LABEL_KEYS, all);
    listKeys(annotations, Marks.ANNOTATION_KEYS, all);
    return all;
  }

  private static void listKeys(Map<String, String> entries, String mark, Map<String, String> into) {
    if (!entries.isEmpty()) {
      into.put(mark, String.join(",", new TreeSet<>(entries.keySet())));
    }
  }
}
