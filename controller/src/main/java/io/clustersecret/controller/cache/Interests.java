package io.clustersecret.controller.cache;

import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which ClusterSecrets write objects of a kind and name, read an object, or hand out pull secrets.
 * One thread updates it, and any may read. Names come in order, so that messages do not vary.
 */
public final class Interests {
  private final Map<ObjectName, Set<String>> writers = new ConcurrentHashMap<>();
  private final Map<Place, Set<String>> readers = new ConcurrentHashMap<>();
  private final Map<ObjectName, Set<String>> readersByName = new ConcurrentHashMap<>();
  private final Map<String, Set<String>> leaves = new ConcurrentHashMap<>();
  private final Set<String> withPullSecrets = ConcurrentHashMap.newKeySet();

  public Set<String> writersOf(ObjectName name) {
    return writers.getOrDefault(name, Set.of());
  }

  public Set<String> readersOf(Place place) {
    return readers.getOrDefault(place, Set.of());
  }

  /** The ClusterSecrets that name this one in {@code trustedBy}. */
  public Set<String> trustedBy(String bundle) {
    return leaves.getOrDefault(bundle, Set.of());
  }

  public Set<Place> sources() {
    return readers.keySet();
  }

  /** The ClusterSecrets that have {@code serviceAccounts}. */
  public Set<String> withPullSecrets() {
    return withPullSecrets;
  }

  /**
   * The ClusterSecrets with a source that another one might write, or in a chain of {@code
   * trustedBy}.
   */
  public Set<String> chained() {
    Set<String> chained = new HashSet<>();
    readers.forEach(
        (place, names) -> {
          for (String reader : names) {
            if (!place.isRemote()
                && writersOf(place.objectName()).stream()
                    .anyMatch(writer -> !writer.equals(reader))) {
              chained.add(reader);
            }
          }
        });
    leaves.forEach(
        (bundle, names) ->
            names.stream()
                .filter(name -> leaves.containsKey(name) || chained.contains(bundle))
                .forEach(chained::add));
    return chained;
  }

  /** Whether some ClusterSecret writes or reads objects of this kind and name. */
  boolean isWatched(ObjectName name) {
    return writers.containsKey(name) || readersByName.containsKey(name);
  }

  /** Returns the names of objects that no ClusterSecret cares about any more. */
  Set<ObjectName> update(
      String name, @Nullable CachedClusterSecret before, @Nullable CachedClusterSecret after) {
    Set<ObjectName> dropped = new HashSet<>(targets(before));
    dropped.addAll(sourceNames(before));
    move(writers, name, targets(before), targets(after));
    move(leaves, name, bundleOf(before), bundleOf(after));
    move(readers, name, sources(before), sources(after));
    move(readersByName, name, sourceNames(before), sourceNames(after));
    Outline outline = after == null ? null : after.outline();
    if (outline == null || outline.serviceAccounts().isEmpty()) {
      withPullSecrets.remove(name);
    } else {
      withPullSecrets.add(name);
    }
    dropped.removeIf(this::isWatched);
    return dropped;
  }

  /**
   * Moves the name from one set of keys to another. It never leaves a key that is in both, so a
   * source stays protected throughout an edit.
   */
  private static <K> void move(Map<K, Set<String>> index, String name, Set<K> from, Set<K> to) {
    to.forEach(key -> index.computeIfAbsent(key, k -> new ConcurrentSkipListSet<>()).add(name));
    for (K key : from) {
      if (!to.contains(key)) {
        index.computeIfPresent(
            key, (k, names) -> names.remove(name) && names.isEmpty() ? null : names);
      }
    }
  }

  private static Set<ObjectName> targets(@Nullable CachedClusterSecret cached) {
    Outline outline = cached == null ? null : cached.outline();
    return outline == null ? Set.of() : Set.of(outline.target());
  }

  private static Set<String> bundleOf(@Nullable CachedClusterSecret cached) {
    String name = cached == null ? null : cached.spec().trustedBy();
    return name == null ? Set.of() : Set.of(name);
  }

  private static Set<Place> sources(@Nullable CachedClusterSecret cached) {
    return cached == null ? Set.of() : cached.sources();
  }

  private static Set<ObjectName> sourceNames(@Nullable CachedClusterSecret cached) {
    return sources(cached).stream()
        .filter(source -> !source.isRemote())
        .map(Place::objectName)
        .collect(Collectors.toSet());
  }
}
