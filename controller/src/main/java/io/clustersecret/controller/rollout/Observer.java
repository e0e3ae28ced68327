package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.cache.WatchState;
import io.clustersecret.controller.outcome.Outcome;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.plan.Offer;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.trust.Trust;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers an observation from the caches and the outcomes. It sends no request. */
final class Observer {
  private final Caches caches;
  private final Trust trust;
  private final EvictionClaims claims;
  private final InstantSource serverClock;

  Observer(Caches caches, Trust trust, EvictionClaims claims, InstantSource serverClock) {
    this.caches = caches;
    this.trust = trust;
    this.claims = claims;
    this.serverClock = serverClock;
  }

  /** {@code outcomes} is null while the plan is being surveyed. */
  Observation observe(
      CachedClusterSecret cached,
      VersionedPlan planned,
      Outcomes.@Nullable Snapshot outcomes,
      Observation.Stored stored,
      boolean followsRecord,
      LeaderMemory memory) {
    Outline outline = requireNonNull(cached.outline());
    Instant now = serverClock.instant();
    Offer offer = planned.offer();
    RolloutPolicy policy = requireNonNull(outline.rollout());
    Map<String, Observation.Copy> copies = new HashMap<>();
    if (outcomes != null) {
      outcomes
          .byNamespace()
          .forEach(
              (name, outcome) -> {
                KnownNamespace namespace = caches.namespaces().get(name);
                if (outcome.selected() && namespace != null && !namespace.view().isTerminating()) {
                  copies.put(name, copyIn(namespace.view(), outline, outcome, memory, now));
                }
              });
      memory
          .failures
          .keySet()
          .removeIf(
              name ->
                  !copies.containsKey(name) || requireNonNull(copies.get(name)).failure() == null);
      if (offer != null) {
        addSources(offer, copies);
      }
    }
    noteBurst(copies.values(), now, memory);
    // The state of the watches comes first, so that the Pods are at least as new.
    WatchState watch = caches.watchOfUsers(outline.target());
    List<PodGroup> groups =
        PodGroup.of(
            caches.pods().using(outline.target()),
            caches.workloads().using(outline.target()),
            caches.workloads()::find);
    return new Observation(
        now,
        policy,
        steeringOf(cached, planned, stored),
        outline.target(),
        wantedOf(offer, stored),
        stored,
        new Observation.Copies(
            outcomes != null,
            outcomes != null && followsRecord,
            Collections.unmodifiableMap(copies)),
        new Observation.Consumers(
            watch,
            memory.podsCheckedAt,
            memory.burstBegan,
            groups,
            Map.copyOf(memory.attempts),
            Map.copyOf(memory.evictions),
            claims.against(
                cached.name(),
                groups.stream()
                    .filter(group -> EvictionJudge.appliesTo(group, policy.restart()))
                    .toList())));
  }

  /**
   * An order to expedite can itself change the data, and then holds for the revision of that data.
   */
  private Steering steeringOf(
      CachedClusterSecret cached, VersionedPlan planned, Observation.Stored stored) {
    Steering steering = cached.edition().steering();
    if (planned.waitForTrust() != null) {
      // A new revision would be made of the data that waits.
      return steering.without(Steering.Order.Retry);
    }
    RolloutRecord record = stored.record();
    Payload wanted = RolloutStates.wantedBy(planned);
    return record != null
            && wanted != null
            && trust.isExpedited(cached, planned.sourceVersions())
            && wanted.content().digest().equals(stored.digests().get(record.number()))
        ? steering.carriedTo(Steering.Order.Expedite, record.number())
        : steering;
  }

  /** While the sources' data waits, the newest revision goes on as if it were theirs. */
  private static @Nullable String wantedOf(@Nullable Offer offer, Observation.Stored stored) {
    if (offer == null) {
      return null;
    }
    if (offer.waits() == null) {
      return offer.payload().content().digest();
    }
    return stored.record() == null ? null : stored.digests().get(stored.record().number());
  }

