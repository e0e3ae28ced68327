package io.clustersecret.controller.copy;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.Decision;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.ObjectIndex;
import io.clustersecret.controller.cache.ObjectReply;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.WriteTotals;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.queue.ByteBudget;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.rival.Repairs;
import io.clustersecret.controller.source.CopyBody;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes one decided write through the checks that come before it, and judges how it ended. */
final class Writes {
  /** Large writes take turns, to spare the memory of the API server and of every webhook. */
  private static final int LARGE_BYTES = 4 << 20;

  /** A write that takes longer is waiting for something, and must not hold up the others. */
  private static final Duration SLOW_WRITE = Duration.ofSeconds(1);

  private final Pipeline pipeline;
  private final CopyWriter writer;
  private final CopyAttempts attempts;
  private final Repairs<CopyKey> repairs;
  private final RenameRings rings;
  private final ByteBudget largeWrites;

  Writes(
      Pipeline pipeline,
      CopyWriter writer,
      CopyAttempts attempts,
      Repairs<CopyKey> repairs,
      RenameRings rings) {
    this.pipeline = pipeline;
    this.writer = writer;
    this.attempts = attempts;
    this.repairs = repairs;
    this.rings = rings;
    this.largeWrites = new ByteBudget(LARGE_BYTES, SLOW_WRITE, pipeline.clock());
  }

  /**
   * Returns true if the write was carried out. Returns false if the object was not as the index
   * showed it; the index is then up to date.
   */
  boolean carryOut(
      Job<CopyKey> job, VersionedPlan planned, Situation situation, Situation.Step step)
      throws ApiFailure, NotYet {
    CopyKey key = job.key();
    Action.Write write = (Action.Write) step.action();
    if (!(write instanceof Action.Delete)) {
      giveWayToRival(key, planned);
    }
    Payload payload = write instanceof Action.Delivery delivery ? delivery.payload() : null;
    try (ByteBudget.Share share = largeWrites.take(payload == null ? 0 : payload.size())) {
      // Get the body before confirming. Otherwise a source that keeps changing could replace it
      // during every confirmation.
      CopyBody body = payload == null ? null : bodyOf(planned, payload);
      Moment confirmAfter =
          body == null
              ? situation.namespace().seenAt()
              : pipeline.namespaceChecks().require(planned, situation.namespace());
      confirm(planned, situation, step.facts(), confirmAfter);
      if (body != null && write instanceof Action.Recreate recreate) {
        refuseIfFutile(key, step, recreate, body);
      }
      Optional<ObjectReply> stored;
      try {
        stored = attempt(job, step, write, body);
      } catch (ApiFailure e) {
        readAgainOrFail(key, planned, step.place(), write, e);
        return false;
      }
      repairs.wrote(key, planned.madeAt());
      if (payload != null && stored.isPresent() && !isStoredAsSent(step, payload, stored.get())) {
        attempts.altered(
            key, new CopyAttempts.Alteration(payload.content(), stored.get().content()));
        throw altered();
      }
      return true;
    }
  }

  /** Reads the object if the last write may have been carried out without a reply. */
  void resolveDoubt(CopyKey key) throws ApiFailure, NotYet {
    Place place = attempts.doubt(key);
    if (place != null) {
      writer.read(place);
      attempts.endDoubt(key);
    }
  }

  private void giveWayToRival(CopyKey key, VersionedPlan planned) throws NotYet {
    Optional<Duration> delay = repairs.delay(key, planned.madeAt());
    if (delay.isPresent()) {
      attempts.failed(
          key, repairs.explain(key, "our writes; stop it, or give the copy another name"));
      throw NotYet.before(delay.get());
    }
  }

  private void confirm(
      VersionedPlan planned, Situation situation, PlaceFacts facts, Moment confirmAfter)
      throws ApiFailure, NotYet {
    CachedObject existing = facts.existing();
    Moment objectSeenAt =
        existing == null
            ? pipeline.caches().objects().removalSeenAt(facts.place())
            : existing.seenAt();
    Moment cause = objectSeenAt.orLater(confirmAfter);
    pipeline.confirmations().require(planned, cause);
    if (planned.name().equals(facts.heir())) {
      NamespaceView namespace = situation.namespace().view();
      List<RenameRings.Handover> ring = rings.handovers(namespace, facts.copySpec());
      for (RenameRings.Handover handover : ring) {
        pipeline.confirmations().require(handover.holder(), cause.orLater(planned.madeAt()));
      }
      rings.promise(namespace, ring);
    }
  }

