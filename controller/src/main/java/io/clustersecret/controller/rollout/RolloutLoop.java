package io.clustersecret.controller.rollout;

import io.clustersecret.controller.revision.RevisionStore;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.cache.WatchState;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.Clearance;
import io.clustersecret.controller.plan.Planned;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.record.Records;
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
  private final RolloutStore store; private final RevisionSweeper sweeper;
  private final Observer observer;
  private final Restarter restarter;
  private final PodChecks podChecks;
  private final EvictionClaims claims;
  private final Map<String, Notes> notesByName = new ConcurrentHashMap<>();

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
    Definition definition = caches.clusterSecrets().get(name);
    Notes notes = notesByName.get(name);
    if (notes != null) {
      queue.addAfter(name, GATHERING.plus(notes.gathering));
    } else if ((definition != null && definition.rollout() != null)
        || !caches.revisions().of(name).isEmpty()
        || caches.records().of(name).stream().anyMatch(record -> !record.markedUid().isEmpty())) {
      queue.addAfter(name, GATHERING);
    }
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure, NotYet {
    String name = job.key();
    Definition definition = pipeline.caches().clusterSecrets().get(name);
    Outcomes.Snapshot outcomes = pipeline.outcomes().snapshot(name).orElse(null);
    Planned planned = outcomes != null ? outcomes.planned() : pipeline.plans().current(name);
    if (definition == null || definition.outline() == null) {
      forget(name);
    } else if (planned != null && definition.edition().equals(planned.edition())) {
      // Otherwise a new plan is on its way, and will queue the key again.
      run(job, definition, planned, outcomes);
    }
    for (OwnedSecrets.Entry leftover :
        pipeline.caches().revisions().leftovers(api, name, definition)) {
      sweeper.delete(leftover);
    }
  }

  private void run(
      Job<String> job, Definition definition, Planned planned, Outcomes.@Nullable Snapshot outcomes)
      throws ApiFailure, NotYet {
    Notes notes = notesOf(definition);
    notes.jobBegan = Moment.now();
    boolean staged = RolloutStore.hasStages(definition);
    if (definition.rollout() == null) {
      tidy(definition, planned, null, notes);
      forget(definition.name());
      return;
    }
    Payload wanted = RolloutStates.wantedBy(planned);
    Moment asOf = outcomes == null ? Moment.NEVER : outcomes.asOf();
    Clearance followed = planned.offer() == null ? null : planned.offer().clearance();
    Observation seen;
    Step step;
    try {
      podChecks.end(notes);
      Observation.Stored stored = store.load(definition, planned, notes.stored);
      boolean followsRecord =
          !staged
              || (followed != null
                  && followed.equals(states.clearanceOf(definition.name(), definition.edition())));
      seen = observer.observe(definition, planned, outcomes, stored, followsRecord, notes);
      step = Decider.decide(seen);
      if (staged) {
        step = step.with(save(definition, planned, seen, step, notes));
      }
    } catch (UnreadableRecord e) {
      claims.claim(definition.name(), Map.of(), List.of(), List.of());
      Explanation why = new Explanation(Reason.RevisionLost, requireNonNull(e.getMessage()));
      publishTrouble(
          definition,
          planned,
          asOf,
          staged ? new Clearance(new Supply.Withheld(why, false), Map.of()) : null,
          why);
      return;
    } catch (ApiFailure e) {
      if (job.isWorthReporting(e) || job.failures() >= 2) {
        Reason reason = e.isExpected() || e.isInconclusive() ? Reason.Syncing : Reason.WriteFailed;
        publishTrouble(
            definition,
            planned,
            asOf,
            states.clearanceOf(definition.name(), definition.edition()),
            new Explanation(reason, "cannot store or read its revisions: " + e.getMessage()));
      }
      throw e;
    }
    RolloutRecord saved = step.clearance();
    Clearance clearance =
        saved == null || !staged || wanted == null
            ? null
            : store.clearanceOf(saved, seen.policy().stages(), notes.stored);
    ApiFailure unsaved = null;
    try {
      saved = staged ? saved : save(definition, planned, seen, step, notes);
    } catch (ApiFailure e) {
      // Without stages, only evictions must wait for the record.
      unsaved = e;
    }
    publish(
        planned,
        new RolloutStates.State(
            definition.edition(),
            wanted,
            Objects.equals(clearance, followed) && (staged || step.isSteady(seen))
                ? asOf
                : Moment.NEVER,
            clearance,
            olderDigest(seen, step),
            step.stageReport(),
            step.consumerReport()));
    act(definition, planned, seen, step, unsaved == null, notes);
    if (unsaved != null) {
      if (!step.isSteady(seen)) {
        changed(definition.name());
      }
      throw unsaved;
    }
    if (saved != null) {
      tidy(definition, planned, saved, notes);
    }
  }

  /**
   * Stores the decided record, before any namespace sees it. Returns it; null if no data may go
   * out.
   */
  private @Nullable RolloutRecord save(
      Definition definition, Planned planned, Observation seen, Step step, Notes notes)
      throws ApiFailure, NotYet {
    RolloutRecord record = step.clearance();
    if (record == null || store.isSaved(record, notes.stored)) {
      return record;
    }
    RolloutRecord last = seen.stored().record();
    Payload wanted = RolloutStates.wantedBy(planned);
    // The body comes first: a job that has to wait for it would send each confirmation in vain.
    CopyBody body = store.bodyToStore(definition, record, wanted);
    if (RolloutStore.hasStages(definition)
        && (last == null
            || !Decider.wantsSame(last, record, seen)
            || !last.revisions().equals(record.revisions()))) {
      pipeline.confirmations().require(planned, notes.jobBegan);
    }
    if (last != null
        && (last.number() == record.number() ? record : StageGate.undoIfAsked(last, seen))
                .progress()
                .undone()
            != null) {
      store.beforeUndo(definition, notes.stored);
    }
    RolloutRecord saved = store.save(definition, record, wanted, body, notes.stored);
    if (last == null || !Decider.wantsSame(last, saved, seen)) {
      notes.failures.clear();
    }
    if (last != null) {
      List<ClusterSecretStatus.GivenOrder> known = History.ordersOf(last.history(), last.number());
      History.ordersOf(saved.history(), last.number()).stream()
          .filter(order -> !known.contains(order))
          .forEach(order -> listener.steered(definition, last.number(), order));
    }
    changed(definition.name());
    return saved;
  }

  private void publish(Planned planned, RolloutStates.State state) {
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
      Definition definition,
      Planned planned,
      Moment asOf,
      @Nullable Clearance clearance,
      @Nullable Explanation why) {
    RolloutStates.State last = states.get(definition.name());
    Clearance followed = planned.offer() == null ? clearance : planned.offer().clearance();
    publish(
        planned,
        new RolloutStates.State(
            definition.edition(),
            RolloutStates.wantedBy(planned),
            Objects.equals(clearance, followed) ? asOf : Moment.NEVER,
            clearance,
            last == null ? null : last.olderDigest(),
            StageReport.unknown(why),
            ConsumerReport.CHECKING.whileCopiesAreNotSynced()));
  }

  private void act(
      Definition definition,
      Planned planned,
      Observation seen,
      Step step,
      boolean mayEvict,
      Notes notes)
      throws ApiFailure, NotYet {
    String name = definition.name();
    notes.gathering =
        GATHERING_FOR_EACH.multipliedBy(
            seen.copies().byNamespace().size() / 2 + 2L * step.consumers().size());
    if (seen.copies().surveyed()) {
      notes.keep(step.consumers());
    }
    if (step.wakeAt() != null) {
      queue.addAfter(
          name,
          Collections.max(List.of(notes.gathering, Duration.between(seen.now(), step.wakeAt()))));
    }
    for (String namespace : step.retries()) {
      notes.failures.computeIfPresent(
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
      pipeline.confirmations().require(planned, notes.jobBegan);
      step.restarts()
          .forEach(consumer -> restarter.restart(planned, seen.target(), consumer, notes));
      evictions.forEach(pod -> restarter.evict(name, seen.target(), pod, notes));
      changed(name);
    }
    if (step.podCheck() != null) {
      podChecks.begin(step.podCheck(), seen.now(), notes);
      queue.addAfter(name, podChecks.end(notes) ? Duration.ZERO : WHILE_WATCH_CATCHES_UP);
    }
  }

  private void tidy(
      Definition definition, Planned planned, @Nullable RolloutRecord saved, Notes notes)
      throws ApiFailure, NotYet {
    if (sweeper.needsTidying(definition, saved, notes.stored)) {
      pipeline.confirmations().require(planned, notes.jobBegan);
      sweeper.tidy(definition, saved, notes.stored);
    }
  }

  private static @Nullable String olderDigest(Observation seen, Step step) {
    RolloutRecord record = step.record();
    return record == null
            || record.progress().reachedEveryone()
            || record.revisions().older() == null
        ? null
        : seen.stored().digests().get(record.revisions().older().number());
  }

  private Notes notesOf(Definition definition) {
    Notes notes = notesByName.get(definition.name());
    if (notes != null && !notes.uid.equals(definition.edition().uid())) {
      forget(definition.name());
    }
    return notesByName.computeIfAbsent(
        definition.name(), name -> new Notes(definition.edition().uid()));
  }

  private void forget(String name) {
    states.remove(name);
    claims.forget(name);
    Notes notes = notesByName.remove(name);
    if (notes != null) {
      store.forget(notes.stored);
    }
  }
}
