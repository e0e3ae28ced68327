package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.cache.WatchState;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.Clearance;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.record.Records;
import io.clustersecret.controller.revision.RevisionStore;
import io.clustersecret.controller.source.CopyBody;
import io.clustersecret.controller.trust.Trust;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The reconciler for one ClusterSecret's rollout: observe, decide, store, publish, act. Nothing
 * ticks: a change queues the key, and the decision says when time alone must.
 */
public final class RolloutLoop implements Reconciler<String> {
  private static final Duration GATHERING = Duration.ofMillis(100);

  /**
   * A job takes longer with each copy and consumer, so larger rollouts gather changes for longer.
   */
  private static final Duration GATHERING_FOR_EACH = Duration.ofNanos(100_000);

  private static final Duration WHILE_WATCH_CATCHES_UP = Duration.ofMillis(500);

  private final Api api;
  private final Pipeline pipeline;
  private final RolloutStates states;
  private final WorkQueue<String> queue;
  private final Planner planner;
  private final RolloutListener listener;
  private final RolloutStore store;
  private final RevisionSweeper sweeper;
  private final Observer observer;
  private final Restarter restarter;
  private final PodChecks podChecks;
  private final EvictionClaims claims;
  private final Map<String, LeaderMemory> memoryByName = new ConcurrentHashMap<>();

  public RolloutLoop(
      Api api,
      Pipeline pipeline,
      Records records,
      Trust trust,
      RolloutStates states,
      WorkQueue<String> queue,
      Metrics metrics,
      Planner planner,
      RolloutListener listener) {
    this.api = api;
    this.pipeline = pipeline;
    this.states = states;
    this.queue = queue;
    this.planner = planner;
    this.listener = listener;
    RevisionStore revisions = new RevisionStore(api, pipeline.caches().revisions(), metrics);
    store = new RolloutStore(pipeline.caches(), records, revisions, trust, pipeline.bodies());
    sweeper = new RevisionSweeper(pipeline.caches(), records.store(), revisions, pipeline.bodies());
    claims =
        new EvictionClaims(
            pipeline.caches(), api.serverClock(), name -> queue.addAfter(name, GATHERING));
    observer = new Observer(pipeline.caches(), trust, claims, api.serverClock());
    restarter = new Restarter(api, pipeline.caches(), metrics, listener);
    podChecks = new PodChecks(api, pipeline.caches());
  }