  private static void noteBurst(
      Collection<Observation.Copy> copies, Instant now, LeaderMemory memory) {
    copies.stream()
        .flatMap(copy -> Stream.ofNullable(copy.age()))
        .map(DataAge::since)
        .filter(
            change ->
                change.instant().isAfter(memory.lastChange) && !now.isBefore(change.credibleFrom()))
        .map(ChangeTime::instant)
        .max(Comparator.naturalOrder())
        .ifPresent(
            latest -> {
              if (latest.isAfter(memory.lastChange.plus(RestartTimes.SETTLING))) {
                memory.burstBegan = latest;
              }
              memory.lastChange = latest;
            });
  }

  private Observation.Copy copyIn(
      NamespaceView namespace, Outline outline, Outcome outcome, LeaderMemory memory, Instant now) {
    String name = namespace.name();
    CachedObject copy = copyAt(outline.target().in(name), outline);
    CachedObject held = copy;
    if (held == null && outcome.held()) {
      held =
          caches.objects().copyNames(outline.name()).stream()
              .flatMap(other -> Stream.ofNullable(copyAt(other.in(name), outline)))
              .findAny()
              .orElse(null);
    }
    String digest = null;
    if (held != null) {
      digest = held.content() == null ? Observation.Copy.UNREAD : held.content().digest();
    }
    Observation.Copy.State state = stateOf(outcome);
    Observation.Failure failure = null;
    if (state == Observation.Copy.State.FAILING) {
      String message = requireNonNull(outcome.failure()).message();
      failure =
          memory.failures.merge(
              name,
              new Observation.Failure(message, now, null),
              (last, unused) -> new Observation.Failure(message, last.since(), last.retriedAt()));
    }
    // Without rights in a namespace, our cache of it may be out of date.
    DataAge age = copy == null || caches.forbidden().contains(name) ? null : copy.age();
    return new Observation.Copy(
        name, Stage.positionOf(outline.stages(), namespace), state, digest, age, failure);
  }

  private @Nullable CachedObject copyAt(Place place, Outline outline) {
    CachedObject object = caches.objects().get(place);
    return object != null && object.isCopyOf(outline.name()) ? object : null;
  }

  private static Observation.Copy.State stateOf(Outcome outcome) {
    return switch (outcome.state()) {
      case SYNCED, HELD_BACK -> Observation.Copy.State.RIGHT;
      case IDLE -> Observation.Copy.State.KEPT;
      case PENDING -> Observation.Copy.State.PENDING;
      case FAILED ->
          !outcome.held() && requireNonNull(outcome.failure()).reason() == ReadyReason.Conflict
              ? Observation.Copy.State.FOREIGN
              : Observation.Copy.State.FAILING;
    };
  }

  /** Adds the selected namespaces in which a source stands in for the copy. */
  private void addSources(Offer offer, Map<String, Observation.Copy> copies) {
    String wanted = offer.payload().content().digest();
    List<Observation.Copy> others = List.copyOf(copies.values());
    offer
        .sourceAges()
        .forEach(
            (place, age) -> {
              KnownNamespace namespace = caches.namespaces().get(place.namespace());
              if (namespace != null
                  && !namespace.view().isTerminating()
                  && offer.outline().objection(namespace.view()) == SkipReason.OWN_SOURCE) {
                copies.put(
                    place.namespace(),
                    new Observation.Copy(
                        place.namespace(),
                        Stage.positionOf(offer.outline().stages(), namespace.view()),
                        Observation.Copy.State.SOURCE,
                        wanted,
                        ageOfSource(age, others, wanted),
                        null));
              }
            });
  }

  /**
   * A source's last write may have changed only its metadata, or put back data that the copies
   * never lost. Its readers are restarted only if a copy has changed since, or there is no copy to
   * tell by.
   */
  private static DataAge ageOfSource(
      DataAge written, List<Observation.Copy> copies, String wanted) {
    return written.withExact(
        copies.isEmpty()
            || copies.stream()
                .anyMatch(
                    copy ->
                        copy.holds(wanted)
                            && requireNonNull(copy.age()).sinceMicros() >= written.sinceMicros()));
  }
}
