package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.metrics.Standing;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.outcome.Rollout;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.plan.Planned;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reports on each ClusterSecret when its tally has changed, and at most once a second. */
public final class Reporter implements Reconciler<String> {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** A small rollout ends within this, and then needs one write of status rather than two. */
  private static final Duration GATHERING = Duration.ofMillis(100);

  private static final Duration LONGEST_HOLD = Duration.ofMinutes(1);

  /**
   * What has been reported for one ClusterSecret. Only the worker that holds its key changes it.
   */
  private final class Told {
    final String uid;
    final Journal journal;
    final Announcements announcements;
    final Tenants tenants;
    final DataChanges data = new DataChanges();
    volatile Instant quietUntil = Instant.MIN;

    /** Until when the stored status may stay while consumers are being checked; otherwise null. */
    @Nullable Instant holdUntil;

    /** A rollout that has ended, until its status is stored; otherwise null. */
    @Nullable Rollout unannounced;

    ClusterSecretStatus written = ClusterSecretStatus.NONE;
    ResourceVersion writtenAs = ResourceVersion.NONE;

    Told(Definition definition) {
      uid = definition.edition().uid();
      journal = new Journal(definition.name());
      announcements = new Announcements(new Events(api, metrics), definition.status());
      tenants = new Tenants(definition.name(), notices, definition.status());
    }
  }

  private final Api api;
  private final Cache<Definition> definitions;
  private final Scope scope;
  private final Outcomes outcomes;
  private final WorkQueue<String> queue;
  private final Rollouts rollouts;
  private final Notices notices;
  private final Metrics metrics;
  private final InstantSource uptime;
  private final InstantSource wallClock;
  private final Map<String, Told> told = new ConcurrentHashMap<>();

  public Reporter(
      Api api,
      Caches caches,
      Outcomes outcomes,
      Rollouts rollouts,
      WorkQueue<String> queue,
      Notices notices,
      Metrics metrics,
      InstantSource uptime,
      InstantSource wallClock) {
    this.api = api;
    this.definitions = caches.clusterSecrets();
    this.scope = caches.scope();
    this.outcomes = outcomes;
    this.rollouts = rollouts;
    this.queue = queue;
    this.notices = notices;
    this.metrics = metrics;
    this.uptime = uptime;
    this.wallClock = wallClock;
  }

  public void changed(String name) {
    Told state = told.get(name);
    Instant now = uptime.instant();
    boolean quiet = state != null && state.quietUntil.isAfter(now.plus(GATHERING));
    queue.addAfter(
        name, quiet ? Duration.between(now, requireNonNull(state).quietUntil) : GATHERING);
  }

