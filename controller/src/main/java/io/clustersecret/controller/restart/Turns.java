package io.clustersecret.controller.restart;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;

/** Decides which consumers restart next. No I/O. */
final class Turns {
  private static final Duration GAP = Duration.ofMinutes(1);

  /** One namespace's restarts so far. */
  private static final class Share {
    boolean timedOut;
    int running;
    Instant lastServed = Instant.MIN;
  }

  private Turns() {}

  /**
   * Namespaces take turns. One whose restart has timed out goes last, and so does a workload whose
   * restart has failed.
   *
   * @param mayTry whether a consumer that wants a restart can have one now
   */
  static List<ConsumerState> next(
      List<ConsumerState> all, Predicate<ConsumerState> mayTry, int maxRestarts, Instant now) {
    Map<String, Share> shares = new HashMap<>();
    Function<ConsumerState, Share> shareOf =
        state -> shares.computeIfAbsent(state.workload().namespace(), name -> new Share());
    List<ConsumerState> chosen = new ArrayList<>();
    List<ConsumerState> waiting = new ArrayList<>();
    int free = maxRestarts;
    for (ConsumerState state : all) {
      Share share = shareOf.apply(state);
      Instant restartedAt = Objects.requireNonNullElse(state.restartedAt(), Instant.MIN);
      share.timedOut |= state.timedOut();
      share.lastServed = restartedAt.isAfter(share.lastServed) ? restartedAt : share.lastServed;
      if (state.holdsSlot()) {
        share.running++;
        free--;
      }
      if (!now.isBefore(restartedAt.plus(GAP)) && mayTry.test(state)) {
        // One that is restarting for an earlier change needs no second slot.
        (state.holdsSlot() ? chosen : waiting).add(state);
      }
    }

    Comparator<ConsumerState> order =
        Comparator.<ConsumerState, Boolean>comparing(
                state -> state.restart() == ConsumerState.Restart.FAILED)
            .thenComparing(state -> shareOf.apply(state).timedOut)
            .thenComparingInt(state -> shareOf.apply(state).running)
            .thenComparing(state -> shareOf.apply(state).lastServed)
            .thenComparing(state -> Objects.requireNonNullElse(state.restartedAt(), Instant.MIN));
    for (; free > 0 && !waiting.isEmpty(); free--) {
      ConsumerState first = Collections.min(waiting, order);
      waiting.remove(first);
      chosen.add(first);
      shareOf.apply(first).running++;
    }
    return chosen;
  }
}
