package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.clustersecret.common.consumer.PodView;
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
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.metrics.StatusSample;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.outcome.WriteTotals;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.rollout.ConsumerReport;
import io.clustersecret.controller.rollout.RolloutListener;
import io.clustersecret.controller.rollout.RolloutStates;
import io.clustersecret.controller.rollout.StageReport;
import io.clustersecret.controller.trust.TrustReports;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reports on each ClusterSecret when its tally has changed. Writes of status are a second apart,
 * with one exception: if status shows pending or failing copies and none is left, it is written at
 * once, since users wait for that.
 */
public final class Reporter implements Reconciler<String>, RolloutListener {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** A small rollout ends within this, and then needs one write of status rather than two. */
  private static final Duration GATHERING = Duration.ofMillis(100);

  /** How long status waits for the rollout loop, which spares a write that says "Checking". */
  private static final Duration HOLD = Duration.ofSeconds(2);

  /** The same for a new leader that finds nothing new. It may have to list every Pod first. */
  private static final Duration FIRST_HOLD = Duration.ofMinutes(1);

  private static final RolloutStates.Report UNKNOWN_TO_LOOP =
      new RolloutStates.Report(StageReport.unknown(null), ConsumerReport.CHECKING, false);

  /**
   * What has been reported for one ClusterSecret. Only the worker that holds its key changes it.
   */
  private final class ReportState {
    final String uid;
    final StatusLog log;
    final ClusterSecretEvents events;
    final TenantEvents tenants;
    final DataChanges data = new DataChanges();
    volatile Instant quietUntil = Instant.MIN;

    /** Whether the last write of status showed copies that were pending or failing. */
    volatile boolean showedUnfinished;

    /** Until when status waits for the rollout loop; null if that has settled. */
    @Nullable Instant holdUntil;

    boolean reported;

    /** A rollout that has ended, until its status is stored; otherwise null. */
    @Nullable WriteTotals unannounced;

    ClusterSecretStatus written = ClusterSecretStatus.NONE;
    ResourceVersion writtenAs = ResourceVersion.NONE;

    ReportState(CachedClusterSecret cached) {
      uid = cached.edition().uid();
      log = new StatusLog(cached.name());
      events = new ClusterSecretEvents(new EventWriter(api, metrics), cached.status());
      tenants = new TenantEvents(cached.name(), namespaceEvents, cached.status());
    }
  }

  private final Api api;
  private final Cache<CachedClusterSecret> clusterSecrets;
  private final Installation installation;
  private final Outcomes outcomes;
  private final WorkQueue<String> queue;
  private final RolloutStates rollouts;
  private final TrustReports trust;
  private final NamespaceEvents namespaceEvents;
  private final Metrics metrics;
  private final InstantSource uptime;
  private final InstantSource wallClock;
  private final ProgressWrites progress;
  private final Map<String, ReportState> reportStates = new ConcurrentHashMap<>();

  public Reporter(
      Api api,
      Caches caches,
      String lease,
      Outcomes outcomes,
      RolloutStates rollouts,
      TrustReports trust,
      WorkQueue<String> queue,
      NamespaceEvents namespaceEvents,
      Metrics metrics,
      InstantSource uptime,
      InstantSource wallClock) {
    this.api = api;
    this.clusterSecrets = caches.clusterSecrets();
    this.installation = new Installation(caches.scope(), lease);
    this.outcomes = outcomes;
    this.rollouts = rollouts;
    this.trust = trust;
    this.queue = queue;
    this.namespaceEvents = namespaceEvents;
    this.metrics = metrics;
    this.uptime = uptime;
    this.wallClock = wallClock;
    this.progress = new ProgressWrites(uptime);
  }

  @Override
  public void changed(String name) {
    ReportState state = reportStates.get(name);
    Instant now = uptime.instant();
    boolean quiet =
        state != null
            && state.quietUntil.isAfter(now.plus(GATHERING))
            && !(state.showedUnfinished && outcomes.isFinished(name));
    queue.addAfter(
        name, quiet ? Duration.between(now, requireNonNull(state).quietUntil) : GATHERING);
  }

  @Override
  public void restarted(Workload workload, ObjectName copy) {
    tell(
        new EventDraft(
            EventDraft.Subject.of(workload), false, "Restarted", "restarted" + because(copy)));
  }

