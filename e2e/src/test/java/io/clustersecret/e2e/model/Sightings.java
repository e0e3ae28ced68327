package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What each place has held. Most questions are about the time since the world last settled. */
final class Sightings {
  /** What a place held from the change with this number on, and whether a user made that change. */
  record Version(long number, Optional<Stored> object, boolean byUser) {
    boolean holds(Predicate<Map<String, String>> data) {
      return object.filter(Stored::isCopy).map(Stored::values).filter(data).isPresent();
    }
  }

  private static final List<Version> NOTHING = List.of(new Version(0, Optional.empty(), false));

  private final Map<Place, List<Version>> versions = new HashMap<>();
  private long newest;
  private long settledAt;

  /** Null if nothing is there. */
  Stored latest(Place place) {
    return latestVersion(place).object().orElse(null);
  }

  Version latestVersion(Place place) {
    List<Version> all = all(place);
    return all.get(all.size() - 1);
  }

  void add(Place place, Version version) {
    versions.computeIfAbsent(place, key -> new ArrayList<>(NOTHING)).add(version);
    newest = version.number();
  }

  void forgetThePast() {
    settledAt = newest;
  }

  Set<Place> places() {
    return versions.keySet();
  }

  Optional<Stored> at(Place place, long number) {
    return all(place).stream()
        .filter(each -> each.number() == number)
        .findAny()
        .flatMap(Version::object);
  }

  /** Since the world last settled. An empty entry is a time when nothing was there. */
  Stream<Optional<Stored>> lately(Place place) {
    return from(place, each -> each.number() <= settledAt).map(Version::object);
  }

  /**
   * What the controller may have taken to be there at some time since the change with this number.
   * It knows its own last write, but may not have heard of a user's.
   */
  Stream<Version> knownSince(Place place, long number) {
    return from(place, each -> each.number() <= number && !each.byUser());
  }

  /** The first of {@link #knownSince} that is a copy with such data. */
  Optional<Version> arrival(Place place, Predicate<Map<String, String>> data, long number) {
    return knownSince(place, number).filter(each -> each.holds(data)).findFirst();
  }

  /** The ClusterSecrets that have had a copy there. */
  Set<String> ownersAt(Place place) {
    return lately(place)
        .flatMap(Optional::stream)
        .filter(Stored::isCopy)
        .map(Stored::owner)
        .collect(toSet());
  }

  /** Each state in which this ClusterSecret may have found its source. */
  Stream<Optional<Map<String, String>>> sourceOf(Spec spec) {
    return spec.source()
        .map(this::lately)
        .orElseGet(() -> Stream.of(Optional.empty()))
        .map(version -> version.map(Stored::values));
  }

  /** From the last version that passes the test. */
  private Stream<Version> from(Place place, Predicate<Version> test) {
    List<Version> all = all(place);
    int first = all.size() - 1;
    while (!test.test(all.get(first))) {
      first--;
    }
    return all.stream().skip(first);
  }

  private List<Version> all(Place place) {
    return versions.getOrDefault(place, NOTHING);
  }
}
