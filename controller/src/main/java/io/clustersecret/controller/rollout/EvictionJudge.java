package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.Freshness;
import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.consumer.PodHealth;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.RestartChoice;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.RolloutPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Works out where a restart by eviction stands: one Pod at a time, and the next once its
 * replacement is ready. No I/O.
 */
final class EvictionJudge {
  /** Creation times are in whole seconds, and our reading of the server's clock can be ahead. */
  private static final Duration CLOCK_ERROR = Duration.ofSeconds(2);

  private final Observation seen;
  private final Alarm alarm;
  private final RestartTimes times;
  private final PodGroup group;
  private final Observation.Copy copy;
  private final List<ConsumerState.Pod> pods;
  private final ChangeTime change;

  EvictionJudge(
      Observation seen,
      Alarm alarm,
      RestartTimes times,
      PodGroup group,
      Observation.Copy copy,
      List<ConsumerState.Pod> pods) {
    this.seen = seen;
    this.alarm = alarm;
    this.times = times;
    this.group = group;
    this.copy = copy;
    this.pods = pods;
    change = requireNonNull(copy.age()).since();
  }

  /** Nothing would replace a bare Pod, and a Job's would lose its work. */
  static boolean appliesTo(PodGroup group, RolloutPolicy.Restart policy) {
    RestartChoice ofWorkload =
        group.workload() == null ? RestartChoice.NONE : group.workload().choice();
    return policy != RolloutPolicy.Restart.Never
        && !List.of("Pod", "Job").contains(group.owner().kind())
        && group.pods().stream().noneMatch(PodView::runsOnce)
        && (ofWorkload == RestartChoice.EVICT
            || (ofWorkload != RestartChoice.NO
                && group.pods().stream().anyMatch(pod -> pod.choice() == RestartChoice.EVICT)));
  }

  /** The rounds to store: those that still matter, with one for each eviction that was chosen. */
  static List<RolloutRecord.Round> roundsAfter(
      List<RolloutRecord.Round> last,
      List<ConsumerState> consumers,
      List<ConsumerState> chosen,
      Observation seen,
      Alarm alarm,
      RestartTimes times) {
    Map<String, RolloutRecord.Round> rounds = new LinkedHashMap<>();
    Map<String, ConsumerState> byId =
        last.isEmpty()
            ? Map.of()
            : consumers.stream()
                .collect(
                    Collectors.toMap(each -> each.group().id(), each -> each, (one, other) -> one));
    for (RolloutRecord.Round round : last) {
      ConsumerState consumer = byId.get(round.consumer());
      boolean open =
          consumer == null
              ? !times.isOverdue(round.lastTried())
              : consumer.isRestarting() || consumer.restart() instanceof Restart.Failed;
      if (open || !alarm.hasCome(round.lastTried().plus(RestartTimes.GAP))) {
        rounds.put(round.consumer(), round);
      }
    }
    long now = seen.now().toEpochMilli();
    for (ConsumerState consumer : chosen) {
      PodView pod = consumer.toEvict();
      if (pod != null) {
        List<String> recent =
            consumer.group().pods().stream()
                .filter(each -> isNewAt(seen.now(), each))
                .map(PodView::uid)
                .toList();
        rounds.compute(
            consumer.group().id(),
            (id, before) ->
                new RolloutRecord.Round(
                    id,
                    consumer.change().epochMicros(),
                    pod.uid(),
                    recent,
                    before != null && before.pod().equals(pod.uid()) ? before.since() : now,
                    now));
      }
    }
    return List.copyOf(rounds.values());
  }

