package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.Freshness;
import io.clustersecret.common.consumer.PodHealth;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decides which consumers restart next, and which stuck Pods are evicted. No I/O. */
final class RestartTurns {

  /** One namespace's restarts so far. */
  private static final class Share {
    boolean timedOut;
    int running;
    Instant lastServed = Instant.MIN;
  }

  private final Observation seen;
  private final @Nullable RolloutRecord record;
  private final WakeTime wakeTime;

  RestartTurns(Observation seen, @Nullable RolloutRecord record, WakeTime wakeTime) {
    this.seen = seen;
    this.record = record;
    this.wakeTime = wakeTime;
  }

  /**
   * Namespaces take turns. One whose restart has timed out goes last, and so does a workload whose
   * restart has failed.
   */
  List<ConsumerState> restarts(List<ConsumerState> all) {
    Map<String, Share> shares = new HashMap<>();
    Function<ConsumerState, Share> shareOf =
        state -> shares.computeIfAbsent(state.group().namespace(), name -> new Share());
    List<ConsumerState> chosen = new ArrayList<>();
    List<ConsumerState> waiting = new ArrayList<>();
    int free = seen.policy().maxRestarts();
    for (ConsumerState state : all) {
      Share share = shareOf.apply(state);
      share.timedOut |= state.timedOut();
      share.lastServed =
          lastRestart(state).isAfter(share.lastServed) ? lastRestart(state) : share.lastServed;
      if (state.holdsSlot()) {
        share.running++;
        free--;
      }
      if (mayRestart(state)) {
        // One that is restarting for an earlier change needs no second slot.
        (state.holdsSlot() ? chosen : waiting).add(state);
      }
    }
    Comparator<ConsumerState> order =
        Comparator.<ConsumerState, Boolean>comparing(
                state -> state.restart() instanceof RestartState.Failed)
            .thenComparing(state -> shareOf.apply(state).timedOut)
            .thenComparingInt(state -> shareOf.apply(state).running)
            .thenComparing(state -> shareOf.apply(state).lastServed)
            .thenComparing(RestartTurns::lastRestart);
    for (; free > 0 && !waiting.isEmpty(); free--) {
      int first = 0;
      for (int i = 1; i < waiting.size(); i++) {
        first = order.compare(waiting.get(i), waiting.get(first)) < 0 ? i : first;
      }
      ConsumerState next = waiting.remove(first);
      chosen.add(next);
      shareOf.apply(next).running++;
    }
    return chosen;
  }

  /**
   * Kubernetes never replaces a StatefulSet's Pod that is not ready, so a Pod that our earlier
   * restart broke would hold up the restart that mends it.
   */
  List<PodView> evictions(List<ConsumerState> all) {
    return all.stream()
        .filter(this::isRestartedStatefulSet)
        .flatMap(state -> stuckPod(state).stream())
        .toList();
  }

  private boolean mayRestart(ConsumerState state) {
    Instant notBefore = null;
    if (state.restart() instanceof RestartState.Due due) {
      notBefore = due.notBefore();
    } else if (state.restart() instanceof RestartState.Failed failed) {
      notBefore = failed.retryAt();
    }

    return notBefore != null && hasFinalData(state.copy()) && wakeTime.hasCome(notBefore);
  }

  /**
   * Otherwise a restart would load data that is about to be replaced, or that its stage may not
   * have yet.
   */
  private boolean hasFinalData(Observation.Copy copy) {
    return copy.state() == Observation.Copy.State.RIGHT
        || (copy.state() == Observation.Copy.State.SOURCE
            && (record == null
                || copy.stage() < record.progress().openStages(seen.policy().stages())));
  }

  private boolean isRestartedStatefulSet(ConsumerState state) {
    Workload workload = state.group().workload();
    return workload != null
        && workload.kind() == WorkloadKind.StatefulSet
        && workload.progress() == Workload.Progress.ROLLING
        && workload.restarted() != null
        && workload.restarted().covers(state.change())
        && workload.whyLeftAlone(seen.policy().restart()) == null
        && hasFinalData(state.copy());
  }

  private Optional<PodView> stuckPod(ConsumerState state) {
    if (state.pods().stream().anyMatch(pod -> pod.view().leaving())) {
      return Optional.empty();
    }
    return state.pods().stream()
        .filter(pod -> pod.freshness() == Freshness.STALE && pod.view().madeBy() != null)
        .filter(pod -> !pod.is(PodHealth.State.READY) && !pod.is(PodHealth.State.CUT_OFF))
        .map(ConsumerState.Pod::view)
        .findFirst()
        .filter(
            pod -> {
              Observation.Eviction last = seen.consumers().evictions().get(pod.uid());
              return last == null || wakeTime.hasCome(last.retryAt());
            });
  }

  private static Instant lastRestart(ConsumerState state) {
    return Objects.requireNonNullElse(state.restartedAt(), Instant.MIN);
  }
}
