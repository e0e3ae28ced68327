package io.clustersecret.controller.rollout;

import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.WatchState;
import java.util.Comparator;
import java.util.List;

/**
 * What the condition ConsumersCurrent says.
 *
 * @param stale how many consumers may hold older data
 * @param failed how many restarts have failed
 * @param replaced whether no copy and no consumer holds older data, though a namespace may lack its
 *     copy
 */
public record ConsumerReport(
    Summary verdict, String message, int stale, int failed, boolean replaced) {
  public static final String TYPE = "ConsumersCurrent";
  public static final ConsumerReport CHECKING =
      new ConsumerReport(Summary.Checking, "looking at the Pods", 0, 0);

  private ConsumerReport(Summary verdict, String message, int stale, int failed) {
    this(verdict, message, stale, failed, false);
  }

  /** Spelt as in the condition. */
  public enum Summary {
    Current,
    CopiesNotSynced,
    Checking,
    Restarting,
    Stale,
    RestartFailed,
    CannotSeeWorkloads
  }

  /**
   * {@code complete} is whether the cache is known to have every Pod that is older than its copy's
   * data.
   */
  static ConsumerReport of(
      WatchState watch, List<ConsumerState> consumers, boolean synced, boolean complete) {
    if (watch == WatchState.LISTING) {
      return CHECKING;
    }
    ConsumerReport report =
        watch == WatchState.WORKING
            ? of(consumers, complete)
            : new ConsumerReport(Summary.CannotSeeWorkloads, whyUnseen(watch), 0, 0);
    return synced ? report : report.whileCopiesAreNotSynced();
  }

  static String whyUnseen(WatchState watch) {
    return watch == WatchState.SWITCHED_OFF
        ? "this installation has restarts switched off, and so sees no Pods; set the chart's restarts to true"
        : "the controller cannot watch the Pods and workloads; see its log";
  }

  ConsumerReport asReplaced() {
    return new ConsumerReport(verdict, message, stale, failed, true);
  }

  /** Current consumers then prove nothing. */
  public ConsumerReport whileCopiesAreNotSynced() {
    return new ConsumerReport(
        Summary.CopiesNotSynced,
        "the copies are not all synced; see the condition Ready",
        stale,
        failed);
  }

  /** For a report that was made before the copies last changed. */
  ConsumerReport outdated() {
    return verdict == Summary.Current || verdict == Summary.CopiesNotSynced
        ? new ConsumerReport(Summary.Checking, CHECKING.message, stale, failed)
        : this;
  }

  private static ConsumerReport of(List<ConsumerState> consumers, boolean complete) {
    List<ConsumerState> failed =
        consumers.stream().filter(each -> each.restart() instanceof RestartState.Failed).toList();
    List<ConsumerState> stale =
        consumers.stream()
            .filter(ConsumerState::isStale)
            .sorted(Comparator.comparing(each -> !(each.restart() instanceof RestartState.Failed)))
            .toList();
    if (stale.isEmpty()) {
      String warning = failed.isEmpty() ? "" : "; warning: " + ConsumerState.inWords(failed);
      return complete
          ? new ConsumerReport(
              Summary.Current,
              "no consumer has a Pod that is older than the data" + warning,
              0,
              failed.size())
          : new ConsumerReport(Summary.Checking, CHECKING.message, 0, failed.size());
    }
    Summary verdict = Summary.Stale;
    if (stale.get(0).restart() instanceof RestartState.Failed) {
      verdict = Summary.RestartFailed;
    } else if (stale.stream()
        .anyMatch(each -> !(each.restart() instanceof RestartState.LeftAlone))) {
      verdict = Summary.Restarting;
    }
    String message =
        Text.count(stale.size(), "consumer")
            + " may hold older data: "
            + ConsumerState.inWords(stale);
    return new ConsumerReport(verdict, message, stale.size(), failed.size());
  }
}
