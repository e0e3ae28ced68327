package io.clustersecret.controller.plan;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.queue.Workers;
import io.clustersecret.controller.record.Records;
import io.clustersecret.controller.source.Bodies;
import io.clustersecret.controller.source.Reading;
import io.clustersecret.controller.trust.Trust;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a ClusterSecret again whenever it or one of its sources changes, and has it rolled out. */
public final class Planner implements Reconciler<String> {
  private static final Duration SLOW_LIST = Duration.ofSeconds(10);

  /** After waiting this long for its turn to read, a ClusterSecret no longer counts as synced. */
  private static final Duration PUT_OFF = Duration.ofSeconds(10);

  /** The same for a new leader's first plan. It is long, so that a restart writes no status. */
  private static final Duration FIRST_PUT_OFF = Duration.ofMinutes(5);

  /** Acts on plans. Only a ClusterSecret's own job calls it, so the calls for one never overlap. */
  public interface Listener {
    /** Called just before workers see a plan that wants something other than the last one did. */
    void replacing(VersionedPlan planned);

    /** Works out what the plan means in each namespace. {@code last} is the plan before it. */
    void survey(VersionedPlan planned, @Nullable VersionedPlan last);

    /** The plan wants what the last one did, though its sources may have other versions. */
    void continuing(VersionedPlan planned);
  }

  private interface RecordStep<T> {
    T run() throws ApiFailure, NotYet;
  }

  private final Caches caches;
  private final FreshLists namespaceLists;
  private final Bodies bodies;
  private final Cycles cycles;
  private final PlanStore plans;
  private final Confirmations confirmations;
  private final NamespaceChecks namespaceChecks;
  private final Records records;
  private final Trust trust;
  private final Staging staging;
  private final Listener listener;
  private final WorkQueue<String> queue;
  private final InstantSource clock;
  private final Moment startedAt = Moment.now();
  private final Set<String> outdated = ConcurrentHashMap.newKeySet();
  private final Set<String> unsurveyed = ConcurrentHashMap.newKeySet();
  private final Map<String, Instant> awaitingListSince = new ConcurrentHashMap<>();
  private final Map<String, Instant> putOffSince = new ConcurrentHashMap<>();
  private final Set<String> cyclic = ConcurrentHashMap.newKeySet();

  /** The ClusterSecrets whose latest planning job began during a head start. */
  private final Set<String> provisional = ConcurrentHashMap.newKeySet();

  private volatile boolean inHeadStart;

  public Planner(
      Api api,
      Caches caches,
      FreshLists namespaceLists,
      Bodies bodies,
      PlanStore plans,
      Confirmations confirmations,
      NamespaceChecks namespaceChecks,
      Records records,
      Trust trust,
      Staging staging,
      Listener listener,
      WorkQueue<String> queue,
      InstantSource clock) {
    this.confirmations = confirmations;
    this.caches = caches;
    this.namespaceLists = namespaceLists;
    this.bodies = bodies;
    this.cycles = new Cycles(api, caches);
    this.plans = plans;
    this.namespaceChecks = namespaceChecks;
    this.records = records;
    this.trust = trust;
    this.staging = staging;
    this.listener = listener;
    this.queue = queue;
    this.clock = clock;
  }

  /**
   * Queues the ClusterSecret for a new plan. While any cycle is known, it also queues every
   * ClusterSecret in a chain: this change may end the cycle, even if this ClusterSecret never found
   * it.
   */
  public void replan(String name) {
    if (!cyclic.isEmpty()) {
      replanChains();
    }
    replanAlone(name);
  }

  /** Has the present plan follow the latest clearance, without reading the sources. */
  public void followClearance(String name) {
    queue.add(name);
  }

  /** Has the present plan surveyed again, without reading the sources. */
  public void resurvey(String name) {
    unsurveyed.add(name);
    queue.add(name);
  }

  /** During a head start, plans are provisional. When it ends, the caller must replan them. */
  public void setHeadStart(boolean on) {
    inHeadStart = on;
  }

