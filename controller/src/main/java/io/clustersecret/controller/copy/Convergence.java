package io.clustersecret.controller.copy;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Moment;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Confirmations;
import io.clustersecret.controller.cache.Content;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.cache.SecretRecord;
import io.clustersecret.controller.cache.SecretReply;
import io.clustersecret.controller.plan.Obstacle;
import io.clustersecret.controller.plan.Plan;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.plan.Reason;
import io.clustersecret.controller.plan.Wanted;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.queue.Workers;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Brings one (ClusterSecret, namespace) pair to its wanted state: look, decide, write, look again.
 */
final class Convergence {
  /** A plan that is on its way may be the one that we had, which would then queue nothing. */
  static final Duration UNTIL_PLANNED = Duration.ofSeconds(1);

  /** Enough for the longest honest path. More means that someone is racing us. */
  private static final int MOST_STEPS = 6;

  /** What a mutating webhook made of what we sent. */
  private record Alteration(Content sent, @Nullable Content stored) {}

  private final Caches caches;
  private final Planner planner;
  private final Confirmations confirmations;
  private final CopyWriter writer;
  private final Survey survey;
  private final Repairs repairs;
  private final Rollouts rollouts;
  private final Map<CopyKey, Obstacle> failures = new ConcurrentHashMap<>();
  private final Map<CopyKey, Alteration> alterations = new ConcurrentHashMap<>();

  /** Where a write is under way, or may have been carried out though no reply said so. */
  private final Map<CopyKey, Place> doubts = new ConcurrentHashMap<>();

  Convergence(
      Caches caches,
      Planner planner,
      Confirmations confirmations,
      CopyWriter writer,
      Survey survey,
      Repairs repairs,
      Rollouts rollouts) {
    this.caches = caches;
    this.planner = planner;
    this.confirmations = confirmations;
    this.writer = writer;
    this.survey = survey;
    this.repairs = repairs;
    this.rollouts = rollouts;
  }

  @Nullable Obstacle failure(CopyKey key) {
    return failures.get(key);
  }

  boolean isInDoubt(CopyKey key) {
    return doubts.containsKey(key);
  }

  /** Returns how long to wait before going on; empty when nothing is left to do. */
  Optional<Duration> run(WorkQueue.Job<CopyKey> job) throws ApiFailure, InterruptedException {
    try {
      return converge(job.key(), System.nanoTime() - job.waitedNanos());
    } catch (ApiFailure e) {
      if (Workers.isNews(e, job)) {
        failures.put(job.key(), new Obstacle(Reason.WriteFailed, e.getMessage()));
      }
      throw e;
    }
  }

  private Optional<Duration> converge(CopyKey key, long queuedNanos)
      throws ApiFailure, InterruptedException {
    resolveDoubt(key);
    for (int i = 0; i < MOST_STEPS; i++) {
      Wanted wanted = planner.wanted(key.clusterSecret());
      KnownNamespace namespace = caches.namespaces().get(key.namespace());
      if (wanted == null) {
        return Optional.of(UNTIL_PLANNED);
      }
      Survey.Step step = namespace == null ? null : survey.next(wanted, namespace.view());
      if (namespace == null || step == null) {
        failures.remove(key);
        alterations.remove(key);
        return Optional.empty();
      }
      if (!(step.action() instanceof Action.Write write)) {
        writer.read(step.place());
        continue;
      }
      long planMadeAt = wanted instanceof Plan plan ? plan.madeAt() : Moment.NEVER;
      Optional<Duration> delay =
          write instanceof Action.Delete ? Optional.empty() : repairs.delay(key, planMadeAt);
      if (delay.isPresent()) {
        failures.put(key, repairs.explain(key));
        return delay;
      }

      SecretRecord existing = step.existing();
      long secretSeenAt = existing == null ? caches.secrets().lastRemoval() : existing.seenAt();
      confirmations.require(
          wanted.name(),
          wanted.basis(),
          Math.max(planMadeAt, Math.max(namespace.seenAt(), secretSeenAt)));
      if (write instanceof Action.Recreate recreate && isFutile(key, step.place(), recreate)) {
        throw altered();
      }
      Optional<SecretReply> stored;
      try {
        stored = attempt(key, step.place(), write, queuedNanos);
      } catch (ApiFailure e) {
        lookAgain(step.place(), write, e);
        continue;
      }
      repairs.wrote(key, planMadeAt);
      if (write instanceof Action.Delivery delivery
          && stored.isPresent()
          && !isStoredAsSent(wanted, namespace, stored.get())) {
        alterations.put(key, new Alteration(delivery.payload().content(), stored.get().content()));
        throw altered();
      }
    }
    throw new ApiFailure(ApiFailure.Reason.Conflict, "the Secret keeps changing");
  }

  /** Reads the Secret if the failure may mean that it is not as we thought; otherwise fails. */
  private void lookAgain(Place place, Action.Write write, ApiFailure failure)
      throws ApiFailure, InterruptedException {
    boolean create = write instanceof Action.Create;
    switch (failure.reason()) {
      case AlreadyExists, Conflict -> writer.read(place);
      case NotFound -> {
        if (create) {
          throw failure;
        }
        writer.read(place);
      }
      case Quota, Denied -> {
        // Admission answers before storage, so its refusal can hide a Secret that is there.
        if (!create || caches.secrets().get(place) != null) {
          throw failure;
        }
        writer.read(place);
        if (caches.secrets().get(place) == null) {
          throw failure;
        }
      }
      default -> throw failure;
    }
  }

  private Optional<SecretReply> attempt(
      CopyKey key, Place place, Action.Write write, long queuedNanos)
      throws ApiFailure, InterruptedException {
    doubts.put(key, place);
    try {
      Optional<SecretReply> stored = writer.write(place, write);
      // Counted while still in doubt, so that status never ends a rollout without its last write.
      rollouts.wrote(key.clusterSecret(), write, queuedNanos);
      doubts.remove(key);
      return stored;
    } catch (ApiFailure e) {
      if (!e.isInconclusive()) {
        doubts.remove(key);
      } else if (e.retryAfter().isZero()) {
        // A server that asked for time gets it; the next attempt then begins with this read.
        resolveDoubt(key);
      }
      throw e;
    }
  }

  private void resolveDoubt(CopyKey key) throws ApiFailure, InterruptedException {
    Place place = doubts.get(key);
    if (place != null) {
      writer.read(place);
      doubts.remove(key);
    }
  }

  /** A mutating webhook can change what we send, and sending it again at once would never end. */
  private boolean isStoredAsSent(Wanted wanted, KnownNamespace namespace, SecretReply reply) {
    SecretRecord stored = caches.secrets().get(reply.place());
    return stored == null
        || stored.version() != reply.version()
        || stored.marks().deleting()
        || Decision.decide(wanted, namespace.view(), reply.place(), stored, survey)
            instanceof Action.Synced;
  }

  /** Whether the copy is what came of sending this very data, and the same would happen again. */
  private boolean isFutile(CopyKey key, Place place, Action.Recreate action)
      throws ApiFailure, InterruptedException {
    return new Alteration(action.payload().content(), action.judged().content())
            .equals(alterations.get(key))
        && writer.wouldBeAltered(place, action);
  }

  private static ApiFailure altered() {
    return new ApiFailure(
        ApiFailure.Reason.Denied, "a mutating admission webhook changes the copy as we write it");
  }
}
