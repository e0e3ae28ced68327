package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.Freshness;
import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.consumer.PodHealth;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.RestartMark;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.RolloutPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out how one owner's Pods and its restart stand. No I/O. */
final class ConsumerJudge {
  static final String WAITING = "waiting for its turn";

  private static final RestartState NONE = new RestartState.None();

  private final Observation seen;
  private final WakeTime wakeTime;
  private final RestartTimes times;
  private final PodGroup group;
  private final Observation.Copy copy;
  private final DataAge age;
  private final @Nullable RolloutRecord record;
  private final List<ConsumerState.Pod> pods;

  private ConsumerJudge(
      Observation seen,
      WakeTime wakeTime,
      RestartTimes times,
      PodGroup group,
      Observation.Copy copy,
      DataAge age) {
    this.seen = seen;
    this.wakeTime = wakeTime;
    this.times = times;
    this.group = group;
    this.copy = copy;
    this.age = age;
    record = seen.stored().record();
    pods = group.pods().stream().map(pod -> new ConsumerState.Pod(pod, freshnessOf(pod))).toList();
  }

  /** Leaves out the Pods of namespaces without a copy, unless an undo may have taken that. */
  static List<ConsumerState> judgeAll(Observation seen, WakeTime wakeTime, RestartTimes times) {
    List<ConsumerState> states = new ArrayList<>();
    for (PodGroup group : seen.consumers().groups()) {
      Observation.Copy copy = seen.copies().byNamespace().get(group.namespace());
      if (copy != null && copy.age() != null) {
        states.add(new ConsumerJudge(seen, wakeTime, times, group, copy, copy.age()).judge());
      } else if (copy != null && copy.state() == Observation.Copy.State.KEPT && isUndone(seen)) {
        DataAge unknown = new DataAge(0, false, 0, false);
        Observation.Copy gone =
            new Observation.Copy(copy.namespace(), copy.stage(), copy.state(), null, unknown, null);
        states.add(new ConsumerJudge(seen, wakeTime, times, group, gone, unknown).judge());
      }
    }
    states.addAll(ownersWithoutPods(seen, wakeTime, times));
    return states;
  }

  /**
   * An owner of a kind that we do not watch vanishes with its only Pod. It counts until that is
   * replaced, or until its copy changes again, since it may have been deleted.
   */
  private static List<ConsumerState> ownersWithoutPods(
      Observation seen, WakeTime wakeTime, RestartTimes times) {
    RolloutRecord record = seen.stored().record();
    if (record == null
        || record.rounds().isEmpty()
        || seen.policy().restart() == RolloutPolicy.Restart.Never) {
      return List.of();
    }
    Set<String> present =
        seen.consumers().groups().stream().map(PodGroup::id).collect(Collectors.toSet());
    List<ConsumerState> states = new ArrayList<>();
    for (RolloutRecord.Round round : record.rounds()) {
      Observation.Copy copy = seen.copies().byNamespace().get(round.namespace());
      if (!present.contains(round.consumer())
          && copy != null
          && copy.age() != null
          && copy.age().sinceMicros() == round.change()) {
        new EvictionJudge(seen, wakeTime, times, round.emptyGroup(), copy, List.of())
            .judge(round)
            .ifPresent(states::add);
      }
    }
    return states;
  }

  private Freshness freshnessOf(PodView pod) {
    if (hasNothingToGoBackTo()) {
      // The copy cannot be put back, so whatever a Pod has read may be the undone value.
      return requireNonNull(pod.uses().get(seen.target())).startedAt() == null
          ? Freshness.CURRENT
          : Freshness.UNDATED;
    }
    return Freshness.of(pod, group.workload(), seen.target(), age, seen.now());
  }

  /** An undo changes no source, and deletes a copy that the older revision was never meant for. */
  private boolean hasNothingToGoBackTo() {
    return isUndone(seen)
        && (copy.state() == Observation.Copy.State.SOURCE || copy.digest() == null);
  }

  private static boolean isUndone(Observation seen) {
    RolloutRecord stored = seen.stored().record();
    return stored != null && stored.progress().undone() != null;
  }