  /** Tells a workload's tenants why its Pods are being replaced. It sends one request. */
  public void restarted(Workload workload, ObjectName copy) {
    String why =
        "restarted because the data of the " + copy.kind() + " " + copy.name() + " has changed";
    new Events(api, metrics)
        .record(
            new Notice(Notice.Subject.of(workload), false, "Restarted", why), wallClock.instant());
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure {
    String name = job.key();
    Definition definition = definitions.get(name);
    Told state = stateOf(name, definition);
    if (state != null && state.quietUntil.isAfter(uptime.instant())) {
      changed(name);
      return;
    }
    Tally tally = outcomes.tally(name).orElse(null);
    Planned planned = tally == null ? null : tally.planned();
    Edition cached = definition == null ? null : definition.edition();
    if (tally == null || !Objects.equals(cached, planned == null ? null : planned.edition())) {
      // The tally is not ready for this edition. The end of its survey queues the key again.
      return;
    }
    List<Place> overwritten = outcomes.takeOverwritten(name);
    Rollout rollout = tally.pending() == 0 ? outcomes.takeRollout(name).orElse(null) : null;
    if (rollout != null) {
      metrics.propagated(rollout.duration());
    }
    if (definition != null && planned != null && state != null) {
      state.journal.noteOverwritten(overwritten);
      overwritten.forEach(state.tenants::tellOfOverwritten);
      state.journal.note(planned, tally, rollout);
      report(job, definition, state, tally, rollout);
    } else if (rollout != null) {
      Journal.cleanedUp(name, rollout);
    }
  }

  private void report(
      Job<String> job, Definition definition, Told state, Tally tally, @Nullable Rollout rollout)
      throws ApiFailure {
    Planned planned = requireNonNull(tally.planned());
    // The watch may not have brought our last write back yet.
    ClusterSecretStatus stored =
        state.writtenAs.isAfter(definition.version())
            ? state.written
            : definition.status().withOnlyConditions(Statuses.CONDITIONS);
    boolean newData = state.data.isNew(planned, stored);
    RolloutStatus extra = rollouts.of(definition, planned, stored);
    ClusterSecretStatus status =
        Statuses.next(planned, tally, extra, scope, stored, newData, wallClock.instant());
    ConsumerStatus consumers = extra.consumers();
    if (consumers == null || !consumers.checking()) {
      state.holdUntil = null;
    } else {
      Instant now = uptime.instant();
      Instant until =
          rollout != null || newData || tally.pending() > 0
              ? now
              : Objects.requireNonNullElse(state.holdUntil, now.plus(LONGEST_HOLD));
      state.holdUntil = until;
      if (now.isBefore(until) && isNoNews(status, stored, consumers)) {
        // Keep the stored status, so that a new leader or a new workload does not make it flicker.
        // Each check of the consumers queues the key again.
        status = stored;
      }
    }
    state.journal.noteStage(extra.stages().readiness());
    Condition ready = status.readyCondition().orElseThrow();
    metrics.stands(
        definition.name(), standing(tally, ready, Statuses.dataChangeTime(status), consumers));
    ObjectName copy =
        Objects.requireNonNullElse(
            planned.plan().claim().target(), new ObjectName(Kind.SECRET, definition.name()));
    state.tenants.tellOfFailures(copy, tally);
    boolean changed = !status.equals(stored);
    if (changed) {
      state.unannounced = rollout != null ? rollout : state.unannounced;
      state.quietUntil = uptime.instant().plus(INTERVAL);
      state.writtenAs = write(definition, status, job);
      state.written = status;
    }
    if (newData) {
      state.data.dated(planned);
    }
    state.announcements.note(
        definition, ready, tally.pending() == 0, state.unannounced, wallClock.instant());
    state.unannounced = null;
    status
        .condition(ConsumerStatus.TYPE)
        .ifPresent(
            condition ->
                state.announcements.noteConsumers(definition, condition, wallClock.instant()));
  }

  private static boolean isNoNews(
      ClusterSecretStatus next, ClusterSecretStatus stored, ConsumerStatus consumers) {
    if (!stored.condition(ConsumerStatus.TYPE).stream().allMatch(ConsumerStatus::hasKnownVerdict)) {
      return false;
    }
    if (consumers.stale() > 0
        && stored
            .condition(ConsumerStatus.TYPE)
            .filter(said -> said.getStatus().equals("True"))
            .isPresent()) {
      return false;
    }
    Function<ClusterSecretStatus, List<@Nullable Object>> facts =
        status ->
            Arrays.asList(
                status.observedGeneration(),
                status.sourceVersions(),
                status.readyCondition().map(Condition::getReason),
                status.matched(),
                status.synced(),
                status.causes(),
                status.confinedTo(),
                status.rollout() == null ? null : status.rollout().revision(),
                status.rollout() == null ? null : status.rollout().stage(),
                status.condition(ConsumerStatus.TYPE).isPresent(),
                status.condition(Statuses.STALLED).isPresent());
    return facts.apply(next).equals(facts.apply(stored));
  }

  private static Standing standing(
      Tally tally,
      Condition ready,
      @Nullable String dataChanged,
      @Nullable ConsumerStatus consumers) {
    return new Standing(
        Reason.valueOf(ready.getReason()),
        tally.matched(),
        tally.synced(),
        tally.failures().size(),
        tally.held(),
        dataChanged == null ? null : OffsetDateTime.parse(dataChanged).toInstant(),
        consumers == null ? null : new Standing.OfConsumers(consumers.stale(), consumers.failed()));
  }

  /** Null if the ClusterSecret is gone. A new one with the same name gets a new state. */
  private @Nullable Told stateOf(String name, @Nullable Definition definition) {
    Told state = told.get(name);
    if (state != null && (definition == null || !state.uid.equals(definition.edition().uid()))) {
      told.remove(name);
      metrics.forget(name);
      state.tenants.withdrawAll();
    }
    return definition == null ? null : told.computeIfAbsent(name, key -> new Told(definition));
  }

  /** Replaces the whole status. It names no version, so it cannot conflict. */
  private ResourceVersion write(Definition definition, ClusterSecretStatus status, Job<String> job)
      throws ApiFailure {
    ArrayNode patch =
        Json.array()
            .add(Json.patchOperation("test", "/metadata/uid", definition.edition().uid()))
            .add(Json.patchOperation("add", "/status", status));
    Request request =
        Request.patch(Paths.clusterSecret(definition.name()) + "/status", Request.JSON_PATCH, patch)
            .metadataOnly();
    return metrics.count(
        "status",
        () -> {
          try {
            return ResourceVersion.of(api.send(request));
          } catch (ApiFailure e) {

            // Delay the retry: within the quiet time it would write nothing, and count as a
            // success.
            throw job.asLostRace(e).notBefore(INTERVAL);
          }
        });
  }
}