  /**
   * Empty if no eviction is due or under way. {@code round} is this owner's last, if it had one.
   */
  Optional<ConsumerState> judge(RolloutRecord.@Nullable Round round) {
    List<ConsumerState.Pod> stale =
        pods.stream()
            .filter(pod -> pod.freshness() == Freshness.STALE && !pod.view().leaving())
            .toList();
    boolean begun = round != null && round.change() == change.epochMicros();
    if (round != null) {
      Optional<ConsumerState.Pod> stillThere =
          stale.stream().filter(pod -> pod.view().uid().equals(round.pod())).findAny();
      if (stillThere.isPresent()) {
        return Optional.of(beforeItGoes(round, stillThere.get().view()));
      }
      if (!isReplaced(round)) {
        if (!times.isOverdue(round.lastTried())) {
          return Optional.of(
              state(new Restart.UnderWay("evicting its Pods one by one"), round, true, null));
        }
        if (!mayGoOnWithoutReplacement(begun, stale.isEmpty())) {
          return Optional.of(
              state(
                  new Restart.Failed(
                      "an evicted Pod has no ready replacement within the timeout", null),
                  round,
                  false,
                  null));
        }
      }
    }
    if (stale.isEmpty() || !alarm.hasCome(change.credibleFrom())) {
      return Optional.empty();
    }
    Restart due = new Restart.Due(ConsumerJudge.WAITING, Instant.MIN);
    Restart restart =
        begun ? due : times.begin(due, change, round == null ? null : round.lastTried());
    Optional<ConsumerState.Pod> missing =
        pods.stream().filter(EvictionJudge::isOutOfService).findFirst();
    if (restart instanceof Restart.Due && missing.isPresent()) {
      String why = "no Pod is evicted while " + missing.get().view().name() + " is out of service";
      Instant since =
          Collections.max(List.of(missing.get().view().health().since(), change.instant()));
      boolean failed = !missing.get().view().leaving() && times.isOverdue(since);
      return Optional.of(
          state(
              failed ? new Restart.Failed(why, null) : new Restart.UnderWay(why),
              round,
              false,
              null));
    }
    // A Pod that is not ready serves nobody, so it goes first.
    PodView next =
        Collections.min(stale, Comparator.comparing(pod -> pod.is(PodHealth.State.READY))).view();
    return Optional.of(state(restart, round, begun, next));
  }

  private ConsumerState beforeItGoes(RolloutRecord.Round round, PodView pod) {
    Observation.Eviction last = seen.consumers().evictions().get(pod.uid());
    if (last == null) {
      return state(new Restart.Due(ConsumerJudge.WAITING, Instant.MIN), round, false, pod);
    }
    if (last.failure() == null) {
      return state(
          new Restart.Due("evicting its Pods one by one", last.retryAt()), round, true, pod);
    }
    Restart restart =
        times.isOverdue(Instant.ofEpochMilli(round.since()))
            ? new Restart.Failed(
                last.failure(),
                Collections.max(List.of(last.retryAt(), round.lastTried().plus(RestartTimes.GAP))))
            : new Restart.Due(last.failure(), last.retryAt());
    // Another Pod may have gone out of service since the first attempt.
    return pods.stream()
            .anyMatch(
                other ->
                    isOutOfService(other)
                        || (!other.view().equals(pod)
                            && pod.health().state() == PodHealth.State.READY
                            && other.is(PodHealth.State.DOWN)))
        ? state(
            restart instanceof Restart.Failed
                ? new Restart.Failed(last.failure(), null)
                : new Restart.UnderWay(last.failure()),
            round,
            false,
            null)
        : state(restart, round, false, pod);
  }

  /** A replacement that a later change has made stale counts, so that it is itself evicted next. */
  private boolean isReplaced(RolloutRecord.Round round) {
    List<ConsumerState.Pod> fresh =
        pods.stream()
            .filter(
                pod ->
                    isNewAt(round.lastTried(), pod.view())
                        && !pod.view().leaving()
                        && !round.recent().contains(pod.view().uid()))
            .toList();
    return !fresh.isEmpty()
        && fresh.stream()
            .allMatch(pod -> pod.is(PodHealth.State.READY) || pod.freshness() == Freshness.STALE)
        && pods.stream()
            .noneMatch(
                pod -> pod.view().uid().equals(round.pod()) && !pod.is(PodHealth.State.CUT_OFF));
  }

  /** The owner may have been scaled down meanwhile. */
  private boolean mayGoOnWithoutReplacement(boolean begun, boolean done) {
    Workload workload = group.workload();
    return pods.stream().noneMatch(EvictionJudge::isOutOfService)
        && (done || !begun || (workload != null && workload.rolledOut()));
  }

  private static boolean isOutOfService(ConsumerState.Pod pod) {
    return !pod.is(PodHealth.State.CUT_OFF)
        && (pod.view().leaving()
            || (pod.freshness() != Freshness.STALE && !pod.is(PodHealth.State.READY)));
  }

  private static boolean isNewAt(Instant time, PodView pod) {
    return !pod.createdAt().isBefore(time.minus(CLOCK_ERROR));
  }

  private ConsumerState state(
      Restart restart,
      RolloutRecord.@Nullable Round round,
      boolean holdsSlot,
      @Nullable PodView toEvict) {
    return new ConsumerState(
        group,
        copy,
        pods,
        restart,
        null,
        round == null ? null : round.lastTried(),
        holdsSlot,
        restart instanceof Restart.Failed,
        toEvict);
  }
}