  private CopyBody bodyOf(VersionedPlan planned, Payload payload) throws ApiFailure, NotYet {
    CachedClusterSecret cached = pipeline.caches().clusterSecrets().get(planned.name());
    Optional<CopyBody> body =
        cached != null && cached.edition().equals(planned.edition())
            ? pipeline.bodies().find(cached, payload, planned.storedAt(payload))
            : Optional.empty();
    // Without a body the payload is out of date, and the watch is about to bring a new plan.
    return body.orElseThrow(() -> pipeline.plans().untilPlanned(planned.name(), planned));
  }

  /**
   * Refuses to delete and create a copy again if a mutating webhook changed this same data last
   * time, and a dry run shows that it still would.
   */
  private void refuseIfFutile(
      CopyKey key, Situation.Step step, Action.Recreate action, CopyBody body) throws ApiFailure {
    var same = new CopyAttempts.Alteration(action.payload().content(), action.judged().content());
    if (same.equals(attempts.alteration(key))
        && writer.wouldBeAltered(step.facts().copySpec(), step.place(), body)) {
      throw altered();
    }
  }

  private Optional<ObjectReply> attempt(
      Job<CopyKey> job, Situation.Step step, Action.Write write, @Nullable CopyBody body)
      throws ApiFailure, NotYet {
    CopyKey key = job.key();
    Instant queuedAt = pipeline.clock().instant().minus(job.waited());
    attempts.beginDoubt(key, step.place());
    try {
      Optional<ObjectReply> stored =
          writer.write(step.facts().copySpec(), step.place(), write, body);
      // Count the write before ending the doubt, so that status never reports a finished rollout
      // without its last write.
      WriteTotals done = WriteTotals.of(write, queuedAt, pipeline.clock().instant());
      pipeline.outcomes().wrote(key.clusterSecret(), done);
      if (step.facts().isForeign()
          && step.facts().copySpec().conflictPolicy() == ConflictPolicy.Replace) {
        pipeline.outcomes().overwrote(key.clusterSecret(), step.place());
      }
      attempts.endDoubt(key);
      return stored;
    } catch (NotYet neverSent) {
      attempts.endDoubt(key);
      throw neverSent;
    } catch (ApiFailure e) {
      if (!e.isInconclusive()) {
        attempts.endDoubt(key);
      } else if (e.retryAfter().isZero()) {
        // Read at once, unless the server sent Retry-After. The next attempt then does the read.
        resolveDoubt(key);
      }
      throw e;
    }
  }

  /** Reads the object if the failure may mean that it is not as we thought; otherwise fails. */
  private void readAgainOrFail(
      CopyKey key, VersionedPlan planned, Place place, Action.Write write, ApiFailure failure)
      throws ApiFailure, NotYet {
    boolean create = write instanceof Action.Create;
    ObjectIndex objects = pipeline.caches().objects();
    switch (failure.reason()) {
      case AlreadyExists, Conflict -> writer.read(place);
      case NotFound -> {
        if (create) {
          throw failure;
        }
        writer.read(place);
      }
      case Quota, Denied, Forbidden, Invalid -> {
        // These checks come before storage, so their refusal can hide an object that is there.
        if (!create || objects.get(place) != null || attempts.wasFoundFree(key, planned)) {
          throw failure;
        }
        writer.read(place);
        if (objects.get(place) == null) {
          attempts.foundFree(key, planned);
          throw failure;
        }
      }
      default -> throw failure;
    }
  }

  /**
   * False if a mutating webhook changed what we sent. Writing again at once would then never end.
   */
  private boolean isStoredAsSent(Situation.Step step, Payload payload, ObjectReply reply) {
    CachedObject stored = pipeline.caches().objects().get(step.place());
    if (stored == null || !stored.version().equals(reply.version()) || stored.marks().deleting()) {
      return true;
    }
    PlaceFacts now =
        new PlaceFacts(step.facts().copySpec(), step.place(), stored, false, false, true, null);
    return Decision.decide(new DesiredState.Present(payload), now) instanceof Action.Synced;
  }

  private static ApiFailure altered() {
    return new ApiFailure(
        ApiFailure.Reason.Denied, "a mutating admission webhook changes the copy as we write it");
  }
}
