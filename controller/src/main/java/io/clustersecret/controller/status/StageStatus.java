package io.clustersecret.controller.status;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.stage.Evidence;
import io.clustersecret.common.stage.Progress;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.plan.Revisions;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What status says of a staged rollout. No I/O.
 *
 * @param readiness the reason and message for Ready; null if the rollout has nothing to say
 * @param warning to be added to Ready's message; usually empty
 */
record StageStatus(
    ClusterSecretStatus.@Nullable Staged stored, @Nullable Explanation readiness, String warning) {
  static StageStatus of(
      Revisions revisions,
      List<Stage> stages,
      Evidence evidence,
      ClusterSecretStatus before,
      Instant now) {
    if (!(revisions instanceof Revisions.Known known)) {
      return new StageStatus(
          revisions instanceof Revisions.None ? null : before.rollout(), null, "");
    }
    Progress progress = known.newest();
    Long previous = known.older() == null ? null : progress.previous();
    String revision = "revision " + progress.number();
    String lost =
        "the stored revision "
            + progress.previous()
            + " was deleted or edited, or needs a later release";
    Stage stage = progress.presentStage(stages);
    ClusterSecretStatus.Staged stored;
    Explanation readiness = null;
    if (stage == null) {
      stored =
          new ClusterSecretStatus.Staged(
              progress.number(),
              previous,
              null,
              null,
              null,
              progress.undone() == null ? null : true);
      if (progress.undone() != null) {
        readiness =
            new Explanation(
                Reason.Undone,
                revision
                    + " was undone "
                    + progress.undone()
                    + "; change the data to start a new revision");
      }
    } else {
      Evidence.Finding finding = evidence.about(progress, stage);
      Instant end = progress.endOfWait(stage);
      Wait wait = Wait.of(finding, stage, end, now);
      String approval =
          "the annotation " + Marks.APPROVE + "=" + progress.number() + "/" + stage.name();
      stored =
          new ClusterSecretStatus.Staged(
              progress.number(),
              previous,
              stage.name(),
              wait.name(),
              wait == Wait.Time ? String.valueOf(end) : null,
              null);
      String start = revision + " is in the stage " + stage.name() + ", ";
      readiness =
          switch (wait) {
            case Copies -> new Explanation(Reason.RollingOut, start + "waiting for its copies");
            case Restarts -> new Explanation(Reason.RollingOut, start + "waiting for its restarts");
            case Time ->
                new Explanation(
                    Reason.RollingOut, start + "waiting until " + end + unproven(progress));
            case Approval ->
                new Explanation(
                    Reason.RollingOut, start + "waiting for " + approval + unproven(progress));
            case Repair ->
                new Explanation(
                    Reason.Halted,
                    start
                        + "and has failed for "
                        + evidence.failure()
                        + "; mend that, or go back with the annotation "
                        + Marks.UNDO
                        + "="
                        + progress.number()
                        + ", or go on with "
                        + approval);
          };
    }
    if (!known.isOlderLost()) {
      return new StageStatus(stored, readiness, "");
    }
    if (readiness == null) {
      return new StageStatus(
          stored, null, "; warning: " + lost + ", so there is nothing to undo to");
    }
    return new StageStatus(
        stored,
        new Explanation(
            Reason.RevisionLost,
            lost
                + ", so waiting namespaces keep what they hold and get nothing new; "
                + readiness.message()),
        "");
  }

  boolean isHaltedOrUndone() {
    return stored != null
        && (Objects.equals(stored.undone(), true)
            || Wait.Repair.name().equals(stored.waitingFor()));
  }

  /** Whoever approves should know what has not tried the revision. */
  private static String unproven(Progress progress) {
    return progress.excused().isEmpty()
        ? ""
        : "; warning: not judged, for failing before this revision: "
            + Text.some(progress.excused());
  }

  /** Spelt as in {@code status.rollout.waitingFor}. */
  private enum Wait {
    Copies,
    Restarts,
    Time,
    Approval,
    Repair;

    static Wait of(Evidence.Finding finding, Stage stage, @Nullable Instant end, Instant now) {
      return switch (finding) {
        case COPIES_PENDING -> Copies;
        case RESTARTS_PENDING -> Restarts;
        case FAILED -> Repair;
        case HEALTHY -> {
          if (end == null) {
            // The planner is about to store that the wait has begun.
            yield Copies;
          }
          yield stage.approval() && !now.isBefore(end) ? Approval : Time;
        }
      };
    }
  }
}
