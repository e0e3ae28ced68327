package io.clustersecret.controller;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.copy.CopyReconciler;
import io.clustersecret.controller.copy.ExistingCopies;
import io.clustersecret.controller.copy.Survey;
import io.clustersecret.controller.finalizer.NamespaceFinalizers;
import io.clustersecret.controller.leader.Election;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.Confirmations;
import io.clustersecret.controller.plan.NamespaceChecks;
import io.clustersecret.controller.plan.PlanStore;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.pullsecret.ListOwnership;
import io.clustersecret.controller.queue.Pacing;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.queue.Workers;
import io.clustersecret.controller.record.Records;
import io.clustersecret.controller.remote.Remotes;
import io.clustersecret.controller.rollout.RolloutLoop;
import io.clustersecret.controller.rollout.RolloutStates;
import io.clustersecret.controller.source.Bodies;
import io.clustersecret.controller.source.SourceReader;
import io.clustersecret.controller.status.NamespaceEvents;
import io.clustersecret.controller.status.Reporter;
import io.clustersecret.controller.status.StuckNamespaces;
import io.clustersecret.controller.takeover.KopfLeftovers;
import io.clustersecret.controller.trust.Trust;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Wires, starts and stops everything that exists only while this replica leads. */
final class LeaderTerm implements Election.Work {
  private static final int PLANNERS = 8;
  private static final int FINALIZER_WORKERS = 8;
  private static final int REPORTERS = 4;
  private static final int LIST_WORKERS = 2;
  private static final int ROLLOUT_WORKERS = 4;

  /**
   * The leader's settings.
   *
   * @param rateLimit requests a second; 0 for no limit
   * @param finalizable the namespaces that may have our finalizer
   * @param lease as {@code namespace/name}
   */
  record Options(
      Settings settings,
      int workers,
      double rateLimit,
      Predicate<String> finalizable,
      Duration watchTimeout,
      String lease) {}

  private final Caches caches;
  private final Metrics metrics;
  private final Workers workers;
  private final Api sleepingApi;
  private final WorkQueue<CopyKey> copies;
  private final StuckNamespaces stuck;
  private final Remotes remotes;
  private final Survey survey;
  private final Planner planner;
  private final Dispatcher dispatcher;
  private final HeadStart headStart;
  private final FreshLists secretLists;
  private final Runnable resign;
  private final Thread starter = new Thread(this::begin, "term");
  private final AtomicBoolean over = new AtomicBoolean();
  private boolean inHeadStart;

  LeaderTerm(
      Api shared,
      Caches caches,
      FreshLists namespaceLists,
      FreshLists secretLists,
      Runnable resign,
      Metrics metrics,
      Options options,
      InstantSource clock,
      InstantSource wallClock) {
    this.caches = caches;
    this.metrics = metrics;
    this.secretLists = secretLists;
    this.resign = resign;

    Pacing pacing = new Pacing(options.rateLimit(), clock);
    Api api = shared.behind(this::refuseOnceOver).behind(pacing);
    sleepingApi = shared.behind(this::refuseOnceOver).behind(pacing.sleeping());

    WorkQueue<String> planning = WorkQueue.ofNames(PLANNERS, pacing, clock);
    copies =
        new WorkQueue<>(
            options.workers(), CopyKey::clusterSecret, CopyKey::namespace, pacing, clock);
    WorkQueue<String> finalizers = WorkQueue.ofNames(FINALIZER_WORKERS, pacing, clock);
    finalizers.giveWayTo(copies, Duration.ofMillis(250));
    WorkQueue<String> pullSecretLists = WorkQueue.ofNames(LIST_WORKERS, pacing, clock);
    WorkQueue<String> reports = WorkQueue.ofNames(REPORTERS, pacing, clock);
    WorkQueue<String> kopfLeftovers = WorkQueue.ofNames(1, pacing, clock);

    NamespaceEvents namespaceEvents = new NamespaceEvents(api, pacing, metrics, clock, wallClock);
    namespaceEvents.queue().giveWayTo(copies, Duration.ofSeconds(30));
    stuck = new StuckNamespaces(namespaceEvents);
    Outcomes outcomes = new Outcomes();
    Records records = new Records(api, caches.records(), metrics);
    Trust trust = new Trust(api, caches, records);
    RolloutStates rolloutStates = new RolloutStates();
    Reporter reporter =
        new Reporter(
            api,
            caches,
            options.lease(),
            outcomes,
            rolloutStates,
            trust.reports(),
            reports,
            namespaceEvents,
            metrics,
            clock,
            wallClock);
    PlanStore plans = new PlanStore(caches.clusterSecrets());
    remotes = new Remotes(api, caches, options.watchTimeout(), clock);
    Bodies bodies = new Bodies(new SourceReader(api, remotes, caches, options.settings(), clock));
    Confirmations confirmations = new Confirmations(api, options.settings(), plans, clock);
    NamespaceChecks namespaceChecks =
        new NamespaceChecks(
            api, caches.namespaces(), namespaceLists, outcomes::namespacesOf, clock);

    Pipeline pipeline =
        new Pipeline(
            caches, plans, bodies, confirmations, namespaceChecks, copies, outcomes, clock);
    CopyReconciler copyReconciler = new CopyReconciler(api, pipeline, metrics);
    survey = copyReconciler.newSurvey();

    planner =
        new Planner(
            api,
            caches,
            namespaceLists,
            bodies,
            plans,
            confirmations,
            namespaceChecks,
            records,
            trust,
            rolloutStates,
            survey,
            planning,
            clock);
    remotes.reportTo(source -> caches.interests().readersOf(source).forEach(planner::replan));
    WorkQueue<String> rollouts = WorkQueue.ofNames(ROLLOUT_WORKERS, pacing, clock);
    RolloutLoop rolloutLoop =
        new RolloutLoop(
            api, pipeline, records, trust, rolloutStates, rollouts, metrics, planner, reporter);
    Consumer<String> recheck =
        name -> {
          rolloutLoop.changed(name);
          reporter.changed(name);
        };
    outcomes.reportTo(recheck);
    trust.reports().reportTo(planner::replan, recheck);
    NamespaceFinalizers namespaceFinalizers =
        new NamespaceFinalizers(
            api, caches, outcomes, stuck, metrics, options.finalizable(), clock);
    dispatcher =
        new Dispatcher(
            pipeline,
            planner,
            records,
            copyReconciler,
            reporter,
            namespaceFinalizers,
            new Dispatcher.Chores(
                finalizers,
                pullSecretLists,
                kopfLeftovers,
                rolloutLoop::changed,
                remotes::tidy,
                trust.reports()::edited));

    headStart = new HeadStart(sleepingApi, pipeline, planner, survey);
    workers = new Workers(metrics, clock);
    workers.add("plan the ClusterSecret", planning, planner);
    workers.add("sync the copy of", copies, copyReconciler, this::isCountedInStatus);
    workers.add("set the finalizers of the namespace", finalizers, namespaceFinalizers);
    workers.add(
        "give up the imagePullSecrets of the ServiceAccount",
        pullSecretLists,
        new ListOwnership(api, caches.accounts(), metrics));
    workers.add("move on the rollout of", rollouts, rolloutLoop);
    workers.add("write the Event of", namespaceEvents.queue(), namespaceEvents);
    workers.add("report the status of", reports, reporter);
    workers.add(
        "clear kopf's leftovers from",
        kopfLeftovers,
        new KopfLeftovers(api, caches.clusterSecrets(), metrics, clock));
  }

