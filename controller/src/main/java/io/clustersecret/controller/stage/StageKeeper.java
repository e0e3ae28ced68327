package io.clustersecret.controller.stage;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.stage.Progress;
import io.clustersecret.common.stage.StageGate;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.plan.Planned;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.plan.Plans;
import io.clustersecret.controller.plan.Revisions;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;

/**
 * Has a ClusterSecret planned again when its revision is due to move on. So the planner reads no
 * source while a stage merely waits.
 */
public final class StageKeeper implements Reconciler<String> {
  private static final Duration GATHERING = Duration.ofMillis(200);

  private final Caches caches;
  private final Plans plans;
  private final Consumer<String> onWaitOver;
  private final Stager stager;
  private final Observations observations;
  private final Planner planner;
  private final WorkQueue<String> queue;
  private final InstantSource serverClock;

  /** {@code onWaitOver} is called when a stage's wait ends, so that status can ask for approval. */
  public StageKeeper(
      Caches caches,
      Plans plans,
      Stager stager,
      Observations observations,
      Planner planner,
      WorkQueue<String> queue,
      InstantSource serverClock,
      Consumer<String> onWaitOver) {
    this.onWaitOver = onWaitOver;
    this.caches = caches;
    this.plans = plans;
    this.stager = stager;
    this.observations = observations;
    this.planner = planner;
    this.queue = queue;
    this.serverClock = serverClock;
  }

  /** Does nothing for a ClusterSecret without revisions. */
  public void changed(String name) {
    if (stager.knows(name)) {
      queue.addAfter(name, GATHERING);
    }
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure {
    String name = job.key();
    Definition definition = caches.clusterSecrets().get(name);
    RolloutPolicy policy = definition == null ? null : definition.rollout();
    Planned planned = plans.current(name);
    if (definition != null
        && policy != null
        && planned != null
        && planned.revisions() instanceof Revisions.Known known) {
      Progress progress = known.newest();
      Instant now = serverClock.instant();
      if (!StageGate.advance(
              progress,
              policy,
              definition.edition().steering(),
              observations.evidence(definition),
              now)
          .equals(progress)) {
        planner.replan(name);
      }
      Stage stage = progress.presentStage(policy.stages());
      Instant end = stage == null ? null : progress.endOfWait(stage);
      if (end != null && end.isAfter(now)) {
        queue.addAfter(name, Duration.between(now, end));
      } else if (end != null) {
        onWaitOver.accept(name);
      }
    }
    stager.sweep(name, definition);
  }
}
