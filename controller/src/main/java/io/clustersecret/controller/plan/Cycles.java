package io.clustersecret.controller.plan;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.KnownNamespace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds ClusterSecrets that feed or wait for one another in a circle. */
final class Cycles {
  private final Api api;
  private final Caches caches;

  Cycles(Api api, Caches caches) {
    this.api = api;
    this.caches = caches;
  }

  /**
   * The problem, if one of this ClusterSecret's sources, or its trust, comes from itself by way of
   * others.
   */
  Optional<Problem> find(CachedClusterSecret start, List<Source> sources) throws ApiFailure {
    Set<String> visited = new HashSet<>();
    for (Source source : sources) {
      String via = lastBefore(start.name(), writersOf(source.place(), start.name()), visited);
      if (via != null) {
        return Optional.of(
            new Problem(
                source.field(),
                source.place().inWords()
                    + " comes from this ClusterSecret's own copy, by way of the ClusterSecret "
                    + via
                    + "; break the cycle"));
      }
    }
    String trustedBy = start.spec().trustedBy();
    return Optional.ofNullable(
            trustedBy == null ? null : lastBefore(start.name(), List.of(trustedBy), visited))
        .map(
            via ->
                new Problem(
                    "safeguards.trustedBy",
                    "the ClusterSecret " + via + " in turn depends on this one; break the cycle"));
  }

  /**
   * The ClusterSecret, among these and those upstream of them, that depends on {@code start}
   * directly; null if none does.
   */
  private @Nullable String lastBefore(String start, List<String> first, Set<String> visited)
      throws ApiFailure {
    Deque<String> upstream = new ArrayDeque<>(first);
    while (!upstream.isEmpty()) {
      CachedClusterSecret next = caches.clusterSecrets().get(upstream.remove());
      if (next == null || !visited.add(next.name())) {
        continue;
      }
      List<String> further = new ArrayList<>(Stream.ofNullable(next.spec().trustedBy()).toList());
      for (Place source : next.sources()) {
        further.addAll(writersOf(source, next.name()));
      }
      if (further.contains(start)) {
        return next.name();
      }
      upstream.addAll(further);
    }
    return null;
  }

  /** The ClusterSecrets, other than its reader, that wrote the object or would create it. */
  private List<String> writersOf(Place place, String reader) throws ApiFailure {
    if (place.isRemote()) {
      return List.of();
    }
    KnownNamespace namespace = caches.namespaces().get(place.namespace());
    List<String> candidates = new ArrayList<>();
    for (String name : caches.interests().writersOf(place.objectName())) {
      CachedClusterSecret cached = caches.clusterSecrets().get(name);
      Outline writer = cached == null ? null : cached.outline();
      if (writer != null
          && namespace != null
          && !name.equals(reader)
          && writer.objection(namespace.view()) == null) {
        candidates.add(name);
      }
    }
    if (candidates.isEmpty()) {
      return candidates;
    }
    api.find(Request.get(Paths.of(place)).metadataOnly())
        .ifPresent(
            object ->
                candidates.removeIf(
                    name -> !name.equals(Marks.ownerOf(place.kind(), object.path("metadata")))));
    return candidates;
  }
}
