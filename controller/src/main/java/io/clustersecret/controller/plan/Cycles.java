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
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.KnownNamespace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds ClusterSecrets that feed one another in a circle. */
final class Cycles {
  private final Api api;
  private final Caches caches;

  Cycles(Api api, Caches caches) {
    this.api = api;
    this.caches = caches;
  }

  /** The problem, if one of this ClusterSecret's sources comes from itself by way of others. */
  Optional<Problem> find(String start, List<Source> sources) throws ApiFailure {
    Set<String> visited = new HashSet<>();
    for (Source source : sources) {
      Deque<String> upstream = new ArrayDeque<>(writersOf(source.place(), start));
      while (!upstream.isEmpty()) {
        Definition next = caches.clusterSecrets().get(upstream.remove());
        if (next == null || !visited.add(next.name())) {
          continue;
        }
        for (Place further : next.sources()) {
          List<String> writers = writersOf(further, next.name());
          if (writers.contains(start)) {
            return Optional.of(
                new Problem(
                    source.field(),
                    source.place().inWords()
                        + " comes from this ClusterSecret's own copy, by way of the ClusterSecret "
                        + next.name()
                        + "; break the cycle"));
          }
          upstream.addAll(writers);
        }
      }
    }
    return Optional.empty();
  }

  /** The ClusterSecrets, other than its reader, that wrote the object or would create it. */
  private List<String> writersOf(Place place, String reader) throws ApiFailure {
    if (place.isRemote()) {
      return List.of();
    }
    KnownNamespace namespace = caches.namespaces().get(place.namespace());
    List<String> candidates = new ArrayList<>();
    for (String name : caches.interests().writersOf(place.objectName())) {
      Definition definition = caches.clusterSecrets().get(name);
      Outline writer = definition == null ? null : definition.outline();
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
