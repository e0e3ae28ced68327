package io.clustersecret.controller.copy;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Confirmations;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.plan.Obstacle;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.plan.Wanted;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.queue.Workers;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Queues the (ClusterSecret, namespace) pairs in which something is to be done. */
public final class Copies {

  private final Caches caches;
  private final Planner planner;
  private final CopyWriter writer;
  private final Metrics metrics;
  private final Consumer<String> progress;
  private final Survey survey;
  private final Convergence convergence;
  private final WorkQueue<CopyKey> pairs;
  private final WorkQueue<String> surveys = WorkQueue.ofNames(1);
  private final Repairs repairs = new Repairs(System::nanoTime);
  private final Rollouts rollouts = new Rollouts();
  private volatile boolean existingRead;

  /** {@code progress} hears the name of a ClusterSecret whose status may have changed. */
  public Copies(
      Api api,
      Caches caches,
      Planner planner,
      Confirmations confirmations,
      Metrics metrics,
      int workers,
      Consumer<String> progress) {
    this.caches = caches;
    this.planner = planner;
    this.writer = new CopyWriter(api, caches.secrets(), metrics);
    this.metrics = metrics;
    this.progress = progress;
    this.survey = new Survey(caches);
    this.convergence =
        new Convergence(caches, planner, confirmations, writer, survey, repairs, rollouts);
    this.pairs =
        new WorkQueue<>(workers, CopyKey::clusterSecret, CopyKey::namespace, System::nanoTime);
  }

  /**
   * From now on copies are made, repaired and revoked. Comparing them waits for {@link
   * #readExisting}.
   */
  public void start(Workers workers) {
    metrics.followQueue(pairs::depth);
    workers.start("survey the copies of", surveys, job -> survey(job.key()), name -> false);
    workers.start(
        "sync the copy of", pairs, this::reconcile, key -> survey.exists(key.clusterSecret()));
  }

  /** Returns once the bytes of the existing copies are known, and the wrong ones will be queued. */
  public void readExisting() throws InterruptedException {
    writer.readAll();
    existingRead = true;
    caches.clusterSecrets().values().forEach(definition -> rollOut(definition.name()));
  }

  /**
   * Queues the namespaces in which something is to be done, behind more urgent work. A worker that
   * is busy with an older plan looks again after its write.
   */
  public void rollOut(String clusterSecret) {
    surveys.add(clusterSecret);
  }

  public void check(CopyKey key) {
    pairs.addUrgent(key);
  }

  /** Someone else changed or deleted this copy. */
  public void disturbed(CopyKey key, @Nullable String editor) {
    repairs.disturbed(key, editor);
    check(key);
  }

  /** Why the last attempt failed, if it did. */
  public @Nullable Obstacle failure(CopyKey key) {
    return convergence.failure(key);
  }

  /** Whether one of our own writes may have changed the Secret without the index knowing. */
  public boolean isInDoubt(CopyKey key) {
    return convergence.isInDoubt(key);
  }

  public Rollouts rollouts() {
    return rollouts;
  }

  private void survey(String clusterSecret) {
    Wanted wanted = planner.wanted(clusterSecret);
    if (wanted == null) {
      surveys.addAfter(clusterSecret, Convergence.UNTIL_PLANNED);
      return;
    }
    for (KnownNamespace namespace : caches.namespaces().values()) {
      Survey.Step step = survey.next(wanted, namespace.view());
      // One list is about to bring what would here cost a request for each copy.
      if (step != null && (existingRead || step.action() instanceof Action.Write)) {
        pairs.add(new CopyKey(clusterSecret, namespace.name()));
      }
    }
  }

  private void reconcile(WorkQueue.Job<CopyKey> job) throws ApiFailure, InterruptedException {
    metrics.waited(job.waitedNanos());
    try {
      convergence.run(job).ifPresent(delay -> pairs.addAfter(job.key(), delay));
    } finally {
      progress.accept(job.key().clusterSecret());
    }
  }
}
