package io.clustersecret.controller.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.copy.Copies;
import io.clustersecret.controller.copy.Rollouts;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.plan.Obstacle;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.plan.Reason;
import io.clustersecret.controller.pullsecret.PullSecrets;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.queue.Workers;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reports on each ClusterSecret when it has changed, and at most once a second. */
public final class Reporter {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** A small rollout ends within this, and then needs one write of status rather than two. */
  private static final Duration GATHERING = Duration.ofMillis(100);

  /** Only the worker that holds the ClusterSecret's key writes to it. */
  private static final class State {
    final Journal journal;
    volatile long quietUntil = System.nanoTime();
    JsonNode written = MissingNode.getInstance();
    long writtenOver = -1;
    String announced = "";

    State(String name) {
      journal = new Journal(name);
    }
  }

  private final Api api;
  private final Caches caches;
  private final Metrics metrics;
  private final Clock clock;
  private final Events events;
  private final WorkQueue<String> queue = WorkQueue.ofNames(4);
  private final Map<String, State> states = new ConcurrentHashMap<>();

  public Reporter(Api api, Caches caches, Metrics metrics, Clock clock) {
    this.api = api;
    this.caches = caches;
    this.metrics = metrics;
    this.clock = clock;
    this.events = new Events(api, metrics, clock);
  }

  public void start(Workers workers, Planner planner, Copies copies, PullSecrets pullSecrets) {
    workers.start(
        "report the status of",
        queue,
        job -> report(job, planner, copies, pullSecrets),
        name -> false);
  }

  public void changed(String name) {
    State state = states.get(name);
    long quiet = state == null ? 0 : state.quietUntil - System.nanoTime();
    queue.addAfter(name, Duration.ofNanos(Math.max(quiet, GATHERING.toNanos())));
  }

  private void report(
      WorkQueue.Job<String> job, Planner planner, Copies copies, PullSecrets pullSecrets)
      throws ApiFailure {
    String name = job.key();
    State state = states.computeIfAbsent(name, State::new);
    if (state.quietUntil - System.nanoTime() > 0) {
      changed(name);
      return;
    }
    Planner.Planned planned = planner.planned(name);
    Definition definition = caches.clusterSecrets().get(name);
    if (planned == null) {
      return;
    }
    long began = System.nanoTime();
    Tally tally = Tally.of(planned.wanted(), caches, copies, pullSecrets);
    // Counting visits every namespace, so in a large cluster it rests even if nothing is written.
    state.quietUntil = began + Math.min(INTERVAL.toNanos(), 100 * (System.nanoTime() - began));

    Optional<Rollouts.Rollout> rollout =
        tally.pending == 0 ? copies.rollouts().finish(name) : Optional.empty();
    rollout.ifPresent(
        done -> {
          state.journal.rolledOut(done);
          metrics.propagated(done.duration());
        });
    if (definition == null) {
      states.remove(name);
      metrics.forget(name);
      events.forget(name);
      return;
    }
    if (!planned.wanted().basis().equals(Optional.of(definition.revision()))) {
      return;
    }
    Obstacle verdict = Status.verdict(planned.wanted(), tally);
    state.journal.note(planned, tally);
    metrics.copies(
        name,
        tally.matched,
        tally.synced,
        tally.failures.size(),
        verdict.reason() == Reason.Synced);

    JsonNode stored =
        definition.version() > state.writtenOver ? definition.status() : state.written;
    JsonNode status =
        Status.of(
            planned, definition.revision().generation(), tally, verdict, stored, clock.instant());
    if (!status.equals(stored)) {
      state.quietUntil = System.nanoTime() + INTERVAL.toNanos();
      state.writtenOver = write(definition, status, job) - 1;
      state.written = status;
      announce(definition, state, verdict, stored, rollout);
    }
  }

  /** An Event for a new state or a finished rollout. Syncing is neither. */
  private void announce(
      Definition definition,
      State state,
      Obstacle verdict,
      JsonNode stored,
      Optional<Rollouts.Rollout> rollout) {
    if (state.announced.isEmpty()) {
      state.announced = stored.at("/conditions/0/reason").asText();
    }
    boolean news =
        !verdict.reason().name().equals(state.announced)
            || (rollout.isPresent() && verdict.reason() == Reason.Synced);
    if (news && verdict.reason() != Reason.Syncing && !definition.revision().deleting()) {
      state.announced = verdict.reason().name();
      events.record(
          definition,
          verdict.reason(),
          verdict.message() + rollout.map(done -> " (" + done + ")").orElse(""));
    }
  }

  /**
   * Replaces the whole status. It names no version, so it cannot conflict. Returns the new version.
   */
  private long write(Definition definition, JsonNode status, WorkQueue.Job<String> job)
      throws ApiFailure {
    ArrayNode patch = Json.array();
    patch
        .addObject()
        .put("op", "test")
        .put("path", "/metadata/uid")
        .put("value", definition.revision().uid());
    patch.addObject().put("op", "add").put("path", "/status").set("value", status);
    Request request =
        Request.patch(Paths.clusterSecret(definition.name()) + "/status", Request.JSON_PATCH, patch)
            .metadataOnly();
    return metrics.count(
        "status",
        () -> {
          try {
            return Json.version(api.send(request));
          } catch (ApiFailure e) {
            // A failed test looks like any other refusal, and only means that a successor has the
            // name.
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
