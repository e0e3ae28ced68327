package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.Revision;
import io.clustersecret.controller.metrics.Metrics;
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
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reports on each ClusterSecret when its tally has changed, and at most once a second. */
public final class Reporter implements Reconciler<String> {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** A small rollout ends within this, and then needs one write of status rather than two. */
  private static final Duration GATHERING = Duration.ofMillis(100);

  /** What has been said of one object. Only the worker that holds its name changes it. */
  private final class Told {
    final String uid;
    final Journal journal;
    final Events events = new Events(api, metrics);
    volatile Instant quietUntil = Instant.MIN;
    ClusterSecretStatus written = ClusterSecretStatus.NONE;
    ResourceVersion writtenAs = ResourceVersion.NONE;
    String announced;

    Told(Definition definition) {
      uid = definition.revision().uid();
      journal = new Journal(definition.name());
      announced = definition.status().readyCondition().map(Condition::getReason).orElse("");
    }
  }

  private final Api api;
  private final Cache<Definition> definitions;
  private final Outcomes outcomes;
  private final WorkQueue<String> queue;
  private final Metrics metrics;
  private final InstantSource uptime;
  private final InstantSource wallClock;
  private final Map<String, Told> told = new ConcurrentHashMap<>();

  public Reporter(
      Api api,
      Cache<Definition> definitions,
      Outcomes outcomes,
      WorkQueue<String> queue,
      Metrics metrics,
      InstantSource uptime,
      InstantSource wallClock) {
    this.api = api;
    this.definitions = definitions;
    this.outcomes = outcomes;
    this.queue = queue;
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
    Revision cached = definition == null ? null : definition.revision();
    if (tally == null || !Objects.equals(cached, planned == null ? null : planned.revision())) {
      // The survey of the next plan brings the key back.
      return;
    }
    Optional<Rollout> rollout =
        tally.pending() == 0 ? outcomes.takeRollout(name) : Optional.empty();
    rollout.ifPresent(
        done -> {
          Journal.rolledOut(name, done);
          metrics.propagated(done.duration());
        });
    if (definition == null || planned == null || state == null) {
      return;
    }
    Explanation readiness = Statuses.readiness(planned.plan(), tally);
    state.journal.note(planned, tally);
    metrics.copies(
        name,
        tally.matched(),
        tally.synced(),
        tally.failures().size(),
        readiness.reason() == Reason.Synced);
    // The watch may not have brought our last write back yet.
    ClusterSecretStatus stored =
        state.writtenAs.isAfter(definition.version()) ? state.written : definition.status();
    ClusterSecretStatus status = Statuses.next(planned, tally, stored, wallClock.instant());
    if (!status.equals(stored)) {
      state.quietUntil = uptime.instant().plus(INTERVAL);
      state.writtenAs = write(definition, status, job);
      state.written = status;
      announce(definition, state, readiness, rollout);
    }
  }

  /** A successor of the same name starts afresh. Null if the ClusterSecret is gone. */
  private @Nullable Told stateOf(String name, @Nullable Definition definition) {
    Told state = told.get(name);
    if (state != null && (definition == null || !state.uid.equals(definition.revision().uid()))) {
      told.remove(name);
      metrics.forget(name);
    }
    return definition == null ? null : told.computeIfAbsent(name, key -> new Told(definition));
  }

  /** An Event for a new state or a finished rollout. Syncing is neither. */
  private void announce(
      Definition definition, Told state, Explanation readiness, Optional<Rollout> rollout) {
    Reason reason = readiness.reason();
    boolean news =
        !reason.name().equals(state.announced) || (rollout.isPresent() && reason == Reason.Synced);
    if (news && reason != Reason.Syncing && !definition.revision().deleting()) {
      state.announced = reason.name();
      String message = readiness.message() + rollout.map(done -> " (" + done + ")").orElse("");
      state.events.record(definition, reason, message, wallClock.instant());
    }
  }

  /** Replaces the whole status. It names no version, so it cannot conflict. */
  private ResourceVersion write(Definition definition, ClusterSecretStatus status, Job<String> job)
      throws ApiFailure {
    ArrayNode patch = Json.array();
    patch
        .addObject()
        .put("op", "test")
        .put("path", "/metadata/uid")
        .put("value", definition.revision().uid());
    patch.addObject().put("op", "add").put("path", "/status").putPOJO("value", status);
    Request request =
        Request.patch(Paths.clusterSecret(definition.name()) + "/status", Request.JSON_PATCH, patch)
            .metadataOnly();
    return metrics.count(
        "status",
        () -> {
          try {
            return ResourceVersion.of(api.send(request));
          } catch (ApiFailure e) {
            // A failed test of the UID looks like any other refusal. It only means that a
            // successor has the name.
            boolean replaced = e.reason() == ApiFailure.Reason.Invalid && job.failures() < 2;
            ApiFailure failure =
                replaced
                    ? new ApiFailure(ApiFailure.Reason.Conflict, "the ClusterSecret has changed")
                    : e;
            // A retry within the quiet time would do nothing, and pass for a success.
            throw failure.notBefore(INTERVAL);
          }
        });
  }
}