  /** Does nothing for a ClusterSecret that neither has nor had a rollout. */
  public void changed(String name) {
    Caches caches = pipeline.caches();
    CachedClusterSecret cached = caches.clusterSecrets().get(name);
    LeaderMemory memory = memoryByName.get(name);
    if (memory != null) {
      queue.addAfter(name, GATHERING.plus(memory.gathering));
    } else if ((cached != null && cached.rollout() != null)
        || !caches.revisions().of(name).isEmpty()
        || caches.records().of(name).stream().anyMatch(record -> !record.markedUid().isEmpty())) {
      queue.addAfter(name, GATHERING);
    }
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure, NotYet {
    String name = job.key();
    CachedClusterSecret cached = pipeline.caches().clusterSecrets().get(name);
    Outcomes.Snapshot outcomes = pipeline.outcomes().snapshot(name).orElse(null);
    VersionedPlan planned = outcomes != null ? outcomes.planned() : pipeline.plans().current(name);
    if (cached == null || cached.outline() == null) {
      forget(name);
    } else if (planned != null && cached.edition().equals(planned.edition())) {
      // Otherwise a new plan is on its way, and will queue the key again.
      run(job, cached, planned, outcomes);
    }
    for (OwnedSecrets.Entry leftover : pipeline.caches().revisions().leftovers(api, name, cached)) {
      sweeper.delete(leftover);
    }
  }

  private void run(
      Job<String> job,
      CachedClusterSecret cached,
      VersionedPlan planned,
      Outcomes.@Nullable Snapshot outcomes)
      throws ApiFailure, NotYet {
    LeaderMemory memory = memoryOf(cached);
    memory.jobBegan = Moment.now();
    boolean staged = RolloutStore.hasStages(cached);
    if (cached.rollout() == null) {
      tidy(cached, planned, null, memory);
      forget(cached.name());
      return;
    }
    Payload wanted = RolloutStates.wantedBy(planned);
    Moment asOf = outcomes == null ? Moment.NEVER : outcomes.asOf();
    Clearance followed = planned.offer() == null ? null : planned.offer().clearance();
    Observation seen;
    RolloutStep step;
    try {
      podChecks.end(memory);
      Observation.Stored stored = store.load(cached, planned, memory.stored);
      boolean followsRecord =
          !staged
              || (followed != null
                  && followed.equals(states.clearanceOf(cached.name(), cached.edition())));
      seen = observer.observe(cached, planned, outcomes, stored, followsRecord, memory);
      step = Decider.decide(seen);
      if (staged) {
        step = step.with(save(cached, planned, seen, step, memory));
      }
    } catch (UnreadableRecord e) {
      claims.claim(cached.name(), Map.of(), List.of(), List.of());
      Explanation why = new Explanation(ReadyReason.RevisionLost, requireNonNull(e.getMessage()));
      publishTrouble(
          cached,
          planned,
          asOf,
          staged ? new Clearance(new Supply.Withheld(why, false), Map.of()) : null,
          why);
      return;
    } catch (ApiFailure e) {
      if (job.isWorthReporting(e) || job.failures() >= 2) {
        ReadyReason reason =
            e.isExpected() || e.isInconclusive() ? ReadyReason.Syncing : ReadyReason.WriteFailed;
        publishTrouble(
            cached,
            planned,
            asOf,
            states.clearanceOf(cached.name(), cached.edition()),
            new Explanation(reason, "cannot store or read its revisions: " + e.getMessage()));
      }
      throw e;
    }
    RolloutRecord saved = step.clearance();
    Clearance clearance =
        saved == null || !staged || wanted == null
            ? null
            : store.clearanceOf(saved, seen.policy().stages(), memory.stored);
    ApiFailure unsaved = null;
    try {
      saved = staged ? saved : save(cached, planned, seen, step, memory);
    } catch (ApiFailure e) {
      // Without stages, only evictions must wait for the record.
      unsaved = e;
    }
    publish(
        planned,
        new RolloutStates.State(
            cached.edition(),
            wanted,
            Objects.equals(clearance, followed) && (staged || step.isSteady(seen))
                ? asOf
                : Moment.NEVER,
            clearance,
            olderDigest(seen, step),
            step.stageReport(),
            step.consumerReport()));
    act(cached, planned, seen, step, unsaved == null, memory);
    if (unsaved != null) {
      if (!step.isSteady(seen)) {
        changed(cached.name());
      }
      throw unsaved;
    }
    if (saved != null) {
      tidy(cached, planned, saved, memory);
    }
  }

  /**
   * Stores the decided record, before any namespace sees it. Returns it; null if no data may go
   * out.
   */
  private @Nullable RolloutRecord save(
      CachedClusterSecret cached,
      VersionedPlan planned,
      Observation seen,
      RolloutStep step,
      LeaderMemory memory)
      throws ApiFailure, NotYet {
    RolloutRecord record = step.clearance();
    if (record == null || store.isSaved(record, memory.stored)) {
      return record;
    }
    RolloutRecord last = seen.stored().record();
    Payload wanted = RolloutStates.wantedBy(planned);
    // The body comes first: a job that has to wait for it would send each confirmation in vain.
    CopyBody body = store.bodyToStore(cached, record, wanted);
    if (RolloutStore.hasStages(cached)
        && (last == null
            || !Decider.wantsSame(last, record, seen)
            || !last.revisions().equals(record.revisions()))) {
      pipeline.confirmations().require(planned, memory.jobBegan);
    }
    if (last != null
        && (last.number() == record.number() ? record : StageGate.undoIfAsked(last, seen))
                .progress()
                .undone()
            != null) {
      store.beforeUndo(cached, memory.stored);
    }
    RolloutRecord saved = store.save(cached, record, wanted, body, memory.stored);
    if (last == null || !Decider.wantsSame(last, saved, seen)) {
      memory.failures.clear();
    }
    if (last != null) {
      List<ClusterSecretStatus.GivenOrder> known =
          RevisionHistory.ordersOf(last.history(), last.number());
      RevisionHistory.ordersOf(saved.history(), last.number()).stream()
          .filter(order -> !known.contains(order))
          .forEach(order -> listener.steered(cached, last.number(), order));
    }
    changed(cached.name());
    return saved;
  }

  private void publish(VersionedPlan planned, RolloutStates.State state) {
    String name = planned.name();
    RolloutStates.State last = states.get(name);
    states.put(name, state);
    if (planned.offer() != null
        && !Objects.equals(state.clearance(), planned.offer().clearance())) {
      planner.followClearance(name);
    } else if (planned.offer() == null
        && state.olderDigest() != null
        && (last == null || last.olderDigest() == null)) {
      // The data may have been rejected only because the older revision was not known.
      planner.replan(name);
    }
    listener.changed(name);
  }

  private void publishTrouble(
      CachedClusterSecret cached,
      VersionedPlan planned,
      Moment asOf,
      @Nullable Clearance clearance,
      @Nullable Explanation why) {
    RolloutStates.State last = states.get(cached.name());
    Clearance followed = planned.offer() == null ? clearance : planned.offer().clearance();
    publish(
        planned,
        new RolloutStates.State(
            cached.edition(),
            RolloutStates.wantedBy(planned),
            Objects.equals(clearance, followed) ? asOf : Moment.NEVER,
            clearance,
            last == null ? null : last.olderDigest(),
            StageReport.unknown(why),
            ConsumerReport.CHECKING.whileCopiesAreNotSynced()));
  }

  private void act(
      CachedClusterSecret cached,
      VersionedPlan planned,
      Observation seen,
      RolloutStep step,
      boolean mayEvict,
      LeaderMemory memory)
      throws ApiFailure, NotYet {
    String name = cached.name();
    memory.gathering =
        GATHERING_FOR_EACH.multipliedBy(
            seen.copies().byNamespace().size() / 2 + 2L * step.consumers().size());
    if (seen.copies().surveyed()) {
      memory.keep(step.consumers());
    }
    if (step.wakeAt() != null) {
      queue.addAfter(
          name,
          Collections.max(List.of(memory.gathering, Duration.between(seen.now(), step.wakeAt()))));
    }
    for (String namespace : step.retries()) {
      memory.failures.computeIfPresent(
          namespace,
          (unused, last) -> new Observation.Failure(last.message(), last.since(), seen.now()));
      pipeline.queue().add(new CopyKey(name, namespace));
      changed(name);
    }
    boolean knowsPods = seen.copies().surveyed() && seen.consumers().watch() == WatchState.WORKING;
    List<PodView> evictions =
        knowsPods
            ? claims.claim(
                name,
                seen.consumers().claims(),
                step.consumers(),
                mayEvict ? step.evictions() : List.of())
            : List.of();
    if (!step.restarts().isEmpty() || (mayEvict && !step.evictions().isEmpty())) {
      pipeline.confirmations().require(planned, memory.jobBegan);
      step.restarts()
          .forEach(consumer -> restarter.restart(planned, seen.target(), consumer, memory));
      evictions.forEach(pod -> restarter.evict(name, seen.target(), pod, memory));
      changed(name);
    }
    if (step.podCheck() != null) {
      podChecks.begin(step.podCheck(), seen.now(), memory);
      queue.addAfter(name, podChecks.end(memory) ? Duration.ZERO : WHILE_WATCH_CATCHES_UP);
    }
  }

  private void tidy(
      CachedClusterSecret cached,
      VersionedPlan planned,
      @Nullable RolloutRecord saved,
      LeaderMemory memory)
      throws ApiFailure, NotYet {
    if (sweeper.needsTidying(cached, saved, memory.stored)) {
      pipeline.confirmations().require(planned, memory.jobBegan);
      sweeper.tidy(cached, saved, memory.stored);
    }
  }

  private static @Nullable String olderDigest(Observation seen, RolloutStep step) {
    RolloutRecord record = step.record();
    return record == null
            || record.progress().reachedEveryone()
            || record.revisions().older() == null
        ? null
        : seen.stored().digests().get(record.revisions().older().number());
  }

  private LeaderMemory memoryOf(CachedClusterSecret cached) {
    LeaderMemory memory = memoryByName.get(cached.name());
    if (memory != null && !memory.uid.equals(cached.edition().uid())) {
      forget(cached.name());
    }
    return memoryByName.computeIfAbsent(
        cached.name(), name -> new LeaderMemory(cached.edition().uid()));
  }

  private void forget(String name) {
    states.remove(name);
    claims.forget(name);
    LeaderMemory memory = memoryByName.remove(name);
    if (memory != null) {
      store.forget(memory.stored);
    }
  }
}
