package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Lets one ClusterSecret at a time evict the Pods of an owner that uses several. Each claims the
 * owners that lack a Pod because of it, which a new leader learns from the stored rounds.
 */
final class EvictionClaims {
  /** Why a ClusterSecret has an owner, and since when. */
  record Claim(String clusterSecret, State state, Instant since) {}

  enum State {
    EVICTING,
    /** Its evicted Pod has had no replacement within the timeout. */
    FAILED,
    /** It was evicting, and is gone, is invalid or has no rollout any more. */
    ABANDONED,
    /** This leader has yet to read its record. */
    UNKNOWN
  }

  private static final Duration FORGOTTEN = Duration.ofDays(1);

  private final Caches caches;
  private final Consumer<String> wake;
  private final Map<String, Claim> byOwner = new HashMap<>();

  /** The ClusterSecrets whose claims this leader knows. */
  private final Set<String> heard = new HashSet<>();

  private final InstantSource serverClock;
  private final Instant startedAt;
  private final Set<String> waiting = new HashSet<>();

  /** {@code wake} hears of a ClusterSecret whose wait may be over. It must not block. */
  EvictionClaims(Caches caches, InstantSource serverClock, Consumer<String> wake) {
    this.serverClock = serverClock;
    startedAt = serverClock.instant();
    this.caches = caches;
    this.wake = wake;
  }

  /** By owner, the claims that others have or may have. */
  synchronized Map<String, Claim> against(String name, List<PodGroup> evictable) {
    Map<String, Claim> others = new HashMap<>();
    for (PodGroup group : evictable) {
      Claim claim = byOwner.get(group.id());
      if (claim == null) {
        unheardOf(group, name)
            .ifPresent(other -> others.put(group.id(), new Claim(other, State.UNKNOWN, startedAt)));
      } else if (!claim.clusterSecret().equals(name)) {
        others.put(group.id(), claim);
      }
    }
    if (!others.isEmpty()) {
      waiting.add(name);
    }
    return others;
  }

  /**
   * Replaces this ClusterSecret's claims, and returns those of the evictions whose owner is now its
   * own. {@code seen} are the claims that the decision took into account.
   */
  synchronized List<PodView> claim(
      String name,
      Map<String, Claim> seen,
      List<ConsumerState> consumers,
      List<PodView> evictions) {
    Map<String, Claim> before = Map.copyOf(byOwner);
    byOwner.values().removeIf(claim -> claim.clusterSecret().equals(name));
    consumers.stream()
        .filter(ConsumerState::lacksAPod)
        .forEach(
            each ->
                byOwner.putIfAbsent(
                    each.group().id(),
                    new Claim(
                        name,
                        each.restart() instanceof RestartState.Failed
                            ? State.FAILED
                            : State.EVICTING,
                        startedAt)));
    Set<PodView> refused = new HashSet<>();
    for (ConsumerState each : consumers) {
      PodView pod = each.toEvict();
      if (pod != null
          && evictions.contains(pod)
          && !byOwner
              .merge(
                  each.group().id(),
                  new Claim(name, State.EVICTING, startedAt),
                  (held, own) -> held.equals(seen.get(each.group().id())) ? own : held)
              .clusterSecret()
              .equals(name)) {
        refused.add(pod);
      }
    }
    if (heard.add(name) || !byOwner.equals(before)) {
      wakeAll();
    }
    return evictions.stream().filter(pod -> !refused.contains(pod)).toList();
  }

  synchronized void forget(String name) {
    heard.remove(name);
    Instant now = serverClock.instant();
    byOwner
        .values()
        .removeIf(
            claim ->
                claim.state() == State.ABANDONED && now.isAfter(claim.since().plus(FORGOTTEN)));
    byOwner.replaceAll(
        (owner, claim) ->
            claim.clusterSecret().equals(name) && claim.state() != State.ABANDONED
                ? new Claim(name, State.ABANDONED, now)
                : claim);
    wakeAll();
  }

  /** Another ClusterSecret that may have evicted one of these Pods under the last leader. */
  private Optional<String> unheardOf(PodGroup group, String name) {
    return group.pods().stream()
        .flatMap(pod -> pod.uses().keySet().stream())
        .distinct()
        .flatMap(used -> caches.interests().writersOf(used).stream())
        .filter(other -> !other.equals(name) && !heard.contains(other))
        .filter(
            other -> {
              CachedClusterSecret cached = caches.clusterSecrets().get(other);
              RolloutPolicy policy = cached == null ? null : cached.rollout();
              return policy != null && policy.restart() != RolloutPolicy.Restart.Never;
            })
        .findFirst();
  }

  private void wakeAll() {
    waiting.forEach(wake);
    waiting.clear();
  }
}