  /**
   * Whether it can be planned before all Secrets are listed. Only that list shows the stored
   * revisions, the retained certificates and the registered clusters.
   */
  public static boolean suitsHeadStart(CachedClusterSecret cached) {
    return cached.outline() != null
        && !cached.edition().deleting()
        && cached.rollout() == null
        && cached.spec().trustedBy() == null
        && cached.spec().bundles().isEmpty()
        && cached.sources().stream().noneMatch(Place::isRemote);
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure, NotYet {
    String name = job.key();
    VersionedPlan last = plans.latest(name);
    if (!outdated.remove(name) && last != null) {
      publish(last);
      return;
    }
    CachedClusterSecret cached = caches.clusterSecrets().get(name);
    boolean done = false;
    try {
      done = plan(name, cached);
    } catch (RuntimeException | StackOverflowError bug) {
      if (cached != null) {
        publish(PlanFactory.frozen(cached, ReadyReason.Syncing, Workers.BUG));
      }
      throw bug;
    } finally {
      if (!done) {
        outdated.add(name);
      }
    }
  }

  /**
   * Returns false if the ClusterSecret must be planned again: when the plan expires, or after a
   * head start.
   */
  private boolean plan(String name, @Nullable CachedClusterSecret cached)
      throws ApiFailure, NotYet {
    if (!inHeadStart) {
      provisional.remove(name);
    } else if (cached != null && suitsHeadStart(cached)) {
      provisional.add(name);
    } else {
      return false;
    }
    Outline outline = cached == null ? null : cached.outline();
    if (cached == null || outline == null || cached.edition().deleting()) {
      cyclic.remove(name);
      bodies.forget(name);
      awaitingListSince.remove(name);
      putOffSince.remove(name);
      namespaceChecks.forget(name);
      if (cached == null) {
        trust.forget(name);
      }
      publish(withoutSources(name, cached));
      records.sweep(name, cached);
      return true;
    }
    if (!provisional.contains(name)) {
      awaitNamespaces(cached);
    }
    VersionedPlan last = plans.latest(name);
    Trust.Retention retention =
        withRecord(
            cached, outline, () -> trust.retentionOf(cached, last == null ? null : last.plan()));
    Reading reading;
    Optional<Problem> cycle;
    try {
      reading = read(cached, outline, retention);
      cycle = cycles.find(cached, reading.sources());
    } catch (ApiFailure e) {
      publish(
          PlanFactory.unreadable(
              cached, outline, plans.latest(name), "cannot read a source: " + e.getMessage()));
      throw e;
    }
    VersionedPlan planned = resolve(cached, outline, retention, reading, cycle);
    publish(planned);
    Optional<Instant> nextLook = PlanFactory.nextLook(planned);
    nextLook.ifPresent(at -> queue.addAfter(name, Duration.between(clock.instant(), at)));
    records.sweep(name, cached);
    if (isEdit(last, planned)) {
      confirmations.readAlongside(requireNonNull(plans.latest(name)));
    }
    return nextLook.isEmpty();
  }

  private <T> T withRecord(CachedClusterSecret cached, Outline outline, RecordStep<T> step)
      throws ApiFailure, NotYet {
    try {
      return step.run();
    } catch (ApiFailure e) {
      publish(
          PlanFactory.unreadable(
              cached,
              outline,
              plans.latest(cached.name()),
              "cannot read or write its record: " + e.getMessage()));
      throw e;
    }
  }

  private Reading read(CachedClusterSecret cached, Outline outline, Trust.Retention retention)
      throws ApiFailure, NotYet {
    String name = cached.name();
    Instant since = Objects.requireNonNullElseGet(putOffSince.remove(name), clock::instant);
    try {
      return bodies.read(cached, retention.kept());
    } catch (NotYet wait) {
      putOffSince.put(name, since);
      VersionedPlan last = plans.latest(name);
      if (clock
          .instant()
          .isAfter(
              since.plus(last == null || last.plan().isProvisional() ? FIRST_PUT_OFF : PUT_OFF))) {
        publish(
            PlanFactory.unreadable(
                cached, outline, last, "still waiting for its turn to read the sources"));
      }
      throw wait;
    }
  }

  private static VersionedPlan withoutSources(String name, @Nullable CachedClusterSecret cached) {
    if (cached == null) {
      return VersionedPlan.deleted(name);
    }
    return cached.edition().deleting()
        ? PlanFactory.frozen(cached, ReadyReason.Suspended, "its deletion has begun")
        : PlanFactory.frozen(cached, ReadyReason.Invalid, cached.spec().problems());
  }

  /**
   * Postpones the job until the namespaces have been listed again. Their watch lags on its own, so
   * it may still show labels that the author removed before writing this selection. A new leader's
   * watch may likewise lag behind the last leader's.
   */
  private void awaitNamespaces(CachedClusterSecret cached) throws NotYet {
    Optional<Signal> list =
        namespaceLists.requestListAfter(startedAt.orLater(cached.selectionSeenAt()));
    if (list.isEmpty()) {
      awaitingListSince.remove(cached.name());
      return;
    }
    Instant since = awaitingListSince.computeIfAbsent(cached.name(), name -> clock.instant());
    ApiFailure failure = namespaceLists.lastingFailure();
    if (failure != null || !clock.instant().isBefore(since.plus(SLOW_LIST))) {
      String why = failure == null ? "no answer from the API server yet" : failure.getMessage();
      publish(
          PlanFactory.frozen(cached, ReadyReason.Syncing, "cannot list the namespaces: " + why));
    }
    throw NotYet.before(list.get(), SLOW_LIST);
  }

  private VersionedPlan resolve(
      CachedClusterSecret cached,
      Outline outline,
      Trust.Retention retention,
      Reading unjudged,
      Optional<Problem> cycle)
      throws ApiFailure, NotYet {
    String name = cached.name();
    if (cycle.isPresent() ? cyclic.add(name) : cyclic.remove(name)) {
      replanChains();
    }
    List<Problem> problems = Stream.concat(unjudged.ownCopies().stream(), cycle.stream()).toList();
    if (!problems.isEmpty()) {
      return PlanFactory.frozen(cached, ReadyReason.Invalid, Problem.summary(problems));
    }
    VersionedPlan last = plans.latest(name);
    Reading reading =
        withRecord(
            cached,
            outline,
            () ->
                trust.judge(
                    cached,
                    retention,
                    records.judge(
                        cached, unjudged, payload -> staging.stillServes(cached, payload))));
    VersionedPlan planned =
        cleared(PlanFactory.of(cached.edition(), outline, reading, last, clock.instant()));
    if (last == null && isDataAsOldAsSelection(cached) && !provisional.contains(name)) {
      namespaceChecks.waive(name);
    } else if (last != null
        && !last.plan().isProvisional()
        && cached.edition().equals(last.edition())
        && !last.wantsSameAs(planned)) {
      // The planner confirms new data itself. If the workers did, a source that keeps changing
      // would keep them waiting for confirmations. The list goes first, so that this confirmation
      // also serves the namespaces that the list shows to have changed.
      if (planned.plan().standstill() == null) {
        namespaceChecks.readAhead(name);
      }
      confirmations.readAhead(name);
    }
    bodies.keep(name, reading);
    return planned;
  }

  private static boolean isEdit(@Nullable VersionedPlan last, VersionedPlan planned) {
    return last != null
        && planned.plan().standstill() == null
        && !Objects.equals(last.edition(), planned.edition());
  }

  /** If so, the list that {@link #awaitNamespaces} waited for is newer than both. */
  private static boolean isDataAsOldAsSelection(CachedClusterSecret cached) {
    return cached.edition().generation() == 1 && cached.sources().isEmpty();
  }

  private VersionedPlan cleared(VersionedPlan planned) {
    Edition edition = planned.edition();
    return edition == null
        ? planned
        : planned.following(staging.clearanceOf(planned.name(), edition));
  }

  private void publish(VersionedPlan made) {
    VersionedPlan next = provisional.contains(made.name()) ? made.provisional() : cleared(made);
    VersionedPlan last = plans.latest(next.name());
    boolean same = last != null && last.wantsSameAs(next);
    VersionedPlan planned = same ? next.continuing(requireNonNull(last)) : next;
    if (same) {
      listener.continuing(planned);
    } else {
      listener.replacing(planned);
    }
    plans.put(planned);
    if (unsurveyed.remove(planned.name()) || !same) {
      listener.survey(planned, last);
    }
  }

  private void replanAlone(String name) {
    outdated.add(name);
    queue.add(name);
  }

  private void replanChains() {
    caches.interests().chained().forEach(this::replanAlone);
    cyclic.forEach(this::replanAlone);
  }
}
