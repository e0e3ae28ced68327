package io.clustersecret.common.stage;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import java.time.Instant;

/** Decides when a revision moves on. */
public final class StageGate {
  private StageGate() {}

  /** The progress to store. It equals the given one if nothing is due. */
  public static Progress advance(
      Progress progress, RolloutPolicy policy, Steering steering, Evidence evidence, Instant now) {
    if (progress.undone() != null) {
      return progress;
    }
    if (steering.undoneRevision() == progress.number() && progress.previous() != 0) {
      return progress.undoing("by the annotation " + Marks.UNDO);
    }
    if (progress.finished()) {
      return progress;
    }
    Progress next = progress;
    if (steering.approvedRevision() == progress.number()) {
      String approved = steering.approvedStage();
      next = approved == null ? next.finishing() : next.passing(approved);
    }
    Stage stage = next.presentStage(policy.stages());
    if (stage != null) {
      next = judge(next, stage, policy, evidence, now);
    }
    return next.undone() == null && next.presentStage(policy.stages()) == null
        ? next.finishing()
        : next;
  }

  /**
   * The number of the next revision. It skips a number that an approve or undo annotation names
   * already, or that leftover annotation would steer the new revision.
   */
  public static long numberAfter(long last, Steering steering) {
    long number = last + 1;
    while (number == steering.approvedRevision() || number == steering.undoneRevision()) {
      number++;
    }
    return number;
  }

  private static Progress judge(
      Progress progress, Stage stage, RolloutPolicy policy, Evidence evidence, Instant now) {
    return switch (evidence.about(progress, stage)) {
      case COPIES_PENDING, RESTARTS_PENDING -> progress;
      case FAILED ->
          policy.undoOnFailure()
              ? progress.undoing(
                  "after a failure in the stage " + stage.name() + ": " + evidence.failure())
              : progress.withHealthy(null);
      case HEALTHY -> {
        Progress healthy =
            progress.endOfWait(stage) == null
                ? progress.withHealthy(new Progress.Healthy(stage.name(), now.getEpochSecond()))
                : progress;
        boolean waited = !now.isBefore(requireNonNull(healthy.endOfWait(stage)));
        yield waited && !stage.approval() ? healthy.passing(stage.name()) : healthy;
      }
    };
  }
}
