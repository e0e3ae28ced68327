package io.clustersecret.webhook.spec;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import io.clustersecret.webhook.review.Review;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the annotations that steer a rollout. No I/O. */
final class SteeringRules {
  private SteeringRules() {}

  static void check(Review review, ParseResult parsed, Findings findings) {
    Steering next = Steering.of(review.object());
    if (!SteeringRecorder.isRight(review)) {
      findings
          .problems()
          .add(
              problem(
                  Marks.STEERED_BY,
                  "only the webhook steering.clustersecret.io may write this, and it has not; try again, and if it goes on, check the MutatingWebhookConfiguration"));
    }
    if (!review.isUpdate()) {
      if (!next.equals(Steering.NONE)) {
        findings
            .warnings()
            .add(
                "the annotations that approve, undo, retry or expedite are ignored on a new ClusterSecret; remove them");
      }
      return;
    }
    // Only a changed annotation is checked. An unchanged one may name an earlier revision, and must
    // not block other edits.
    Steering old = Steering.of(review.oldObject());
    ClusterSecretStatus.Staged rollout = ClusterSecretStatus.of(review.oldObject()).rollout();
    RolloutPolicy policy = parsed.partial().rollout();
    List<String> stages =
        policy == null ? List.of() : policy.stages().stream().map(Stage::name).toList();
    for (Steering.Order order : Steering.Order.values()) {
      if (!next.value(order).isEmpty() && !next.value(order).equals(old.value(order))) {
        objection(order, next, rollout, stages)
            .ifPresent(why -> findings.problems().add(problem(order.annotation(), why)));
      }
    }
  }

  private static Optional<String> objection(
      Steering.Order order,
      Steering steering,
      ClusterSecretStatus.@Nullable Staged rollout,
      List<String> stages) {
    boolean needsStages = order != Steering.Order.Expedite;
    if (rollout == null
        || (needsStages && stages.isEmpty() && rollout.previousRevision() == null)) {
      return Optional.of(
          "this ClusterSecret has no revision to steer; it needs "
              + (needsStages ? "rollout.stages" : "rollout")
              + ", and then see status.rollout");
    }
    long number = rollout.revision();
    if (steering.revision(order) != number) {
      return Optional.of(
          Text.quote(steering.value(order))
              + " does not name the current revision, which is "
              + number
              + "; if you mean that one, write "
              + (order == Steering.Order.Approve
                  ? "\""
                      + number
                      + "/STAGE\" to pass one stage, or \""
                      + number
                      + "\" to open them all"
                  : "\"" + number + "\""));
    }
    boolean undone = rollout.wasUndone() || steering.revision(Steering.Order.Undo) == number;
    String stage = steering.approvedStage();
    return switch (order) {
      case Approve, Expedite -> {
        if (undone) {
          yield Optional.of(
              "revision "
                  + number
                  + " was undone; change the data to start a new one, or retry it");
        }
        yield order == Steering.Order.Expedite || stage == null || stages.contains(stage)
            ? Optional.empty()
            : Optional.of(
                "there is no stage "
                    + Text.quote(stage)
                    + "; the stages are "
                    + String.join(", ", stages));
      }
      case Undo -> {
        if (rollout.previousRevision() == null
            || steering.revision(Steering.Order.Expedite) == number) {
          yield Optional.of(
              "no older revision is stored, so there is nothing to go back to; put the old value into the source");
        }
        yield Optional.ofNullable(rollout.cannotUndo());
      }
      case Retry ->
          undone || rollout.isHalted()
              ? Optional.empty()
              : Optional.of(
                  "revision "
                      + number
                      + " is neither undone nor halted, so there is nothing to retry");
    };
  }

  private static Problem problem(String annotation, String message) {
    return new Problem("metadata.annotations[" + annotation + "]", message);
  }
}
