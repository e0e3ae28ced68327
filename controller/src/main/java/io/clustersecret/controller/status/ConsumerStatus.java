package io.clustersecret.controller.status;

import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.Workloads;
import io.clustersecret.controller.restart.ConsumerState;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the condition ConsumersCurrent says, given that the copies are synced. No I/O.
 *
 * @param stale how many consumers may hold older data
 * @param checking whether the answer is about to become more exact
 */
record ConsumerStatus(Verdict verdict, String message, int stale, int failed, boolean checking) {
  static final String TYPE = "ConsumersCurrent";

  /** Spelt as in the condition. */
  enum Verdict {
    Current,
    CopiesNotSynced,
    Checking,
    Restarting,
    Stale,
    RestartFailed,
    CannotSeeWorkloads
  }

  /** False for a reason that a later release stored. */
  static boolean hasKnownVerdict(Condition condition) {
    return Stream.of(Verdict.values()).anyMatch(each -> each.name().equals(condition.getReason()));
  }

  static ConsumerStatus of(Workloads.Sight sight, List<ConsumerState> consumers) {
    return switch (sight) {
      case SWITCHED_OFF ->
          new ConsumerStatus(
              Verdict.CannotSeeWorkloads,
              "this installation has restarts switched off; set the chart's restarts to true",
              0,
              0,
              false);
      case FAILING ->
          new ConsumerStatus(
              Verdict.CannotSeeWorkloads,
              "the controller cannot watch the workloads; see its log",
              0,
              0,
              false);
      case FILLING -> new ConsumerStatus(Verdict.Checking, "looking at the workloads", 0, 0, true);
      case CLEAR -> of(consumers);
    };
  }

  /**
   * Overrides the verdict while the copies are not synced: current consumers then prove nothing.
   */
  ConsumerStatus given(boolean synced) {
    return synced
        ? this
        : new ConsumerStatus(
            Verdict.CopiesNotSynced,
            "the copies are not all synced; see the condition Ready",
            stale,
            failed,
            checking);
  }

  private static ConsumerStatus of(List<ConsumerState> consumers) {
    boolean checking =
        consumers.stream().anyMatch(each -> each.data() == ConsumerState.Data.UNCHECKED);
    List<ConsumerState> stale =
        consumers.stream()
            .filter(
                each ->
                    each.data() == ConsumerState.Data.STALE
                        || each.data() == ConsumerState.Data.UNKNOWN)
            .sorted(Comparator.comparing(each -> each.restart() != ConsumerState.Restart.FAILED))
            .toList();
    List<String> failures =
        consumers.stream()
            .filter(each -> each.restart() == ConsumerState.Restart.FAILED)
            .map(ConsumerState::inWords)
            .toList();
    int failed = failures.size();
    if (stale.isEmpty()) {
      return checking
          ? new ConsumerStatus(Verdict.Checking, "looking at the consumers' Pods", 0, failed, true)
          : new ConsumerStatus(
              Verdict.Current,
              "no consumer has a Pod that is older than the data"
                  + (failed == 0 ? "" : "; warning: " + Text.some(failures)),
              0,
              failed,
              false);
    }
    Verdict verdict = checking ? Verdict.Checking : Verdict.Stale;
    if (stale.stream().anyMatch(each -> each.restart() != ConsumerState.Restart.NONE)) {
      verdict = Verdict.Restarting;
    }
    String message =
        Text.count(stale.size(), "consumer")
            + " may hold older data: "
            + Text.some(stale.stream().map(ConsumerState::inWords).toList());
    return new ConsumerStatus(
        stale.get(0).restart() == ConsumerState.Restart.FAILED ? Verdict.RestartFailed : verdict,
        message,
        stale.size(),
        failed,
        checking);
  }
}
