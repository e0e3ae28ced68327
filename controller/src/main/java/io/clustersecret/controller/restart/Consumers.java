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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says how each ClusterSecret's consumers stand, from the caches and from what {@link Restarts} has
 * learnt.
 */
public final class Consumers {
  /** Our reading of the server's clock can be up to a second ahead, and so can a stamp. */
  private static final Duration CLOCK_TOLERANCE = Duration.ofSeconds(2);

  private static final Memo BLANK = new Memo();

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
              if (copy != null && copy.isCopyOf(definition.name())) {
                states.add(
                    stateOf(
                        workload,
                        unlessFuture(copy.changedAt(), now),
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

  static @Nullable ChangeTime unlessFuture(@Nullable ChangeTime time, Instant now) {
    return time == null || time.instant().isAfter(now.plus(CLOCK_TOLERANCE)) ? null : time;
  }

  private static ConsumerState stateOf(
      Workload workload,
      @Nullable ChangeTime change,
      RolloutPolicy policy,
      Memo memo,
      Instant now) {
    RestartMark mark = workload.restarted();
    ChangeTime restarted = mark == null ? null : unlessFuture(mark.at(), now);
    Instant restartedAt = restarted == null ? null : restarted.instant();
    boolean onItsWay = memo.patched.equals(workload.version());
    boolean inTime = restartedAt != null && now.isBefore(restartedAt.plus(policy.timeout()));
    boolean covered = mark != null && change != null && mark.changes().contains(change);
    ConsumerState.Data data = dataOf(change, memo.check);
    Memo.Failure restartFailure = memo.restartFailure;
    Memo.Failure checkFailure = memo.checkFailure;

    ConsumerState.Restart restart = ConsumerState.Restart.NONE;
    String note = null;
    if (onItsWay && restartFailure == null) {
      restart = ConsumerState.Restart.UNDER_WAY;
      note = "restarting";
    } else if (covered && !workload.rolledOut()) {
      boolean late = !inTime && !isBriefRelapse(change, policy, memo, now);
      restart = late ? ConsumerState.Restart.FAILED : ConsumerState.Restart.UNDER_WAY;
      note = late ? "its restart is not complete within the timeout" : "restarting";
    } else if (covered) {
      note = "restarted, and an old Pod is still there";
    } else if (data == ConsumerState.Data.STALE) {
      note = workload.whyLeftAlone(policy.restart());
      if (note == null) {
        restart =
            restartFailure != null && restartFailure.refused()
                ? ConsumerState.Restart.FAILED
                : ConsumerState.Restart.WANTED;
        note = restartFailure == null ? "waiting for its turn" : restartFailure.message();
      }
    }
    if (data == ConsumerState.Data.UNCHECKED && checkFailure != null) {
      data = ConsumerState.Data.UNKNOWN;
      note = checkFailure.message();
    }
    return new ConsumerState(
        workload,
        change,
        data,
        restart,
        note,
        onItsWay || (inTime && !workload.rolledOut()),
        restartedAt);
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

  private static boolean isBriefRelapse(
      @Nullable ChangeTime change, RolloutPolicy policy, Memo memo, Instant now) {
    Instant since = memo.relapsedAt;
    return Objects.equals(change, memo.completedFor)
        && (since == null || now.isBefore(since.plus(policy.timeout())));
  }
}
