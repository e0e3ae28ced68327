package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Stage;
import io.clustersecret.controller.cache.WatchState;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one decision of the rollout loop. It is a pure function. */
final class Decider {
  private Decider() {}

  static RolloutStep decide(Observation seen) {
    WakeTime wakeTime = new WakeTime(seen.now());
    RestartTimes times = new RestartTimes(seen, wakeTime);
    List<ConsumerState> consumers = ConsumerJudge.judgeAll(seen, wakeTime, times);
    RolloutRecord last = seen.stored().record();

    // Which revision is the newest, and how far may it go?
    RolloutRecord newest = newest(seen);
    StageGate.Result gate = null;
    if (newest != null) {
      gate = new StageGate(seen, consumers, wakeTime).advance(newest);
    } else if (last != null) {
      gate = StageGate.standingStill(last);
    }
    RolloutRecord record = gate == null ? null : gate.record();

    // Consumers are restarted, and vouched for, only while the copies follow an unchanged record.
    boolean steady =
        seen.wanted() != null
            && seen.copies().followRecord()
            && newest != null
            && last != null
            && wantsSame(last, requireNonNull(record), seen);
    boolean mayRestart = steady && seen.consumers().watch() == WatchState.WORKING;
    RestartTurns turns = new RestartTurns(seen, record, wakeTime);
    List<ConsumerState> chosen = mayRestart ? turns.restarts(consumers) : List.of();
    Stream<PodView> stuck = mayRestart ? turns.evictions(consumers).stream() : Stream.empty();
    List<PodView> evictions =
        Stream.concat(stuck, chosen.stream().flatMap(each -> Stream.ofNullable(each.toEvict())))
            .toList();
    if (record != null && newest != null) {
      List<RolloutRecord.Round> rounds = last == null ? List.of() : last.rounds();
      boolean delivered =
          steady
              && seen.copies()
                  .all()
                  .noneMatch(copy -> copy.state() == Observation.Copy.State.PENDING);
      record =
          record.with(
              new RevisionHistory(seen).after(last, record, delivered),
              mayRestart
                  ? EvictionRounds.after(rounds, consumers, chosen, seen.now(), wakeTime)
                  : rounds);
    }

    Instant unchecked = latestUncheckedChange(seen, wakeTime);
    ConsumerReport report =
        ConsumerReport.of(
            seen.consumers().watch(),
            consumers,
            steady && areSynced(seen, record),
            unchecked == null);
    boolean seemsReplaced =
        mayRestart
            && report.stale() == 0
            && seen.copies()
                .all()
                .allMatch(
                    copy ->
                        copy.state() != Observation.Copy.State.PENDING
                            && (copy.digest() == null || copy.holds(seen.wanted())));
    Instant checkUpTo = gate == null ? null : gate.checkPodsUpTo();
    if (seemsReplaced && unchecked == null) {
      report = report.asReplaced();
    } else if (seemsReplaced
        || (mayRestart && report.verdict() == ConsumerReport.Summary.Checking)) {
      checkUpTo =
          checkUpTo == null || (unchecked != null && unchecked.isAfter(checkUpTo))
              ? unchecked
              : checkUpTo;
    }
    StageReport stages =
        record == null
            ? StageReport.NONE
            : StageReport.of(
                record,
                requireNonNull(gate).waiting(),
                seen,
                newest != null && seen.wanted() != null,
                ConsumerState.awaitedWindow(consumers).orElse(null));
    return new RolloutStep(
        record,
        newest != null,
        consumers,
        chosen.stream().filter(each -> each.toEvict() == null).toList(),
        evictions,
        gate == null ? List.of() : gate.retries(),
        checkUpTo == null ? null : podCheck(seen, record, checkUpTo),
        stages,
        report,
        wakeTime.next());
  }

  /** Null if the record must stay as it is for now. */
  private static @Nullable RolloutRecord newest(Observation seen) {
    Observation.Stored stored = seen.stored();
    if (seen.wanted() != null) {
      return new Succession(seen, stored, seen.wanted()).next().orElse(null);
    }
    // The stored data goes with the revoked copies.
    return stored.revoked() && stored.record() != null
        ? Succession.withoutData(stored.record().number(), stored.spec(), "")
        : null;
  }

  /** Whether both give each namespace the same revision. */
  static boolean wantsSame(RolloutRecord one, RolloutRecord other, Observation seen) {
    List<Stage> stages = seen.policy().stages();
    return one.number() == other.number()
        && one.progress().openStages(stages) == other.progress().openStages(stages);
  }

  /**
   * Whether every namespace has the data that it ends up with: the newest, or after an undo the
   * older.
   */
  private static boolean areSynced(Observation seen, @Nullable RolloutRecord record) {
    boolean undone = record != null && record.progress().undone() != null;
    return (record == null || record.progress().finished() || undone)
        && seen.copies()
            .all()
            .allMatch(
                copy ->
                    switch (copy.state()) {
                      case RIGHT -> !undone || requireNonNull(record).revisions().older() != null;
                      case SOURCE -> true;
                      case KEPT -> copy.digest() == null;
                      case PENDING, FOREIGN, FAILING -> false;
                    });
  }

  /** A Pod from before this change may be missing from the cache. Null if none can be. */
  private static @Nullable Instant latestUncheckedChange(Observation seen, WakeTime wakeTime) {
    return seen.copies()
        .all()
        .flatMap(copy -> Stream.ofNullable(copy.age()))
        .map(DataAge::since)
        .filter(
            change ->
                change.instant().isAfter(seen.consumers().checkedAt())
                    && wakeTime.hasCome(change.credibleFrom()))
        .map(ChangeTime::instant)
        .max(Comparator.naturalOrder())
        .orElse(null);
  }

  /** One check serves the stage on trial and every change, so that one time can stand for both. */
  private static RolloutStep.PodCheck podCheck(
      Observation seen, @Nullable RolloutRecord record, Instant upTo) {
    int onTrial =
        record == null || record.progress().trial() == null
            ? -1
            : record.progress().openStages(seen.policy().stages()) - 1;
    Set<String> namespaces =
        seen.copies()
            .all()
            .filter(
                copy ->
                    copy.stage() == onTrial
                        || (copy.age() != null
                            && copy.age().since().instant().isAfter(seen.consumers().checkedAt())))
            .map(Observation.Copy::namespace)
            .collect(Collectors.toSet());
    return new RolloutStep.PodCheck(namespaces, upTo);
  }
}
