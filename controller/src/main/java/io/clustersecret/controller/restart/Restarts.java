package io.clustersecret.controller.restart;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.consumer.RestartMark;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.copy.ObjectRecord;
import io.clustersecret.common.desire.Desire;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.cache.Workloads;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.plan.Confirmations;
import io.clustersecret.controller.plan.Planned;
import io.clustersecret.controller.plan.Plans;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks one ClusterSecret's consumers, and restarts the stale ones as slots come free. It goes by
 * what the cluster shows, so a new leader carries on where the last one stopped.
 */
public final class Restarts implements Reconciler<String> {
  private static final Logger LOG = LoggerFactory.getLogger(Restarts.class);
  private static final Duration GATHERING = Duration.ofMillis(100);
  private static final Duration TICK = Duration.ofSeconds(1);

  private static final Duration AFTER_HICCUP = Duration.ofSeconds(5);
  private static final Duration AFTER_REFUSAL = Duration.ofSeconds(30);

  /** A job checks at most this many consumers, so that restarts and other jobs get their turn. */
  private static final int CHECKS_IN_A_JOB = 20;

  /**
   * Who hears what the jobs do.
   *
   * @param checked gets the ClusterSecret's name after each job
   * @param restarted gets each workload, with the copy that it was restarted for
   */
  public record Listeners(Consumer<String> checked, BiConsumer<Workload, ObjectName> restarted) {}

  private final Api api;
  private final Caches caches;
  private final Plans plans;
  private final Confirmations confirmations;
  private final Consumers consumers;
  private final WorkQueue<String> queue;
  private final Metrics metrics;
  private final InstantSource uptime;
  private final Listeners listeners;
  private final PodChecks pods;

  public Restarts(
      Api api,
      Caches caches,
      Plans plans,
      Confirmations confirmations,
      Consumers consumers,
      WorkQueue<String> queue,
      Metrics metrics,
      InstantSource uptime,
      Listeners listeners) {
    this.api = api;
    this.caches = caches;
    this.plans = plans;
    this.confirmations = confirmations;
    this.uptime = uptime;
    this.consumers = consumers;
    this.queue = queue;
    this.metrics = metrics;
    this.listeners = listeners;
    pods = new PodChecks(api, uptime);
  }

