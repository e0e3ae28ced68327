package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What each place has held since its world last settled. */
final class Sightings {
  /** In their order. An empty entry is a time when nothing was there. */
  private final Map<Place, List<Optional<Stored>>> versions = new HashMap<>();

  /** Null if nothing is there. */
  Stored latest(Place place) {
    List<Optional<Stored>> all = at(place);
    return all.get(all.size() - 1).orElse(null);
  }

  void add(Place place, Optional<Stored> version) {
    versions.computeIfAbsent(place, key -> new ArrayList<>(at(place))).add(version);
  }

  void forgetThePast() {
    versions.values().forEach(all -> all.subList(0, all.size() - 1).clear());
  }

  Set<Place> places() {
    return versions.keySet();
  }

  /** The ClusterSecrets that have had a copy there. */
  Set<String> ownersAt(Place place) {
    return at(place).stream()
        .flatMap(Optional::stream)
        .filter(Stored::isCopy)
        .map(Stored::owner)
        .collect(toSet());
  }

  /** Each state in which this ClusterSecret may have found its source. */
  Stream<Optional<Map<String, String>>> sourceOf(Spec spec) {
    return spec.source().map(this::at).orElse(List.of(Optional.empty())).stream()
        .map(version -> version.map(source -> source.content().values()));
  }

  private List<Optional<Stored>> at(Place place) {
    return versions.getOrDefault(place, List.of(Optional.empty()));
  }
}