  @Override
  public void evicted(PodView pod, ObjectName copy) {
    tell(new EventDraft(EventDraft.Subject.of(pod), false, "Evicted", "evicted" + because(copy)));
  }

  @Override
  public void steered(
      CachedClusterSecret clusterSecret, long revision, ClusterSecretStatus.GivenOrder order) {
    String message =
        order.inWords()
            + " revision "
            + revision
            + (order.stage() == null ? "" : " in the stage " + Text.brief(order.stage()));
    StatusLog.steered(clusterSecret.name(), message);
    tell(new EventDraft(EventDraft.Subject.of(clusterSecret), false, order.order(), message));
  }

  private static String because(ObjectName copy) {
    return " because the data of the " + copy.kind() + " " + copy.name() + " has changed";
  }

  private void tell(EventDraft draft) {
    new EventWriter(api, metrics).record(draft, wallClock.instant());
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure {
    String name = job.key();
    CachedClusterSecret cached = clusterSecrets.get(name);
    ReportState state = stateOf(name, cached);
    Tally tally = outcomes.tally(name).orElse(null);
    Instant now = uptime.instant();
    if (state != null
        && state.quietUntil.isAfter(now)
        && !(state.showedUnfinished && tally != null && tally.isFinished())) {
      queue.addAfter(name, Duration.between(now, state.quietUntil));
      return;
    }
    VersionedPlan planned = tally == null ? null : tally.planned();
    Edition edition = cached == null ? null : cached.edition();
    if (tally == null || !Objects.equals(edition, planned == null ? null : planned.edition())) {
      // The tally is not ready for this edition. The end of its survey queues the key again.
      return;
    }
    RolloutStates.Report fromLoop = null;
    if (cached != null && cached.rollout() != null && planned != null && state != null) {
      fromLoop = rollouts.reportOn(planned, tally).orElse(UNKNOWN_TO_LOOP);
      if (waitsForLoop(cached, state, tally, fromLoop)) {
        return;
      }
    }
    List<Place> overwritten = outcomes.takeOverwritten(name);
    WriteTotals totals = tally.pending() == 0 ? outcomes.takeTotals(name).orElse(null) : null;
    if (totals != null) {
      metrics.propagated(totals.duration());
    }
    if (cached != null && planned != null && state != null) {
      state.log.noteOverwritten(overwritten);
      overwritten.forEach(state.tenants::tellOfOverwritten);
      state.log.note(planned, tally, totals);
      report(job, cached, state, tally, totals, fromLoop);
    } else if (totals != null) {
      StatusLog.cleanedUp(name, totals);
    }
  }

  private boolean waitsForLoop(
      CachedClusterSecret cached, ReportState state, Tally tally, RolloutStates.Report fromLoop) {
    if (fromLoop.settled() || tally.pending() > 0) {
      state.holdUntil = null;
      return false;
    }
    Instant now = uptime.instant();
    if (state.holdUntil == null) {
      VersionedPlan planned = requireNonNull(tally.planned());
      ClusterSecretStatus stored = cached.status();
      boolean nothingNew =
          !state.reported
              && Objects.equals(stored.observedGeneration(), cached.edition().generation())
              && (planned.holdsBack()
                  || planned.plan().standstill() != null
                  || planned
                      .sourceVersions()
                      .equals(Objects.requireNonNullElse(stored.sourceVersions(), Map.of())));
      state.holdUntil = now.plus(nothingNew ? FIRST_HOLD : HOLD);
    }
    if (now.isBefore(state.holdUntil)) {
      queue.addAfter(cached.name(), Duration.between(now, state.holdUntil));
    }
    return now.isBefore(state.holdUntil);
  }

  /** {@code fromLoop} is null without a valid {@code rollout}. */
  private void report(
      Job<String> job,
      CachedClusterSecret cached,
      ReportState state,
      Tally tally,
      @Nullable WriteTotals totals,
      RolloutStates.@Nullable Report fromLoop)
      throws ApiFailure {
    VersionedPlan planned = requireNonNull(tally.planned());
    // The watch may not have brought our last write back yet.
    ClusterSecretStatus stored =
        state.writtenAs.isAfter(cached.version())
            ? state.written
            : cached.status().withOnlyConditions(Statuses.CONDITIONS);
    StageReport stages;
    ConsumerReport consumers;
    if (fromLoop != null) {
      stages = fromLoop.stages();
      consumers = fromLoop.consumers();
    } else if (cached.outline() == null) {
      // An invalid ClusterSecret keeps the condition, so that nobody reads its absence as "no
      // consumer is stale".
      stages = StageReport.unknown(null);
      consumers =
          stored.condition(ConsumerReport.TYPE).isPresent() ? ConsumerReport.CHECKING : null;
    } else {
      stages = StageReport.NONE;
      consumers = null;
    }
    TrustReports.Report ofTrust =
        trust.report(
            cached,
            planned.plan(),
            planned.waitForTrust(),
            () -> Deliveries.of(planned, tally, stages, consumers),
            stored);
    boolean newData = state.data.isNew(planned, stages.status(), stored);
    ClusterSecretStatus status =
        Statuses.next(
            planned,
            tally,
            stages,
            consumers,
            ofTrust,
            installation,
            stored,
            newData,
            wallClock.instant());
    state.reported = true;
    state.log.noteStage(stages.readiness());
    Condition ready = status.readyCondition().orElseThrow();
    metrics.stands(cached.name(), sampleOf(tally, ready, status, consumers));
    ObjectName copy =
        Objects.requireNonNullElse(
            planned.plan().copySpec().target(), new ObjectName(Kind.SECRET, cached.name()));
    state.tenants.tellOfFailures(copy, tally);
    Optional<Duration> delay = progress.delay(job, stored, status);
    if (delay.isPresent()) {
      queue.addAfter(cached.name(), delay.get());
      return;
    }
    if (!status.equals(stored)) {
      state.unannounced = totals != null ? totals : state.unannounced;
      state.showedUnfinished = !tally.isFinished();
      // An early write does not start the second again, so it delays no later one.
      if (!state.quietUntil.isAfter(uptime.instant())) {
        state.quietUntil = uptime.instant().plus(INTERVAL);
      }
      state.writtenAs = write(cached, status, job);
      state.written = status;
    }
    if (newData) {
      state.data.dated(planned);
    }
    state.events.note(cached, ready, tally.pending() == 0, state.unannounced, wallClock.instant());
    state.unannounced = null;
    status
        .condition(ConsumerReport.TYPE)
        .ifPresent(condition -> state.events.noteConsumers(cached, condition, wallClock.instant()));
  }

  private static StatusSample sampleOf(
      Tally tally,
      Condition ready,
      ClusterSecretStatus status,
      @Nullable ConsumerReport consumers) {
    String dataChanged = Statuses.dataChangeTime(status);
    ClusterSecretStatus.Staged rollout = status.rollout();
    return new StatusSample(
        ReadyReason.valueOf(ready.getReason()),
        tally.matched(),
        tally.synced() + tally.heldBack(),
        tally.failures().size(),
        tally.held(),
        dataChanged == null ? null : OffsetDateTime.parse(dataChanged).toInstant(),
        status.certificatesExpire() == null ? null : Instant.parse(status.certificatesExpire()),
        consumers == null
            ? null
            : new StatusSample.OfRollout(
                consumers.stale(),
                consumers.failed(),
                rollout == null ? null : rollout.waitingFor(),
                rollout == null ? 0 : rollout.supersededInARow()));
  }

  /** Null if the ClusterSecret is gone. A new one with the same name gets a new state. */
  private @Nullable ReportState stateOf(String name, @Nullable CachedClusterSecret cached) {
    ReportState state = reportStates.get(name);
    if (state != null && (cached == null || !state.uid.equals(cached.edition().uid()))) {
      reportStates.remove(name);
      metrics.forget(name);
      progress.forget(name);
      state.tenants.withdrawAll();
    }
    return cached == null
        ? null
        : reportStates.computeIfAbsent(name, key -> new ReportState(cached));
  }

  /** Replaces the whole status. It names no version, so it cannot conflict. */
  private ResourceVersion write(
      CachedClusterSecret cached, ClusterSecretStatus status, Job<String> job) throws ApiFailure {
    ArrayNode patch =
        Json.array()
            .add(Json.patchOperation("test", "/metadata/uid", cached.edition().uid()))
            .add(Json.patchOperation("add", "/status", status));
    Request request =
        Request.patch(Paths.clusterSecret(cached.name()) + "/status", Request.JSON_PATCH, patch)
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
