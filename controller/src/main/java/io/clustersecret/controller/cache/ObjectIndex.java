package io.clustersecret.controller.cache;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.time.Moment;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A small entry for each copy, each source, and each object with a copy's kind and name. Only the
 * {@link ObjectFeed}s change it.
 */
public final class ObjectIndex {
  private static final int REMOVAL_BUCKETS = 1024;

  private static final class Slot {
    CachedObject object;
    int listedIn;

    Slot(CachedObject object) {
      this.object = object;
    }
  }

  private final Map<String, Map<ObjectName, Slot>> byNamespace = new HashMap<>();

  /** For each ClusterSecret, how many copies it has of each name. */
  private final Map<String, Map<ObjectName, Integer>> copyNames = new HashMap<>();

  private final Set<Place> adoptable = new HashSet<>();

  /**
   * When someone else last deleted an object, by the hash of its place. Places share buckets, so
   * deleted objects take no memory.
   */
  private final Moment[] removals = new Moment[REMOVAL_BUCKETS];

  ObjectIndex() {
    Arrays.fill(removals, Moment.NEVER);
  }

  public synchronized @Nullable CachedObject get(Place place) {
    Slot slot = slot(place);
    return slot == null ? null : slot.object;
  }

  /**
   * The names that this ClusterSecret's copies have; more than one only during a change of name or
   * kind.
   */
  public synchronized List<ObjectName> copyNames(String clusterSecret) {
    return List.copyOf(copyNames.getOrDefault(clusterSecret, Map.of()).keySet());
  }

  /** The ClusterSecrets that have a copy in the namespace, whether they still exist or not. */
  public synchronized List<String> ownersIn(String namespace) {
    return slotsIn(namespace).values().stream()
        .map(slot -> slot.object.marks().owner())
        .filter(Objects::nonNull)
        .toList();
  }

  /** The test runs under the index's lock. */
  public synchronized boolean anyIn(String namespace, BiPredicate<Place, CachedObject> test) {
    return slotsIn(namespace).entrySet().stream()
        .anyMatch(named -> test.test(named.getKey().in(namespace), named.getValue().object));
  }

  /** The namespaces in which the Python operator left a Secret of this name. */
  public synchronized List<String> adoptableNamed(ObjectName name) {
    return adoptable.stream()
        .filter(place -> place.objectName().equals(name))
        .map(Place::namespace)
        .toList();
  }

  /** The kinds of which there is a copy whose bytes we do not know. */
  public synchronized Set<Kind> unreadKinds() {
    Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    for (Map<ObjectName, Slot> named : byNamespace.values()) {
      named.forEach(
          (name, slot) -> {
            if (slot.object.marks().owner() != null && slot.object.content() == null) {
              kinds.add(name.kind());
            }
          });
    }
    return kinds;
  }

  /** When we learnt that someone else had deleted this object, or later if it shares a bucket. */
  public synchronized Moment removalSeenAt(Place place) {
    return removals[bucket(place)];
  }

  synchronized void put(Place place, CachedObject object) {
    Slot slot = slot(place);
    count(place, object, 1);
    if (slot == null) {
      byNamespace
          .computeIfAbsent(place.namespace().intern(), namespace -> new HashMap<>(2))
          .put(Interner.intern(place.objectName()), new Slot(object));
    } else {
      count(place, slot.object, -1);
      slot.object = object;
    }
    if (object.marks().adoptable()) {
      adoptable.add(place);
    } else {
      adoptable.remove(place);
    }
  }

  synchronized void remove(Place place, boolean byUs) {
    Slot slot = slot(place);
    if (slot != null) {
      count(place, slot.object, -1);
      adoptable.remove(place);
      byNamespace.computeIfPresent(
          place.namespace(),
          (namespace, named) ->
              named.remove(place.objectName()) != null && named.isEmpty() ? null : named);
    }
    if (!byUs) {
      removals[bucket(place)] = Moment.now();
    }
  }

  /** Drops the entries of this name that have neither our marks nor the Python operator's. */
  synchronized void forgetUnmarked(ObjectName name) {
    for (var namespaces = byNamespace.values().iterator(); namespaces.hasNext(); ) {
      Map<ObjectName, Slot> named = namespaces.next();
      named.computeIfPresent(name, (key, slot) -> slot.object.marks().isMarked() ? slot : null);
      if (named.isEmpty()) {
        namespaces.remove();
      }
    }
  }

  /** Notes that the object was in the list with this sequence number. */
  synchronized void listed(Place place, int list) {
    Slot slot = slot(place);
    if (slot != null) {
      slot.listedIn = list;
    }
  }

  synchronized boolean isMissingFrom(Place place, int list) {
    Slot slot = slot(place);
    return slot != null && slot.listedIn < list;
  }

  synchronized Set<Place> missingFrom(Kind kind, String part, int list) {
    Set<Place> missing = new HashSet<>();
    Map<String, Map<ObjectName, Slot>> listed =
        part.equals(Scope.EVERYWHERE) ? byNamespace : Map.of(part, slotsIn(part));
    listed.forEach(
        (namespace, named) ->
            named.forEach(
                (name, slot) -> {
                  if (name.kind() == kind && slot.listedIn < list) {
                    missing.add(name.in(namespace));
                  }
                }));
    return missing;
  }

  private void count(Place place, CachedObject object, int change) {
    String owner = object.marks().owner();
    if (owner != null) {
      Map<ObjectName, Integer> names = copyNames.computeIfAbsent(owner, key -> new HashMap<>(2));
      names.merge(place.objectName(), change, (a, b) -> a + b == 0 ? null : a + b);
      if (names.isEmpty()) {
        copyNames.remove(owner);
      }
    }
  }

  private @Nullable Slot slot(Place place) {
    return slotsIn(place.namespace()).get(place.objectName());
  }

  private Map<ObjectName, Slot> slotsIn(String namespace) {
    return byNamespace.getOrDefault(namespace, Map.of());
  }

  private static int bucket(Place place) {
    return Math.floorMod(place.hashCode(), REMOVAL_BUCKETS);
  }
}
