package io.clustersecret.common.model;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Secret or a ConfigMap that a ClusterSecret takes data from.
 *
 * @param field where the manifest names it, for messages
 * @param keys the keys to take; null for all
 */
public record Source(
    String field, Place place, @Nullable List<String> keys, Map<String, String> rename, Need need) {

  /** What must exist for the data to be complete. */
  public enum Need {
    OBJECT_AND_KEYS,
    /** As the Python operator treats {@code valueFrom}: a key that is missing is skipped. */
    OBJECT,
    NOTHING
  }

  public static Set<Place> places(List<Source> sources) {
    Set<Place> inOrder = new LinkedHashSet<>();
    sources.forEach(source -> inOrder.add(source.place()));
    return inOrder.isEmpty() ? Set.of() : Collections.unmodifiableSet(inOrder);
  }

  /**
   * The keys that this source gives, after renaming. {@code present} are the keys that the object
   * has, and count only if the manifest lists none.
   */
  public List<String> givenKeys(Collection<String> present) {
    return Objects.<Collection<String>>requireNonNullElse(keys, present).stream()
        .map(key -> rename.getOrDefault(key, key))
        .toList();
  }

  /** What this source gives of the object's data, after renaming. */
  public SecretData take(SecretData data) {
    Map<String, byte[]> taken = new HashMap<>();
    data.forEach(
        (key, value) -> {
          if (keys == null || keys.contains(key)) {
            String renamed = rename.get(key);
            // A key that was given this name on purpose wins over one that happens to have it.
            if (renamed != null) {
              taken.put(renamed, value);
            } else {
              taken.putIfAbsent(key, value);
            }
          }
        });
    return new SecretData(taken);
  }

  /** The keys that the manifest names and the source lacks. */
  public List<String> missingKeys(SecretData data) {
    Collection<String> named = keys == null ? rename.keySet() : keys;
    return named.stream().filter(key -> data.get(key) == null).distinct().sorted().toList();
  }
}