  private ConsumerState judge() {
    if (EvictionJudge.appliesTo(group, seen.policy().restart())) {
      RolloutRecord.Round round =
          record == null
              ? null
              : record.rounds().stream()
                  .filter(each -> each.consumer().equals(group.id()))
                  .findAny()
                  .orElse(null);
      Instant from = round == null ? age.since().instant() : round.lastTried();
      return new EvictionJudge(seen, wakeTime, times, group, copy, pods)
          .judge(round)
          .orElseGet(
              () ->
                  new ConsumerState(
                      group, copy, pods, withoutRestart(from), null, null, false, false));
    }
    Workload workload = group.workload();
    if (workload == null) {
      String why =
          group.owner().kind().equals("Pod")
              ? "it has no controller"
              : "its kind is restarted only by " + Marks.RESTART + ": evict";
      RestartState restart =
          wantsRestart() ? new RestartState.LeftAlone(why) : withoutRestart(age.since().instant());
      return new ConsumerState(group, copy, pods, restart, null, null, false, false);
    }
    RestartAttempt attempt = seen.consumers().attempts().get(workload.uid());
    RestartMark mark = workload.restarted();
    if (mark != null && seen.now().isBefore(mark.at().credibleFrom())) {
      // Anyone can write the mark, and one from the future would hold a slot for ever.
      mark = null;
    }
    if (attempt instanceof RestartAttempt.Sent sent && sent.patched().equals(workload.version())) {
      return new ConsumerState(
          group,
          copy,
          pods,
          new RestartState.UnderWay("restarting"),
          sent,
          sent.mark().at().instant(),
          true,
          false);
    }
    return mark != null && mark.covers(age.since())
        ? restarted(workload, mark, attempt)
        : notRestarted(workload, mark, attempt);
  }

  private ConsumerState restarted(
      Workload workload, RestartMark mark, @Nullable RestartAttempt attempt) {
    Instant at = mark.at().instant();
    if (isComplete(workload, mark, attempt)) {
      return new ConsumerState(
          group,
          copy,
          pods,
          withoutRestart(at),
          new RestartAttempt.Completed(mark),
          at,
          false,
          false);
    }
    // A new leader remembers the mark too, to notice if someone reverts it.
    RestartAttempt sent =
        attempt instanceof RestartAttempt.Sent own && own.mark().equals(mark)
            ? own
            : new RestartAttempt.Sent(ResourceVersion.NONE, mark, at);
    RestartState restart;
    String more =
        (workload.hindrance() == null ? "" : "; " + workload.hindrance()) + evictionNote();
    if (workload.progress() == Workload.Progress.DEADLINE_EXCEEDED) {
      restart =
          new RestartState.Failed("its restart has ended in ProgressDeadlineExceeded" + more, null);
    } else if (times.isOverdue(at)) {
      restart =
          new RestartState.Failed("its restart is not complete within the timeout" + more, null);
    } else {
      restart = new RestartState.UnderWay("restarting" + more);
    }
    boolean holdsSlot =
        restart instanceof RestartState.UnderWay
            && workload.hindrance() == null
            && hasSlotTimeLeft(sent);
    return new ConsumerState(
        group, copy, pods, restart, sent, at, holdsSlot, restart instanceof RestartState.Failed);
  }

  /** {@code mark} is that of a restart for an earlier change. */
  private ConsumerState notRestarted(
      Workload workload, @Nullable RestartMark mark, @Nullable RestartAttempt attempt) {
    String leftAlone =
        workload.uses().contains(seen.target())
            ? workload.whyLeftAlone(seen.policy().restart())
            : "its template no longer uses the copy, but an old Pod does";

    RestartMark last =
        attempt instanceof RestartAttempt.Sent sent && mark == null ? sent.mark() : mark;
    Instant at = last == null ? null : last.at().instant();
    RestartState restart =
        wantsRestart()
            ? beforeRestart(leftAlone, attempt, at)
            : withoutRestart(age.since().instant());
    boolean rolling =
        mark != null
            && leftAlone == null
            && !workload.rolledOut()
            && !new RestartAttempt.Completed(mark).equals(attempt);
    boolean timedOut =
        rolling
            && (workload.progress() == Workload.Progress.DEADLINE_EXCEEDED
                || times.isOverdue(requireNonNull(at)));
    boolean mayBePatched =
        attempt instanceof RestartAttempt.Unsent unsent
            && unsent.maybePatched().equals(workload.version());
    return new ConsumerState(
        group,
        copy,
        pods,
        restart,
        attempt,
        at,
        mayBePatched || (rolling && !timedOut && hasSlotTimeLeft(attempt)),
        timedOut || restart instanceof RestartState.Failed);
  }

