package io.clustersecret.controller;

import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.Account;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Change;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.copy.CopyReconciler;
import io.clustersecret.controller.finalizer.NamespaceFinalizers;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.record.Records;
import io.clustersecret.controller.status.Reporter;
import io.clustersecret.controller.takeover.KopfLeftovers;
import io.clustersecret.controller.trigger.SlowPatterns;
import io.clustersecret.controller.trigger.Task;
import io.clustersecret.controller.trigger.Triggers;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands each change's tasks to their queues. It runs on the thread that saw the change. */
final class Dispatcher implements Consumer<Change> {
  /** A deleted copy is normally repaired within this time, so its namespace keeps the finalizer. */
  private static final Duration SETTLING = Duration.ofSeconds(1);

  /** A Python operator that still runs puts its marks back. This pause keeps us from racing it. */
  private static final Duration KOPF_PAUSE = Duration.ofSeconds(1);

  /** The work other than planning, writing copies and reporting status. Keys are objects' names. */
  record Chores(
      WorkQueue<String> finalizers,
      WorkQueue<String> pullSecretLists,
      WorkQueue<String> kopfLeftovers,
      Consumer<String> rollouts,
      Runnable tidyRemotes,
      Consumer<Change.OfClusterSecret> trust) {}

  private final Pipeline pipeline;
  private final Planner planner;
  private final Records records;
  private final CopyReconciler copyReconciler;
  private final Reporter reporter;
  private final NamespaceFinalizers finalizers;
  private final Chores chores;
  private final SlowPatterns patterns;
  private final Triggers triggers;
  private volatile @Nullable HeadStart headStart;

  Dispatcher(
      Pipeline pipeline,
      Planner planner,
      Records records,
      CopyReconciler copyReconciler,
      Reporter reporter,
      NamespaceFinalizers finalizers,
      Chores chores) {
    this.pipeline = pipeline;
    this.planner = planner;
    this.records = records;
    this.copyReconciler = copyReconciler;
    this.reporter = reporter;
    this.finalizers = finalizers;
    this.chores = chores;
    patterns = new SlowPatterns(pipeline.clock());
    triggers = new Triggers(pipeline.caches(), pipeline.outcomes(), patterns);
  }

  @Override
  public void accept(Change change) {
    if (change instanceof Change.OfClusterSecret edit && edit.isNewEdition()) {
      pipeline.confirmations().forget(edit.name());
      patterns.forget(edit.name());
      chores.trust().accept(edit);
      if (edit.before() != null && edit.before().sources().stream().anyMatch(Place::isRemote)) {
        chores.tidyRemotes().run();
      }
    } else if (change instanceof Change.OfRecord record && record.removed()) {
      records.removed(record.clusterSecret());
    } else if (change instanceof Change.OfRegistration) {
      chores.tidyRemotes().run();
    }
    HeadStart standIn = headStart;
    if (standIn == null) {
      triggers.of(change).forEach(this::dispatch);
    } else {
      standIn.accept(change);
    }
  }

  /** Makes plans provisional, and passes changes to the head start in place of the triggers. */
  void beginHeadStart(HeadStart standIn) {
    headStart = standIn;
    planner.setHeadStart(true);
  }

  /** {@link #catchUp} must follow. */
  void endHeadStart() {
    headStart = null;
    planner.setHeadStart(false);
  }

  /** Queues whatever may have changed while this replica was not the leader. */
  void catchUp() {
    Caches caches = pipeline.caches();
    Set<String> names = new TreeSet<>();
    for (KnownNamespace namespace : caches.namespaces().values()) {
      chores.finalizers().add(namespace.name());
      for (String owner : caches.ownersIn(namespace.name())) {
        pipeline.outcomes().expect(new CopyKey(owner, namespace.name()));
        names.add(owner);
      }
    }
    for (CachedClusterSecret cached : caches.clusterSecrets().values()) {
      names.add(cached.name());
      if (KopfLeftovers.areOn(cached)) {
        dispatch(new Task.ClearKopf(cached.name()));
      }
    }
    names.addAll(caches.records().owners());
    names.forEach(planner::replan);
    caches.revisions().owners().forEach(chores.rollouts());
    caches.accounts().values().stream()
        .filter(Account::wouldConflict)
        .forEach(account -> chores.pullSecretLists().add(account.key()));
  }

  private void dispatch(Task task) {
    if (task instanceof Task.SyncCopy sync) {
      sync(sync.key(), sync.urgent());
    } else if (task instanceof Task.Repair repair) {
      copyReconciler.disturbed(repair.key(), repair.editor());
      sync(repair.key(), true);
    } else if (task instanceof Task.NoteDeletedCopy deleted) {
      copyReconciler.deleted(deleted.key(), deleted.place(), deleted.copy());
    } else if (task instanceof Task.NoteChangedEntries repair) {
      copyReconciler.disturbed(repair.key(), repair.account(), repair.editor());
    } else if (task instanceof Task.GiveUpList giveUp) {
      chores.pullSecretLists().add(giveUp.account());
    } else if (task instanceof Task.NoteLostFinalizer lost) {
      finalizers.disturbed(lost.namespace());
    } else if (task instanceof Task.CheckFinalizer check) {
      switch (check.when()) {
        case AT_ONCE -> chores.finalizers().addUrgent(check.namespace());
        case AFTER_THE_COPIES -> chores.finalizers().add(check.namespace());
        case ONCE_SETTLED -> chores.finalizers().addAfter(check.namespace(), SETTLING);
      }
    } else if (task instanceof Task.Replan replan) {
      planner.replan(replan.clusterSecret());
    } else if (task instanceof Task.CheckRollout check) {
      chores.rollouts().accept(check.clusterSecret());
    } else if (task instanceof Task.Report report) {
      reporter.changed(report.clusterSecret());
    } else {
      chores.kopfLeftovers().addAfter(((Task.ClearKopf) task).clusterSecret(), KOPF_PAUSE);
    }
  }

  private void sync(CopyKey key, boolean urgent) {
    pipeline.outcomes().expect(key);
    if (urgent) {
      pipeline.queue().addUrgent(key);
    } else {
      pipeline.queue().add(key);
    }
    // Status must show the namespace as pending, even if the key waits long for a worker.
    reporter.changed(key.clusterSecret());
  }
}
