package io.clustersecret.controller.rollout;

import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.controller.cache.WatchState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the newest revision moves on. A stage passes only by evidence or by approval. No
 * I/O.
 */
final class StageGate {
  /**
   * The gate's answer.
   *
   * @param waiting null unless a stage is on trial
   * @param retries the namespaces whose failed write is to be tried now
   * @param checkPodsUpTo the stage would pass, if the watch of Pods had delivered everything up to
   *     this time; otherwise null
   */
  record Result(
      RolloutRecord record,
      @Nullable Wait waiting,
      List<String> retries,
      @Nullable Instant checkPodsUpTo) {
    Result(RolloutRecord record, @Nullable Wait waiting) {
      this(record, waiting, List.of(), null);
    }
  }

  private final Observation seen;
  private final List<Stage> stages;
  private final List<ConsumerState> consumers;
  private final WakeTime wakeTime;

  StageGate(Observation seen, List<ConsumerState> consumers, WakeTime wakeTime) {
    this.seen = seen;
    this.stages = seen.policy().stages();
    this.consumers = consumers;
    this.wakeTime = wakeTime;
  }

  static RolloutRecord undoIfAsked(RolloutRecord record, Observation seen) {
    boolean hadOlder = record.revisions().older() != null || record.revisions().lost() != 0;
    return seen.steering().revision(Steering.Order.Undo) == record.number()
            && hadOlder
            && seen.stored().cannotUndo() == null
            && record.progress().undone() == null
        ? record.undoing("by the annotation " + Marks.UNDO)
        : record;
  }

  /** Leaves the record as it is, and says what it shows. */
  static Result standingStill(RolloutRecord record) {
    RolloutRecord.Progress progress = record.progress();
    if (progress.finished() || progress.undone() != null) {
      return new Result(record, null);
    }
    RolloutRecord.Halt halt = progress.trial() == null ? null : progress.trial().halt();
    return new Result(
        record, halt == null ? Wait.of(Wait.For.Copies, "") : Wait.of(Wait.For.Repair, halt.why()));
  }

  /** {@code record}'s newest revision has the wanted data. */
  Result advance(RolloutRecord record) {
    RolloutRecord.Progress progress = record.progress();
    if (progress.finished()
        || progress.undone() != null
        || !seen.copies().surveyed()
        || seen.consumers().watch() == WatchState.LISTING) {
      return standingStill(record);
    }
    RolloutRecord opened = open(record.with(approved(progress, record.number())));
    RolloutRecord.Trial trial = opened.progress().trial();
    // The copies' states tell nothing of a stage or a revision that the plan has yet to hear of.
    return trial != null && trial.equals(progress.trial()) && seen.copies().followRecord()
        ? judge(opened, trial)
        : standingStill(opened);
  }

  private RolloutRecord.Progress approved(RolloutRecord.Progress progress, long number) {
    Steering steering = seen.steering();
    if (progress.restoredWith() != null && steering.value(Steering.Order.Approve).isEmpty()) {
      // With the restored annotation removed, the same value can be given anew.
      return new RolloutRecord.Progress(progress.passed(), false, null, progress.trial(), "");
    }
    if (steering.revision(Steering.Order.Approve) != number
        || steering.value(Steering.Order.Approve).equals(progress.restoredWith())) {
      return progress;
    }
    String stage = steering.approvedStage();
    return stage == null ? progress.finishing() : progress.passing(stage);
  }

  /** Puts the first stage that has not passed on trial, unless it is already. */
  private RolloutRecord open(RolloutRecord record) {
    RolloutRecord.Progress progress = record.progress();
    int position = Stage.firstNotPassed(stages, progress.passed());
    if (progress.finished() || position == stages.size()) {
      return record.with(progress.finishing());
    }
    String name = stages.get(position).name();
    RolloutRecord.Trial last = progress.trial();
    if (last != null && last.stage().equals(name)) {
      return record;
    }
    // A stage that was merely renamed keeps what was found in it.
    RolloutRecord.Trial trial =
        last == null || progress.passed().contains(last.stage())
            ? new RolloutRecord.Trial(name, null, null, false)
            : new RolloutRecord.Trial(name, null, last.halt(), last.hadConsumers());
    return new RolloutRecord(
        record.revisions(),
        progress.with(trial),
        PriorFailures.atOpening(position, record, seen, consumers));
  }

  private Result judge(RolloutRecord record, RolloutRecord.Trial last) {
    RolloutRecord.Progress progress = record.progress();
    int position = Stage.firstNotPassed(stages, progress.passed());
    Stage stage = stages.get(position);
    Evidence evidence = new Evidence(seen, wakeTime, position, consumers, record.excused());
    boolean restored = progress.restoredWith() != null;
    RolloutRecord.Trial trial =
        new RolloutRecord.Trial(
            last.stage(),
            last.healthySince(),
            last.halt(),
            last.hadConsumers() || evidence.hasLastingConsumers());

    RolloutRecord.Halt earlier = trial.halt();
    RolloutRecord.Halt failure = evidence.failure(earlier != null).orElse(null);
    if (failure != null) {
      return halted(record, trial, failure);
    }
    if (earlier != null && (restored || !evidence.showsEndOf(earlier))) {
      return standingStill(record);
    }

    Instant began = trial.waitBegan();
    if (began != null && evidence.interrupts(began)) {
      began = null;
    }
    Wait lack = evidence.lack(trial.hadConsumers() && !restored).orElse(null);
    if (lack != null) {
      return new Result(
          record.with(progress.with(trial.with(began, null))),
          lack.naming(evidence.notJudged()),
          evidence.dueForRetry(),
          null);
    }
    began = began == null ? seen.now().truncatedTo(ChronoUnit.MILLIS) : began;
    RolloutRecord healthy = record.with(progress.with(trial.with(began, null)));
    Instant end = began.plus(stage.waitTime());
    String caveat =
        evidence.hasConsumers() ? "" : "the stage has no consumer, so only time can be judged";
    Wait time = new Wait(Wait.For.Time, caveat, end, evidence.notJudged());
    if (!wakeTime.hasCome(end)) {
      return new Result(healthy, time);
    }
    if (stage.approval() || restored) {
      return new Result(
          healthy,
          Wait.of(
                  Wait.For.Approval,
                  stage.approval() ? caveat : "the rollout was restored from a backup")
              .naming(evidence.notJudged()));
    }
    return seen.consumers().checkedAt().isBefore(end)
        ? new Result(healthy, time, List.of(), end)
        : standingStill(open(healthy.with(healthy.progress().passing(stage.name()))));
  }

  private Result halted(
      RolloutRecord record, RolloutRecord.Trial trial, RolloutRecord.Halt failure) {
    if (seen.policy().undoOnFailure()
        && record.revisions().older() != null
        && seen.stored().olderUnderstood()
        && seen.stored().cannotUndo() == null) {
      return new Result(
          record.undoing("after a failure in the stage " + trial.stage() + ": " + failure.why()),
          null);
    }
    // A change of wording alone is not worth a write.
    RolloutRecord.Halt earlier = trial.halt();
    RolloutRecord.Halt kept =
        earlier != null && (failure.pod() == null || failure.pod().equals(earlier.pod()))
            ? earlier
            : failure;
    return new Result(
        record.with(record.progress().with(trial.with(null, kept))),
        Wait.of(Wait.For.Repair, failure.why()));
  }
}
