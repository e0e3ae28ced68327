package io.clustersecret.controller.restart;

import io.clustersecret.common.consumer.RestartMark;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.copy.ObjectRecord;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.Workloads;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says how each ClusterSecret's consumers stand, from the caches and from what {@link Restarts} has
 * learnt.
 */
public final class Consumers {
  static final String WAITING = "waiting for its turn";

  /**
   * A stamp up to this far ahead may come from another API server's clock. Its consumers stay
   * unchecked until our clock catches up.
   */
  private static final Duration SKEW_BETWEEN_SERVERS = Duration.ofSeconds(30);

  /**
   * For this long after a restart's timeout, a new leader still counts it as failed if the Pods
   * have the new data and are not ready.
   */
  private static final Duration REMEMBERED = Duration.ofDays(1);

  private static final Memo BLANK = new Memo();

  private record Step(ConsumerState.Restart restart, @Nullable String note) {
    static final Step NONE = new Step(ConsumerState.Restart.NONE, null);
    static final Step UNDER_WAY = new Step(ConsumerState.Restart.UNDER_WAY, "restarting");
  }

  private final Caches caches;
  private final InstantSource serverClock;

  /** By the ClusterSecret's name, and then the workload's UID. */
  private final Map<String, Map<String, Memo>> memos = new ConcurrentHashMap<>();

  public Consumers(Caches caches, InstantSource serverClock) {
    this.caches = caches;
    this.serverClock = serverClock;
  }

  public Workloads.Sight sight() {
    return caches.workloads().sight();
  }

  /** Empty for a ClusterSecret without {@code rollout}. */
  public List<ConsumerState> of(Definition definition) {
    Outline outline = definition.outline();
    RolloutPolicy policy = definition.rollout();
    if (outline == null || policy == null) {
      return List.of();
    }
    Map<String, Memo> known = memos.getOrDefault(definition.name(), Map.of());
    Instant now = serverClock.instant();
    List<ConsumerState> states = new ArrayList<>();
    caches
        .workloads()
        .using(outline.target())
        .forEach(
            workload -> {
              ObjectRecord copy = caches.objects().get(outline.target().in(workload.namespace()));
              if (copy != null
                  && copy.isCopyOf(definition.name())
                  && !caches.refusals().contains(workload.namespace())) {
                states.add(
                    stateOf(
                        workload,
                        copy.changedAt(),
                        policy,
                        known.getOrDefault(workload.uid(), BLANK),
                        now));
              }
            });
    return states;
  }

  Memo memoOf(String clusterSecret, Workload workload) {
    return memos
        .computeIfAbsent(clusterSecret, name -> new ConcurrentHashMap<>())
        .computeIfAbsent(workload.uid(), uid -> new Memo());
  }

  boolean remembers(String clusterSecret) {
    return memos.containsKey(clusterSecret);
  }

  void forgetAllBut(String clusterSecret, List<ConsumerState> present) {
    Set<String> uids =
        present.stream().map(state -> state.workload().uid()).collect(Collectors.toSet());
    memos.computeIfPresent(
        clusterSecret,
        (name, known) -> {
          known.keySet().retainAll(uids);
          return known.isEmpty() ? null : known;
        });
  }

  private static ConsumerState stateOf(
      Workload workload, @Nullable ChangeTime stamp, RolloutPolicy policy, Memo memo, Instant now) {
    ChangeTime change = ChangeTime.unlessFuture(stamp, now);
    Instant restartedAt = lastRestart(workload, memo, now);
    Instant incompleteSince = memo.incompleteSince;
    boolean overdue =
        !workload.rolledOut()
            && incompleteSince != null
            && !now.isBefore(incompleteSince.plus(policy.timeout()));
    boolean patchNotSeenYet = memo.patched.equals(workload.version());
    boolean inTime = restartedAt != null && now.isBefore(restartedAt.plus(policy.timeout()));
    String leftAlone = workload.whyLeftAlone(policy.restart());
    Instant slotSince = memo.slotSince;
    boolean slotInTime =
        inTime && (slotSince == null || now.isBefore(slotSince.plus(policy.timeout())));
    boolean holdsSlot =
        patchNotSeenYet || (slotInTime && !workload.rolledOut() && leftAlone == null);

    ConsumerState.Data data = dataOf(change, memo.check);
    if (change == null && ChangeTime.unlessFuture(stamp, now.plus(SKEW_BETWEEN_SERVERS)) != null) {
      data = ConsumerState.Data.UNCHECKED;
    }
    Step step = Step.NONE;
    if (patchNotSeenYet && memo.restartFailure == null) {
      step = Step.UNDER_WAY;
    } else if (workload.restarted() != null && workload.restarted().covers(change)) {
      // Once the restart is over, Pods that are not ready are no failure of the restart.
      boolean over =
          Objects.equals(change, memo.completedFor)
              || (data == ConsumerState.Data.CURRENT
                  && restartedAt != null
                  && now.isAfter(restartedAt.plus(policy.timeout()).plus(REMEMBERED)));
      step = afterRestart(workload.rolledOut() || over, data == ConsumerState.Data.STALE, inTime);
    } else if (data == ConsumerState.Data.STALE) {
      step =
          leftAlone != null
              ? new Step(ConsumerState.Restart.NONE, leftAlone)
              : beforeRestart(change, memo);
    }
    Memo.Failure checkFailure = memo.checkFailure;
    boolean unknown = data == ConsumerState.Data.UNCHECKED && checkFailure != null;
    return new ConsumerState(
        workload,
        change,
        unknown ? ConsumerState.Data.UNKNOWN : data,
        step.restart(),
        unknown && checkFailure != null ? checkFailure.message() : step.note(),
        holdsSlot,
        restartedAt,
        overdue);
  }

  private static Step beforeRestart(@Nullable ChangeTime change, Memo memo) {
    RestartMark ours = memo.restarted;
    Memo.Failure failure = memo.restartFailure;
    if (ours != null && ours.covers(change)) {
      return new Step(ConsumerState.Restart.FAILED, "someone has reverted its restart");
    }
    if (failure == null) {
      return new Step(ConsumerState.Restart.WANTED, WAITING);
    }
    return new Step(
        failure.refused() ? ConsumerState.Restart.FAILED : ConsumerState.Restart.WANTED,
        failure.message());
  }

  private static Step afterRestart(boolean complete, boolean stale, boolean inTime) {
    if (complete && !stale) {
      return Step.NONE;
    }
    if (inTime) {
      return Step.UNDER_WAY;
    }
    return complete
        ? new Step(ConsumerState.Restart.NONE, "restarted, and an old Pod is still there")
        : new Step(ConsumerState.Restart.FAILED, "its restart is not complete within the timeout");
  }

  private static @Nullable Instant lastRestart(Workload workload, Memo memo, Instant now) {
    return Stream.of(workload.restarted(), memo.restarted)
        .filter(Objects::nonNull)
        .flatMap(mark -> Stream.ofNullable(ChangeTime.unlessFuture(mark.at(), now)))
        .map(ChangeTime::instant)
        .max(Comparator.naturalOrder())
        .orElse(null);
  }

  private static ConsumerState.Data dataOf(
      @Nullable ChangeTime change, Memo.@Nullable Check check) {
    if (change == null) {
      return ConsumerState.Data.CURRENT;
    }
    if (check == null || !check.change().equals(change)) {
      return ConsumerState.Data.UNCHECKED;
    }
    return check.stale() ? ConsumerState.Data.STALE : ConsumerState.Data.CURRENT;
  }
}
