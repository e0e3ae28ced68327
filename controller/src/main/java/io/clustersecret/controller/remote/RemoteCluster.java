package io.clustersecret.controller.remote;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The client and the watches for one version of a cluster's registration. The lock of {@link
 * Remotes} guards its collections.
 *
 * @param version null if there is no registration
 * @param api null if it cannot be used, and then {@code problem} says why
 * @param bytes the size of the registration; 0 if it is missing or refused
 */
record RemoteCluster(
    @Nullable ResourceVersion version,
    @Nullable Api api,
    String problem,
    int bytes,
    Map<Place, RemoteSource> sources,
    Set<Place> pastTheLimit) {
  RemoteCluster(@Nullable ResourceVersion version, @Nullable Api api, String problem, int bytes) {
    this(version, api, problem, bytes, new HashMap<>(), new HashSet<>());
  }

  /** Whether its registration is good, but the others that are in use leave no room for it. */
  boolean awaitsRoom() {
    return api == null && bytes > 0;
  }

  boolean isUp() {
    return api != null
        && pastTheLimit.isEmpty()
        && sources.values().stream().noneMatch(RemoteSource::isFailing);
  }

  void closeSources(Predicate<Place> which) {
    pastTheLimit.removeIf(which);
    for (Place place : sources.keySet().stream().filter(which).toList()) {
      requireNonNull(sources.remove(place)).close();
    }
  }
}
