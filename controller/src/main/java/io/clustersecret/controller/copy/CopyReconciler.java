package io.clustersecret.controller.copy;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcome;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.pullsecret.PullSecrets;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.Workers;
import io.clustersecret.controller.rival.Repairs;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Brings one copy key to its desired state: look, decide, write, look again. It records the outcome
 * however that ends.
 */
public final class CopyReconciler implements Reconciler<CopyKey> {
  /** Enough for the longest normal sequence of requests. More means that someone is racing us. */
  private static final int MOST_STEPS = 6;

  /** When to check a pair again if the watch event that it waits for does not come. */
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(5);

  private final Pipeline pipeline;
  private final Metrics metrics;
  private final CopyAttempts attempts = new CopyAttempts();
  private final Repairs<CopyKey> repairs;
  private final RenameRings rings;
  private final Inspector inspector;
  private final CopyWriter writer;
  private final Writes writes;
  private final PullSecrets pullSecrets;

  public CopyReconciler(Api api, Pipeline pipeline, Metrics metrics) {
    this.pipeline = pipeline;
    this.metrics = metrics;
    repairs = new Repairs<>(pipeline.clock());
    rings = new RenameRings(pipeline.caches().objects(), pipeline.plans());
    inspector = new Inspector(pipeline.caches(), rings);
    writer = new CopyWriter(api, pipeline.caches(), attempts, metrics);
    writes = new Writes(pipeline, writer, attempts, repairs, rings);
    pullSecrets = new PullSecrets(api, metrics, pipeline.clock());
  }

  /** Makes the survey that queues keys for this reconciler. */
  public Survey newSurvey() {
    return new Survey(pipeline, inspector, attempts);
  }

  /** Someone else changed or deleted this copy. */
  public void disturbed(CopyKey key, @Nullable String editor) {
    repairs.disturbed(key, editor);
  }

  /** Someone else deleted this copy. If it is made again with the same data, that is no change. */
  public void deleted(CopyKey key, Place place, CachedObject copy) {
    attempts.deleted(key, place, copy);
  }

  /** Someone may have changed this pair's entry in the ServiceAccount. */
  public void disturbed(CopyKey key, String account, @Nullable String editor) {
    pullSecrets.disturbed(key, account, editor);
  }

  @Override
  public void reconcile(Job<CopyKey> job) throws ApiFailure, NotYet {
    metrics.waited(job.waited());
    Pass pass = new Pass(job, pipeline.plans().require(job.key().clusterSecret()));
    try {
      pass.run();
    } catch (ApiFailure e) {
      if (e.reason() == ApiFailure.Reason.Quota) {
        pipeline.caches().quotas().watchIn(job.key().namespace());
      }
      if (job.isWorthReporting(e)) {
        boolean local =
            e.reason() == ApiFailure.Reason.Quota || e.reason() == ApiFailure.Reason.Denied;
        attempts.failed(job.key(), new Explanation(ReadyReason.WriteFailed, e.getMessage(), local));
      }
      pass.look();
      throw e;
    } catch (NotYet wait) {
      pass.look();
      throw wait;
    } catch (RuntimeException bug) {
      attempts.failed(job.key(), new Explanation(ReadyReason.WriteFailed, Workers.BUG));
      pass.look();
      throw bug;
    }
  }

  /**
   * One job. It writes for one plan only. If it followed each newer plan, a source that keeps
   * changing would hold the worker in this namespace while the others wait.
   */
  private final class Pass {
    private final Job<CopyKey> job;
    private final CopyKey key;
    private VersionedPlan planned;
    private boolean wrote;
    private boolean probed;

    Pass(Job<CopyKey> job, VersionedPlan planned) {
      this.job = job;
      this.key = job.key();
      this.planned = planned;
    }

    void run() throws ApiFailure, NotYet {
      Situation situation;
      try {
        situation = checkAwaitedCopy(convergeCopies());
      } catch (ApiFailure copyFailed) {
        setPullSecretsAnyway();
        throw copyFailed;
      }
      if (situation != null && situation.next() != null) {
        pipeline.queue().add(key);
      } else if (situation != null && situation.hasWork()) {
        Optional<PullSecrets.Contest> contest = setPullSecrets(situation);
        contest.ifPresent(held -> attempts.failed(key, held.why()));
        throw NotYet.before(contest.map(PullSecrets.Contest::delay).orElse(LOOK_AGAIN));
      } else {
        attempts.finished(
            key, situation != null && situation.desire().selected() && !situation.isSynced());
        rings.tidy(key.namespace(), situation == null ? null : situation.namespace());
      }
    }

    /** Inspects the namespace, and records how it stands. Null if it does not exist. */
    @Nullable Situation look() {
      Situation situation = inspector.inspect(planned.plan(), key.namespace());
      Outcome outcome =
          situation == null
              ? null
              : situation.outcome(attempts.doubt(key) != null, attempts.failure(key));
      if (!pipeline.outcomes().record(key, planned, outcome)) {
        pipeline.queue().add(key);
      }
      return situation;
    }

    /** Returns once no place needs a request, or the next one is for a newer plan. */
    private @Nullable Situation convergeCopies() throws ApiFailure, NotYet {
      writes.resolveDoubt(key);
      for (int i = 0; i < MOST_STEPS; i++) {
        if (!wrote) {
          planned = pipeline.plans().require(key.clusterSecret());
        }
        Situation situation = look();
        Situation.Step step = situation == null ? null : situation.next();
        if (situation == null || step == null || (wrote && isPlanOutdated())) {
          return situation;
        }
        if (step.action() instanceof Action.Create && planned.plan().isProvisional() && !probed) {
          // A head start lists only copies, so a foreign object may be there.
          writer.read(step.place());
          probed = true;
        } else if (step.action() instanceof Action.Write) {
          wrote |= writes.carryOut(job, planned, situation, step);
        } else {
          writer.read(step.place());
        }
      }
      throw new ApiFailure(ApiFailure.Reason.Conflict, "the copy keeps changing");
    }

    /**
     * Checks that no foreign Secret has the name in our imagePullSecrets entry. The index lacks one
     * that is older than the ClusterSecret, and without data no create reveals it.
     */
    private @Nullable Situation checkAwaitedCopy(@Nullable Situation situation)
        throws ApiFailure, NotYet {
      Place awaited =
          situation == null || situation.next() != null ? null : situation.awaitedCopy();
      if (awaited == null) {
        return situation;
      }
      writer.read(awaited);
      return look();
    }

    private boolean isPlanOutdated() {
      VersionedPlan current = pipeline.plans().current(key.clusterSecret());
      return current == null || !current.madeAt().equals(planned.madeAt());
    }

    private Optional<PullSecrets.Contest> setPullSecrets(Situation situation)
        throws ApiFailure, NotYet {
      for (PullSecrets.Edit edit : situation.edits()) {
        // The webhook may have added the entry for an edition that our watch has yet to show.
        Moment cause = edit.account().seenAt().orLater(situation.namespace().seenAt());
        pipeline.confirmations().require(planned, cause);
      }
      return pullSecrets.apply(key, planned.madeAt(), situation.edits());
    }

    /**
     * Sets the pull secrets after a copy has failed, so that an unwanted entry is still removed.
     */
    private void setPullSecretsAnyway() {
      Situation situation = inspector.inspect(planned.plan(), key.namespace());
      try {
        if (situation != null) {
          setPullSecrets(situation);
        }
      } catch (ApiFailure | NotYet again) {
        // The key is retried anyway, because the copy failed.
      }
    }
  }
}
