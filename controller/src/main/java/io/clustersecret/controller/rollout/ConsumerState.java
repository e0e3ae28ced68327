package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.Freshness;
import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.consumer.PodHealth;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.model.ChangeTime;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one owner's Pods stand against the last change of their copy.
 *
 * @param attempt what to remember of its restart; null for nothing
 * @param restartedAt our last restart of it, for whichever change; null if there was none
 * @param holdsSlot whether that restart counts against {@code maxRestarts}
 * @param timedOut whether that restart has run out of time
 * @param toEvict the Pod to evict when its turn comes; null if it restarts by its template
 * @param lacksAPod whether a Pod that we evicted may have no ready replacement
 */
record ConsumerState(
    PodGroup group,
    Observation.Copy copy,
    List<Pod> pods,
    RestartState restart,
    @Nullable RestartAttempt attempt,
    @Nullable Instant restartedAt,
    boolean holdsSlot,
    boolean timedOut,
    @Nullable PodView toEvict,
    boolean lacksAPod) {
  ConsumerState(
      PodGroup group,
      Observation.Copy copy,
      List<Pod> pods,
      RestartState restart,
      @Nullable RestartAttempt attempt,
      @Nullable Instant restartedAt,
      boolean holdsSlot,
      boolean timedOut) {
    this(group, copy, pods, restart, attempt, restartedAt, holdsSlot, timedOut, null, false);
  }

  ConsumerState lackingAPod() {
    return new ConsumerState(
        group, copy, pods, restart, attempt, restartedAt, holdsSlot, timedOut, toEvict, true);
  }

  record Pod(PodView view, Freshness freshness) {
    /** Whether its health tells of the new data. */
    boolean isOnTrial() {
      return freshness != Freshness.STALE
          && freshness != Freshness.UNDATED
          && !view.leaving()
          && !view.runsOnce();
    }

    boolean is(PodHealth.State state) {
      return view.health().state() == state;
    }

    String inWords() {
      return "Pod " + view.name() + ": " + view.health().trouble();
    }
  }

  ChangeTime change() {
    return requireNonNull(copy.age()).since();
  }

  boolean isStale() {
    return pods.stream().anyMatch(pod -> pod.freshness() != Freshness.CURRENT);
  }

  boolean isRestarting() {
    return restart instanceof RestartState.Due
        || restart instanceof RestartState.UnderWay
        || restart instanceof RestartState.AwaitsWindow;
  }

  /** When the next window opens, if the restarts of these consumers wait for nothing else. */
  static Optional<Instant> awaitedWindow(List<ConsumerState> consumers) {
    List<RestartState> open =
        consumers.stream().filter(ConsumerState::isRestarting).map(ConsumerState::restart).toList();
    return !open.isEmpty() && open.stream().allMatch(RestartState.AwaitsWindow.class::isInstance)
        ? Optional.of(((RestartState.AwaitsWindow) open.get(0)).opens())
        : Optional.empty();
  }

  /** Such as {@code Deployment shop/web (restarting; Pod web-x: CrashLoopBackOff)}. */
  String inWords() {
    // A Pod that is merely starting is worth naming only once it holds something up.
    boolean nameAny =
        restart instanceof RestartState.Failed || restart instanceof RestartState.None;
    Optional<String> trouble =
        pods.stream()
            .filter(
                pod ->
                    !pod.view().leaving()
                        && (nameAny
                            ? !pod.is(PodHealth.State.READY)
                            : pod.is(PodHealth.State.DOWN)))
            .findFirst()
            .map(Pod::inWords);
    String notes =
        Stream.concat(Stream.of(restart.note()), trouble.stream())
            .filter(note -> !note.isEmpty())
            .collect(Collectors.joining("; "));
    return group.inWords() + (notes.isEmpty() ? "" : " (" + notes + ")");
  }

  /** The first few, and how many more there are. */
  static String inWords(List<ConsumerState> consumers) {
    int named = 5;
    return consumers.stream()
            .limit(named)
            .map(ConsumerState::inWords)
            .collect(Collectors.joining(", "))
        + (consumers.size() > named ? " and " + (consumers.size() - named) + " more" : "");
  }
}
