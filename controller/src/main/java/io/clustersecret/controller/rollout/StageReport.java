package io.clustersecret.controller.rollout;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.model.Window;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.x509.Time;
import org.jspecify.annotations.Nullable;

/**
 * What status says of a staged rollout.
 *
 * @param known false if {@code status.rollout} should stay as it is
 * @param status the field {@code status.rollout}; null if there is no revision
 * @param readiness the reason and message for Ready; null if the rollout has nothing to say
 * @param warning to be added to Ready's message; usually empty
 */
public record StageReport(
    boolean known,
    ClusterSecretStatus.@Nullable Staged status,
    @Nullable Explanation readiness,
    String warning) {
  public static final StageReport NONE = new StageReport(true, null, null, "");

  /** For a rollout that cannot be read just now. */
  public static StageReport unknown(@Nullable Explanation why) {
    return new StageReport(false, null, why, "");
  }

  /**
   * Reports on a record.
   *
   * @param waiting null unless a stage is on trial
   * @param ofWantedData false while the sources' data has no revision yet
   * @param window when the next window opens, if the restarts wait for that; otherwise null
   */
  static StageReport of(
      RolloutRecord record,
      @Nullable Wait waiting,
      Observation seen,
      boolean ofWantedData,
      @Nullable Instant window) {
    List<Stage> stages = seen.policy().stages();
    boolean olderUnderstood = seen.stored().olderUnderstood();

    Map<String, String> versions =
        ofWantedData && !seen.stored().basis().waits()
            ? seen.stored().basis().sourceVersions()
            : null;
    RolloutRecord.Revision older = record.revisions().older();
    Long previous = older != null && olderUnderstood ? older.number() : null;
    int position = Stage.firstNotPassed(stages, record.progress().passed());
    Wait wait = position < stages.size() ? waiting : null;
    String undone = record.progress().undone();
    String cannotUndo = previous == null || undone != null ? null : seen.stored().cannotUndo();
    ClusterSecretStatus.Staged status;
    Explanation readiness;
    if (wait == null) {
      status =
          new ClusterSecretStatus.Staged(
              record.number(),
              previous,
              null,
              window == null ? null : Wait.For.Window.name(),
              window == null ? null : window.toString(),
              undone == null ? null : true,
              versions,
              record.history(),
              cannotUndo);
      readiness =
          undone == null
              ? null
              : new Explanation(
                  ReadyReason.Undone,
                  "revision "
                      + record.number()
                      + " was undone "
                      + undone
                      + "; change the data to start a new revision, or retry it");
    } else {
      String stage = stages.get(position).name();
      String until =
          wait.until() == null
              ? null
              : wait.until().plusMillis(999).truncatedTo(ChronoUnit.SECONDS).toString();
      status =
          new ClusterSecretStatus.Staged(
              record.number(),
              previous,
              stage,
              wait.kind().name(),
              until,
              null,
              versions,
              record.history(),
              cannotUndo);
      readiness = explain(record, stage, wait, until, previous != null && cannotUndo == null);
    }
    if (!ofWantedData) {
      return new StageReport(true, status, null, "");
    }
    long lost = older != null && !olderUnderstood ? older.number() : record.revisions().lost();
    if (lost != 0) {
      return withoutOlder(status, readiness, lost);
    }
    if (cannotUndo != null
        && (status.isHalted()
            || seen.steering().revision(Steering.Order.Undo) == record.number())) {
      return new StageReport(
          true, status, readiness, "; warning: it cannot be undone: " + cannotUndo);
    }
    return new StageReport(
        true,
        status,
        readiness,
        wait != null && older == null
            ? "; warning: no older revision is stored, so waiting namespaces keep what they hold, and there is nothing to undo to"
            : "");
  }

  private static Explanation explain(
      RolloutRecord record, String stage, Wait wait, @Nullable String until, boolean canUndo) {
    String start = "revision " + record.number() + " is in the stage " + stage + ", ";
    String approval = "the annotation " + Marks.APPROVE + "=" + record.number() + "/" + stage;
    String detail = wait.detail().isEmpty() ? "" : "; " + wait.detail();
    // Whoever approves should know what has not tried the revision.
    List<String> excused = wait.notJudged();
    String unproven =
        excused.isEmpty()
            ? ""
            : "; warning: not judged, for failing before this revision: " + Text.some(excused);
    String undo =
        canUndo ? ", or go back with the annotation " + Marks.UNDO + "=" + record.number() : "";
    String rest =
        switch (wait.kind()) {
          case Copies -> "waiting for its copies" + wait.detail();
          case Restarts -> "waiting for its restarts" + detail;
          case Window -> "waiting for the window at " + until + " to restart its consumers";
          case Evidence -> "waiting for evidence or for " + approval + detail + unproven;
          case Time -> "waiting until " + until + detail + unproven;
          case Approval -> "waiting for " + approval + detail + unproven;
          case Repair ->
              "and has failed for "
                  + wait.detail()
                  + "; mend that"
                  + undo
                  + ", or go on with "
                  + approval;
        };
    return new Explanation(
        wait.kind() == Wait.For.Repair ? ReadyReason.Halted : ReadyReason.RollingOut, start + rest);
  }

  private static StageReport withoutOlder(
      ClusterSecretStatus.Staged status, @Nullable Explanation readiness, long number) {
    String lost =
        "the stored revision "
            + number
            + " was deleted or edited, needs a later release, or was restored beside copies with other data";
    if (readiness == null) {
      return new StageReport(
          true, status, null, "; warning: " + lost + ", so there is nothing to undo to");
    }
    return new StageReport(
        true,
        status,
        new Explanation(
            ReadyReason.RevisionLost,
            lost
                + ", so waiting namespaces keep what they hold and get nothing new; "
                + readiness.message()),
        "");
  }

  public boolean isHaltedOrUndone() {
    return status != null && (status.isHalted() || status.wasUndone());
  }
}