  private RestartState beforeRestart(
      @Nullable String leftAlone, @Nullable RestartAttempt attempt, @Nullable Instant last) {
    if (leftAlone != null) {
      return new RestartState.LeftAlone(leftAlone);
    }
    if (!wakeTime.hasCome(age.since().credibleFrom())) {
      return new RestartState.LeftAlone("its copy's " + Marks.CHANGED_AT + " is in the future");
    }
    if (attempt instanceof RestartAttempt.Sent sent && sent.mark().covers(age.since())) {
      return new RestartState.Failed("someone has reverted its restart", null);
    }
    RestartState wanted = new RestartState.Due(WAITING, Instant.MIN);
    if (attempt instanceof RestartAttempt.Unsent unsent) {
      wanted =
          unsent.refused()
              ? new RestartState.Failed(unsent.why(), unsent.retryAt())
              : new RestartState.Due(unsent.why(), unsent.retryAt());
    }
    return times.begin(wanted, age.since(), last);
  }

  /** For Pods that no further restart would help. Old ones have had since {@code from} to end. */
  private RestartState withoutRestart(Instant from) {
    if (has(Freshness.STALE)) {
      return times.isOverdue(from)
          ? new RestartState.LeftAlone("an old Pod has not ended")
          : new RestartState.Finishing();
    }
    if (has(Freshness.FROZEN)) {
      return new RestartState.LeftAlone(
          "its kubelet may still serve the data of an immutable copy; give the copy a new target.name");
    }
    if (has(Freshness.UNDATED)) {
      return new RestartState.LeftAlone(
          hasNothingToGoBackTo()
              ? "it may hold the undone value, and has no copy of the older one"
              : "it is older than our first sight of the data; restart it yourself");
    }
    return has(Freshness.RELOADING)
            && !wakeTime.hasCome(age.since().instant().plus(Freshness.TIME_TO_RELOAD))
        ? new RestartState.UnderWay("rereading its files")
        : NONE;
  }

  /**
   * A workload that is not rolled out may be scaling, or have lost a node, long after its restart.
   * So the restart also counts as complete if no old Pod runs, and the new ones have proved to
   * work.
   */
  private boolean isComplete(
      Workload workload, RestartMark mark, @Nullable RestartAttempt attempt) {
    if (workload.rolledOut() || new RestartAttempt.Completed(mark).equals(attempt)) {
      return true;
    }
    boolean oldPodRuns =
        pods.stream()
            .anyMatch(
                pod ->
                    pod.freshness() == Freshness.STALE
                        && !pod.view().leaving()
                        && !pod.is(PodHealth.State.CUT_OFF));
    RolloutRecord.Trial trial = record == null ? null : record.progress().trial();
    Instant provenAt = trial == null ? null : trial.waitBegan();
    Instant at = mark.at().instant();
    return !oldPodRuns
        && ((provenAt != null && provenAt.isAfter(at))
            || (times.isOverdue(at)
                && pods.stream()
                    .anyMatch(pod -> pod.isOnTrial() && pod.is(PodHealth.State.READY))));
  }

  private boolean wantsRestart() {
    return pods.stream()
        .anyMatch(pod -> pod.freshness() == Freshness.STALE && !pod.view().leaving());
  }

  private boolean has(Freshness freshness) {
    return pods.stream().anyMatch(pod -> pod.freshness() == freshness);
  }

  private boolean hasSlotTimeLeft(@Nullable RestartAttempt attempt) {
    return !(attempt instanceof RestartAttempt.Sent sent && times.isOverdue(sent.slotSince()));
  }

  private String evictionNote() {
    return pods.stream()
        .flatMap(pod -> Stream.ofNullable(seen.consumers().evictions().get(pod.view().uid())))
        .flatMap(eviction -> Stream.ofNullable(eviction.failure()))
        .findFirst()
        .map(failure -> "; " + failure)
        .orElse("");
  }
}