  /** Does nothing for a ClusterSecret without {@code rollout}. */
  public void changed(String name) {
    Definition definition = caches.clusterSecrets().get(name);
    if ((definition != null && definition.rollout() != null) || consumers.remembers(name)) {
      queue.addAfter(name, GATHERING);
    }
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure, NotYet {
    String name = job.key();
    Definition definition = caches.clusterSecrets().get(name);
    RolloutPolicy policy = definition == null ? null : definition.rollout();
    if (definition == null || policy == null || consumers.sight() == Workloads.Sight.SWITCHED_OFF) {
      consumers.forgetAllBut(name, List.of());
      return;
    }
    try {
      if (consumers.sight() != Workloads.Sight.CLEAR) {
        throw NotYet.before(TICK);
      }
      ObjectName copy = requireNonNull(definition.outline()).target();
      boolean checkMoreNow = check(name, copy, consumers.of(definition));
      List<ConsumerState> states = consumers.of(definition);
      restartNext(definition, policy, copy, states);
      if (checkMoreNow) {
        queue.add(name);
      } else if (states.stream().anyMatch(state -> isBusy(state, policy))) {
        queue.addAfter(name, TICK);
      } else {
        states.stream()
            .flatMap(state -> nextLook(state, consumers.memoOf(name, state.workload())))
            .min(Comparator.naturalOrder())
            .ifPresent(
                at ->
                    queue.addAfter(
                        name,
                        Collections.max(List.of(TICK, Duration.between(uptime.instant(), at)))));
      }
    } finally {
      listeners.checked().accept(name);
    }
  }

  private boolean isBusy(ConsumerState state, RolloutPolicy policy) {
    ChangeTime change = state.change();
    boolean recent =
        change != null
            && api.serverClock().instant().isBefore(change.instant().plus(policy.timeout()));
    return state.holdsSlot()
        || (!state.workload().rolledOut() && (recent || !state.overdue()))
        || state.data() == ConsumerState.Data.UNCHECKED
        || state.restart() == ConsumerState.Restart.WANTED
        || state.restart() == ConsumerState.Restart.UNDER_WAY;
  }

  private static Stream<Instant> nextLook(ConsumerState state, Memo memo) {
    if (state.data() == ConsumerState.Data.CURRENT) {
      return Stream.empty();
    }
    Stream<Instant> retries =
        Stream.of(memo.checkFailure, memo.restartFailure)
            .filter(Objects::nonNull)
            .map(Memo.Failure::retryAt);
    return Stream.concat(
        retries, Stream.ofNullable(memo.check).map(check -> check.nextFor(state.workload())));
  }

  /** Returns whether to go on at once: more checks are due, and not all of these came too early. */
  private boolean check(String name, ObjectName copy, List<ConsumerState> states) {
    consumers.forgetAllBut(name, states);
    states.forEach(state -> noteCompletion(state, consumers.memoOf(name, state.workload())));
    List<ConsumerState> due =
        states.stream()
            .filter(
                state -> {
                  Memo memo = consumers.memoOf(name, state.workload());
                  return mayRetry(memo.checkFailure) && pods.isDue(state, memo.check);
                })
            .toList();
    boolean progress = false;
    for (ConsumerState state : due.subList(0, Math.min(due.size(), CHECKS_IN_A_JOB))) {
      Memo memo = consumers.memoOf(name, state.workload());
      try {
        memo.check = pods.check(state.workload(), copy, requireNonNull(state.change()), memo.check);
        memo.checkFailure = null;
      } catch (ApiFailure e) {
        memo.checkFailure = failure("cannot list its Pods", e);
      }
      progress |= memo.check != null || memo.checkFailure != null;
    }
    return progress && due.size() > CHECKS_IN_A_JOB;
  }

  private void noteCompletion(ConsumerState state, Memo memo) {
    Workload workload = state.workload();
    memo.incompleteSince =
        workload.rolledOut()
            ? null
            : Objects.requireNonNullElseGet(memo.incompleteSince, api.serverClock()::instant);
    RestartMark mark = workload.restarted();
    if (mark != null && mark.covers(state.change())) {
      memo.restartFailure = null;
      memo.restarted = mark;
      if (workload.rolledOut()) {
        memo.completedFor = state.change();
        memo.slotSince = null;
      }
    }
  }

  private void restartNext(
      Definition definition, RolloutPolicy policy, ObjectName copy, List<ConsumerState> states)
      throws ApiFailure, NotYet {
    String name = definition.name();
    Planned planned = plans.require(name);
    if (!definition.edition().equals(planned.edition())) {
      throw NotYet.before(GATHERING);
    }
    Predicate<ConsumerState> mayTry =
        state -> {
          Memo.Failure failure = consumers.memoOf(name, state.workload()).restartFailure;
          boolean wanted =
              state.restart() == ConsumerState.Restart.WANTED
                  || (state.restart() == ConsumerState.Restart.FAILED && failure != null);
          return wanted
              && mayRetry(failure)
              && holdsWantedData(planned, copy.in(state.workload().namespace()));
        };
    List<ConsumerState> chosen =
        Turns.next(states, mayTry, policy.maxRestarts(), api.serverClock().instant());
    if (!chosen.isEmpty()) {
      confirmations.require(planned, Moment.now());
    }
    for (ConsumerState state : chosen) {
      // The copy may have changed or gone during the requests since it was chosen.
      RestartMark mark = markFor(state.workload());
      if (mark.covers(state.change()) && mayTry.test(state)) {
        restart(name, state, copy, mark);
      }
    }
  }

  /**
   * Whether the copy holds the wanted data. If not, a restart would load data that is about to be
   * replaced. Always false for a suspended ClusterSecret.
   */
  private boolean holdsWantedData(Planned planned, Place place) {
    KnownNamespace namespace = caches.namespaces().get(place.namespace());
    ObjectRecord copy = caches.objects().get(place);
    return namespace != null
        && copy != null
        && planned.plan().desireIn(namespace.view()) instanceof Desire.Present present
        && present.payload().isHeldIn(copy.content());
  }

  private void restart(String name, ConsumerState state, ObjectName copy, RestartMark mark) {
    Workload workload = state.workload();
    Memo memo = consumers.memoOf(name, workload);
    ObjectNode patch = workload.version().newPatch();
    patch.withObject("/spec/template/metadata/annotations").put(Marks.RESTARTED, mark.toString());
    boolean triedThisVersion = memo.patched.equals(workload.version());
    memo.patched = workload.version();
    try {
      metrics.count(
          "restart",
          () ->
              api.send(
                  Request.patch(Paths.of(workload), Request.MERGE_PATCH, patch).metadataOnly()));
      memo.slotSince =
          state.holdsSlot()
              ? Optional.ofNullable(memo.slotSince).orElse(state.restartedAt())
              : null;
      memo.restarted = mark;
      memo.restartFailure = null;
      LOG.info("ClusterSecret {}: restarted the {}", name, workload);
      listeners.restarted().accept(workload, copy);
    } catch (ApiFailure e) {
      // After a conflict or a lost reply, the workload keeps its slot. The cache may be about to
      // show a newer version, which may be our own write.
      if (!e.isInconclusive() && e.reason() != ApiFailure.Reason.Conflict) {
        memo.patched = ResourceVersion.NONE;
      }
      // A first conflict is ordinary. If no newer version follows, as when a proxy sent it, the
      // next one is reported.
      memo.restartFailure =
          e.reason() == ApiFailure.Reason.Conflict && !triedThisVersion
              ? new Memo.Failure(Consumers.WAITING, false, uptime.instant().plus(TICK))
              : failure("cannot restart it", e);
    }
  }

  /**
   * The mark names the last change of every copy that the workload uses, so that one restart serves
   * them all.
   */
  private RestartMark markFor(Workload workload) {
    Instant now = api.serverClock().instant();
    Set<ChangeTime> changes =
        workload.uses().stream()
            .flatMap(used -> Stream.ofNullable(caches.objects().get(used.in(workload.namespace()))))
            .flatMap(copy -> Stream.ofNullable(ChangeTime.unlessFuture(copy.changedAt(), now)))
            .collect(Collectors.toSet());
    return new RestartMark(ChangeTime.of(now), changes);
  }

  private boolean mayRetry(Memo.@Nullable Failure failure) {
    return failure == null || !uptime.instant().isBefore(failure.retryAt());
  }

  private Memo.Failure failure(String what, ApiFailure cause) {
    boolean refused =
        !cause.isExpected()
            && !cause.isInconclusive()
            && cause.reason() != ApiFailure.Reason.Throttled;
    if (!cause.isExpected()) {
      metrics.error(cause.reason().name());
    }
    Duration wait =
        Collections.max(List.of(refused ? AFTER_REFUSAL : AFTER_HICCUP, cause.retryAfter()));
    return new Memo.Failure(what + ": " + cause.getMessage(), refused, uptime.instant().plus(wait));
  }
}
