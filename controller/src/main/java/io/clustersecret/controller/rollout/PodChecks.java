package io.clustersecret.controller.rollout;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.SizedCache;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes sure, before a yes, that the watch of Pods does not lag. It lists the Pods' metadata, and
 * the watch must then reach the newest version in that list.
 */
final class PodChecks {
  private static final int FIRST_PAGE = 500;

  /** For more namespaces than this, ClusterSecrets share one list of all Pods. */
  private static final int MOST_LISTED_SINGLY = 50;

  private static final int MOST_REMEMBERED = 2000;

  /** The next list of all waits this many times as long as the last one took. */
  private static final int REST_FACTOR = 3;

  /** The newest version of any Pod at a time, for each part of the scope. */
  record Listing(Instant at, Map<String, ResourceVersion> newest) {}

  private final Api api;
  private final Caches caches;

  /** ClusterSecrets share these, since after a change of leader they all ask at once. */
  private final SizedCache<String, Listing> lastByNamespace = new SizedCache<>(MOST_REMEMBERED);

  private final AtomicBoolean listingAll = new AtomicBoolean();
  private volatile Listing lastOfAll = new Listing(Instant.EPOCH, Map.of());
  private volatile Instant restUntil = Instant.EPOCH;

  PodChecks(Api api, Caches caches) {
    this.api = api;
    this.caches = caches;
  }

  /** Begins the check, unless one is awaited already or it is another job's turn. */
  void begin(RolloutStep.PodCheck check, Instant observedAt, LeaderMemory memory)
      throws ApiFailure {
    if (memory.awaitedPods != null) {
      return;
    }
    Instant at = Collections.max(List.of(observedAt, check.upTo()));
    if (!lastOfAll.at().isBefore(check.upTo())) {
      memory.awaitedPods = lastOfAll;
    } else if (check.namespaces().size() <= MOST_LISTED_SINGLY || caches.scope().isConfined()) {
      memory.awaitedPods = listEach(check, at);
    } else if (!observedAt.isBefore(restUntil) && listingAll.compareAndSet(false, true)) {
      try {
        lastOfAll = list(Scope.EVERYWHERE, at);
        memory.awaitedPods = lastOfAll;
      } finally {
        Instant now = api.serverClock().instant();
        restUntil = now.plus(Duration.between(observedAt, now).multipliedBy(REST_FACTOR));
        listingAll.set(false);
      }
    }
  }

  /** Ends the awaited check if the watch has caught up with it. Returns whether it did. */
  boolean end(LeaderMemory memory) {
    Listing awaited = memory.awaitedPods;
    if (awaited == null
        || !awaited.newest().entrySet().stream()
            .allMatch(part -> caches.pods().hasReached(part.getKey(), part.getValue()))) {
      return false;
    }
    memory.podsCheckedAt = Collections.max(List.of(memory.podsCheckedAt, awaited.at()));
    memory.awaitedPods = null;
    return true;
  }

  private Listing listEach(RolloutStep.PodCheck check, Instant at) throws ApiFailure {
    Map<String, ResourceVersion> newest = new HashMap<>();
    Instant earliest = at;
    for (String namespace : check.namespaces()) {
      Listing listing = lastByNamespace.get(namespace);
      if (listing == null || listing.at().isBefore(check.upTo())) {
        listing = list(namespace, at);
        lastByNamespace.put(namespace, listing, 1);
      }
      listing
          .newest()
          .forEach((part, version) -> newest.merge(part, version, ResourceVersion::orLater));
      earliest = listing.at().isBefore(earliest) ? listing.at() : earliest;
    }
    return new Listing(earliest, newest);
  }

  private Listing list(String namespace, Instant at) throws ApiFailure {
    Map<String, ResourceVersion> newest = new HashMap<>();
    if (!caches.forbidden().contains(namespace)) {
      api.list(
          Request.get(Paths.livePods(namespace)).metadataList(),
          FIRST_PAGE,
          Api.TREE,
          pod ->
              newest.merge(
                  caches.scope().partOf(namespace),
                  ResourceVersion.of(pod),
                  ResourceVersion::orLater));
    }
    return new Listing(at, Map.copyOf(newest));
  }
}
