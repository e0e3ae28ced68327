package io.clustersecret.webhook.spec;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.rules.Parsed;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import io.clustersecret.webhook.review.Review;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the annotations that approve and undo a revision. No I/O. */
final class SteeringRules {
  private SteeringRules() {}

  static void check(Review review, Parsed parsed, Findings findings) {
    Steering next = Steering.of(review.object());
    if (!review.isUpdate()) {
      if (!next.equals(Steering.NONE)) {
        findings
            .warnings()
            .add(
                "the annotations "
                    + Marks.APPROVE
                    + " and "
                    + Marks.UNDO
                    + " are ignored on a new ClusterSecret, whose revisions start afresh; remove them");
      }
      return;
    }
    // Only a changed annotation is checked. An unchanged one may name an earlier revision, and must
    // not block other edits.
    Steering old = Steering.of(review.oldObject());
    ClusterSecretStatus.Staged rollout = ClusterSecretStatus.of(review.oldObject()).rollout();
    if (!next.approve().isEmpty() && !next.approve().equals(old.approve())) {
      objectionToApproval(next, rollout, parsed.rollout())
          .ifPresent(why -> findings.problems().add(problem(Marks.APPROVE, why)));
    }
    if (!next.undo().isEmpty() && !next.undo().equals(old.undo())) {
      objectionToUndo(next, rollout)
          .ifPresent(why -> findings.problems().add(problem(Marks.UNDO, why)));
    }
  }

  private static Optional<String> objectionToApproval(
      Steering steering,
      ClusterSecretStatus.@Nullable Staged rollout,
      @Nullable RolloutPolicy policy) {
    if (rollout == null || steering.approvedRevision() != rollout.revision()) {
      return Optional.of(
          notCurrent(
              steering.approve(),
              rollout,
              "\"%1$d/STAGE\" to pass one stage, or \"%1$d\" to open them all"));
    }
    if (Objects.equals(rollout.undone(), true)) {
      return Optional.of(
          "revision " + rollout.revision() + " was undone; change the data to start a new one");
    }
    List<String> stages =
        policy == null ? List.of() : policy.stages().stream().map(Stage::name).toList();
    String stage = steering.approvedStage();
    return stage == null || stages.contains(stage)
        ? Optional.empty()
        : Optional.of(
            "there is no stage "
                + Text.quote(stage)
                + "; the stages are "
                + String.join(", ", stages));
  }

  private static Optional<String> objectionToUndo(
      Steering steering, ClusterSecretStatus.@Nullable Staged rollout) {
    if (rollout == null || steering.undoneRevision() != rollout.revision()) {
      return Optional.of(notCurrent(steering.undo(), rollout, "\"%d\""));
    }
    return rollout.previousRevision() != null
        ? Optional.empty()
        : Optional.of(
            "no older revision is stored, so there is nothing to go back to; put the old value into the source");
  }

  private static String notCurrent(
      String value, ClusterSecretStatus.@Nullable Staged rollout, String form) {
    return rollout == null
        ? "this ClusterSecret has no revision yet; it needs rollout.stages, and then see status.rollout"
        : Text.quote(value)
            + " does not name the current revision, which is "
            + rollout.revision()
            + "; if you mean that one, write "
            + String.format(Locale.ROOT, form, rollout.revision());
  }

  private static Problem problem(String annotation, String message) {
    return new Problem("metadata.annotations[" + annotation + "]", message);
  }
}