  @Override
  public void start() {
    inHeadStart = !secretLists.isSynced();
    if (inHeadStart) {
      dispatcher.beginHeadStart(headStart);
    }
    lead();

    starter.start();
  }

  @Override
  public void stop(Duration grace) throws InterruptedException {
    caches.reportTo(change -> {});
    starter.interrupt();
    starter.join();
    workers.stop(grace);
    over.set(true);
    remotes.close();
    metrics.stoppedLeading();
  }

  private void begin() {
    try {
      if (inHeadStart) {
        workers.start();
        if (!headStart.run(secretLists)) {
          // This replica can revoke nothing and release no namespace, and another may be able to.
          resign.run();
          return;
        }
      }
      Set<Kind> unread = caches.objects().unreadKinds();
      // No survey may count as complete before catchUp has named the namespaces that hold copies.
      boolean reading = inHeadStart || !unread.isEmpty();
      if (reading) {
        survey.beginReadingCopies();
      }
      dispatcher.endHeadStart();
      dispatcher.catchUp();
      // One that was deleted meanwhile may have left nothing by which catchUp would find it.
      headStart.planned().forEach(planner::replan);
      if (!inHeadStart) {
        workers.start();
      }
      if (reading) {
        readCopies(unread);
        survey.endReadingCopies().forEach(planner::resurvey);
      }
    } catch (InterruptedException termIsOver) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Each copy is put right as soon as it is read. If a list fails, the workers read the rest one by
   * one.
   */
  private void readCopies(Set<Kind> kinds) throws InterruptedException {
    for (Kind kind : kinds) {
      for (String part : caches.scope().parts()) {
        ExistingCopies.read(
            sleepingApi,
            kind,
            part,
            copy -> {
              caches.feed(kind, part).learn(copy);
              String owner = Marks.ownerOf(kind, copy.metadata());
              if (owner != null) {
                survey.visit(new CopyKey(owner, copy.place().namespace()));
              }
            });
      }
    }
  }

  /** Replaces {@link #start} for a test that runs the jobs itself, one at a time. */
  Workers startWithoutThreads() {
    lead();
    dispatcher.catchUp();
    return workers;
  }

  private void lead() {
    metrics.startedLeading();
    metrics.followQueue(copies::depth);
    metrics.followStuckNamespaces(stuck::count);
    metrics.followRemotes(remotes::health);
    caches.reportTo(dispatcher);
  }

  private boolean isCountedInStatus(CopyKey key) {
    KnownNamespace namespace = caches.namespaces().get(key.namespace());
    return caches.clusterSecrets().get(key.clusterSecret()) != null
        && namespace != null
        && !namespace.view().isTerminating();
  }

  /** A worker that outlives its term must send nothing, even if this replica is elected again. */
  private void refuseOnceOver(Request request) throws ApiFailure {
    if (over.get()) {
      throw new ApiFailure(ApiFailure.Reason.NotLeader, "this replica's term is over");
    }
  }
}
