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
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out where a restart by eviction stands: one Pod at a time, and the next once its
 * replacement is ready. No I/O.
 */
final class EvictionJudge {
  private static final String ONE_BY_ONE = "evicting its Pods one by one";

  private final Observation seen;
  private final WakeTime wakeTime;
  private final RestartTimes times;
  private final PodGroup group;
  private final Observation.Copy copy;
  private final List<ConsumerState.Pod> pods;
  private final ChangeTime change;

  EvictionJudge(
      Observation seen,
      WakeTime wakeTime,
      RestartTimes times,
      PodGroup group,
      Observation.Copy copy,
      List<ConsumerState.Pod> pods) {
    this.seen = seen;
    this.wakeTime = wakeTime;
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

  /**
   * Empty if no eviction is due or under way. {@code round} is this owner's last, if it had one.
   */
  Optional<ConsumerState> judge(RolloutRecord.@Nullable Round round) {
    // A Pod on a lost node would never end.
    List<PodView> stale =
        pods.stream()
            .filter(
                pod ->
                    pod.freshness() == Freshness.STALE
                        && !pod.view().leaving()
                        && !pod.is(PodHealth.State.CUT_OFF))
            .map(ConsumerState.Pod::view)
            .toList();
    if (round != null && !EvictionRounds.isStillThere(round, group) && !isReplaced(round)) {
      Optional<ConsumerState> lacking = withoutReplacement(round, stale.isEmpty());
      if (lacking.isPresent()) {
        return lacking;
      }
    }
    return stale.isEmpty() || !wakeTime.hasCome(change.credibleFrom())
        ? Optional.empty()
        : Optional.of(beforeEvicting(round, choose(stale, round)));
  }

  /** Empty if the owner has evidently been scaled down, so that no replacement is to come. */
  private Optional<ConsumerState> withoutReplacement(
      RolloutRecord.Round round, boolean noneIsStale) {
    if (!times.isOverdue(Collections.max(List.of(round.lastTried(), change.instant())))) {
      return Optional.of(
          state(new RestartState.UnderWay(ONE_BY_ONE), round, true, null).lackingAPod());
    }
    Workload workload = group.workload();
    if (pods.stream().noneMatch(EvictionJudge::isOutOfService)
        && ((noneIsStale && !pods.isEmpty()) || (workload != null && workload.rolledOut()))) {
      return Optional.empty();
    }
    RestartState restart =
        pods.stream()
                .anyMatch(
                    pod -> pod.view().uid().equals(round.pod()) && pod.is(PodHealth.State.CUT_OFF))
            ? new RestartState.LeftAlone("an evicted Pod is on a lost node")
            : new RestartState.Failed(
                "an evicted Pod has no ready replacement within the timeout", null);
    return Optional.of(state(restart, round, false, null).lackingAPod());
  }

  /**
   * A Pod that is not ready serves nobody, so it goes first, unless another's eviction may be under
   * way.
   */
  private PodView choose(List<PodView> stale, RolloutRecord.@Nullable Round round) {
    Predicate<PodView> wasTried = pod -> round != null && pod.uid().equals(round.pod());
    return Collections.min(
        stale,
        Comparator.comparing((PodView pod) -> !wasTried.test(pod) || failureOf(pod) != null)
            .thenComparing(pod -> pod.health().state() == PodHealth.State.READY)
            .thenComparing(pod -> !wasTried.test(pod)));
  }

  private ConsumerState beforeEvicting(RolloutRecord.@Nullable Round round, PodView pod) {
    RestartState restart = nextAttempt(round, pod);
    boolean begun = EvictionRounds.hasBegun(round, group, change);
    if (!begun) {
      restart =
          times.begin(
              restart,
              change,
              round == null || EvictionRounds.isStillThere(round, group)
                  ? null
                  : round.lastTried());
    }
    RestartState obstacle = restart instanceof RestartState.AwaitsWindow ? null : obstacle();
    if (obstacle != null) {
      return state(obstacle, round, false, null);
    }
    boolean tried = seen.consumers().evictions().containsKey(pod.uid());
    ConsumerState state = state(restart, round, tried ? failureOf(pod) == null : begun, pod);
    // The watch has yet to show what came of it.
    return tried && failureOf(pod) == null ? state.lackingAPod() : state;
  }

  private RestartState nextAttempt(RolloutRecord.@Nullable Round round, PodView pod) {
    Observation.Eviction last = seen.consumers().evictions().get(pod.uid());
    if (last == null) {
      return new RestartState.Due(ConsumerJudge.WAITING, Instant.MIN);
    }
    if (last.failure() == null) {
      return new RestartState.Due(ONE_BY_ONE, last.retryAt());
    }
    return round != null
            && EvictionRounds.continues(round, pod, change, seen.now())
            && times.isOverdue(Instant.ofEpochMilli(round.since()))
        ? new RestartState.Failed(
            last.failure(),
            Collections.max(List.of(last.retryAt(), round.lastTried().plus(RestartTimes.GAP))))
        : new RestartState.Due(last.failure(), last.retryAt());
  }

  /** Why no Pod of this owner may go now; null if one may. */
  private @Nullable RestartState obstacle() {
    EvictionClaims.Claim other = seen.consumers().claims().get(group.id());
    RestartState wait = other == null ? null : waitFor(other);
    if (wait != null) {
      return wait;
    }
    ConsumerState.Pod missing =
        pods.stream().filter(EvictionJudge::isOutOfService).findFirst().orElse(null);
    if (missing == null) {
      return null;
    }
    String why = "no Pod is evicted while " + missing.view().name() + " is out of service";
    // A Pod that someone else is removing says nothing of the data.
    return !missing.view().leaving()
            && times.isOverdue(
                Collections.max(List.of(missing.view().health().since(), change.instant())))
        ? new RestartState.Failed(why, null)
        : new RestartState.UnderWay(why);
  }

  /** Null once the claim has lapsed. */
  private @Nullable RestartState waitFor(EvictionClaims.Claim claim) {
    String why = "waiting for the evictions of the ClusterSecret " + claim.clusterSecret();
    return switch (claim.state()) {
      case EVICTING -> new RestartState.UnderWay(why);
      case FAILED -> new RestartState.Failed(why + ", which have failed", null);
      case ABANDONED -> times.isOverdue(claim.since()) ? null : new RestartState.UnderWay(why);
      case UNKNOWN ->
          times.isOverdue(claim.since())
              ? new RestartState.LeftAlone(
                  "the ClusterSecret "
                      + claim.clusterSecret()
                      + " may be evicting its Pods, and its rollout cannot be read")
              : new RestartState.UnderWay(why);
    };
  }

  private @Nullable String failureOf(PodView pod) {
    Observation.Eviction last = seen.consumers().evictions().get(pod.uid());
    return last == null ? null : last.failure();
  }

  /** A replacement that a later change has made stale counts, so that it is itself evicted next. */
  private boolean isReplaced(RolloutRecord.Round round) {
    List<ConsumerState.Pod> fresh =
        pods.stream()
            .filter(
                pod ->
                    EvictionRounds.isNewAt(round.lastTried(), pod.view())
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

  private static boolean isOutOfService(ConsumerState.Pod pod) {
    return !pod.is(PodHealth.State.CUT_OFF)
        && (pod.view().leaving()
            || (pod.freshness() != Freshness.STALE && !pod.is(PodHealth.State.READY)));
  }

  private ConsumerState state(
      RestartState restart,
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
        restart instanceof RestartState.Failed,
        toEvict,
        false);
  }
}
