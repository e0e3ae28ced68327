package io.clustersecret.webhook.spec;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import io.clustersecret.webhook.review.Review;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses an edit that would send out data that a rollout holds back. No I/O. */
final class HeldBackData {
  private static final String STAGES = "rollout.stages";

  private final ClusterSecret next;
  private final @Nullable ClusterSecret old;
  private final ClusterSecretStatus.Staged rollout;

  private HeldBackData(
      ClusterSecret next, @Nullable ClusterSecret old, ClusterSecretStatus.Staged rollout) {
    this.next = next;
    this.old = old;
    this.rollout = rollout;
  }

  /** {@code old} is null for a create, and if the stored manifest is invalid. */
  static void check(
      Review review,
      ClusterSecret next,
      @Nullable ClusterSecret old,
      Collection<NamespaceView> namespaces,
      Findings findings) {
    ClusterSecretStatus.Staged rollout = ClusterSecretStatus.of(review.oldObject()).rollout();
    if (rollout != null
        && rollout.previousRevision() != null
        && List.of(
                Steering.of(review.object()).revision(Steering.Order.Undo),
                Steering.of(review.oldObject()).revision(Steering.Order.Undo))
            .contains(rollout.revision())) {
      // Status has yet to show the undo.
      rollout = rollout.asUndone();
    }
    if (rollout != null
        && rollout.isUnfinished()
        && (old == null || !old.outline().stages().isEmpty())) {
      new HeldBackData(next, old, rollout).check(namespaces, findings);
    }
  }

  private void check(Collection<NamespaceView> namespaces, Findings findings) {
    if (next.outline().stages().isEmpty()) {
      if (rollout.isHalted() || rollout.wasUndone()) {
        findings
            .problems()
            .add(
                new Problem(
                    STAGES,
                    state() + ", and without stages it would go to every namespace; " + wayOn()));
      } else {
        findings
            .warnings()
            .add(
                STAGES
                    + ": "
                    + state()
                    + ", and without stages it goes to every namespace at once");
      }
      return;
    }
    if (old == null) {
      return;
    }
    checkShape("type", old.type(), next.type(), findings);
    checkShape("target.kind", old.target().kind(), next.target().kind(), findings);
    checkShape("target.name", old.target().name(), next.target().name(), findings);
    if (rollout.isHalted()) {
      List<String> gained = gained(old.outline(), next.outline(), namespaces);
      if (!gained.isEmpty()) {
        findings
            .problems()
            .add(
                new Problem(
                    STAGES,
                    state()
                        + ", and this edit would give it to "
                        + Text.some(gained)
                        + "; "
                        + wayOn()));
      }
    }
  }

  private void checkShape(String field, Object before, Object after, Findings findings) {
    if (!before.equals(after)) {
      findings
          .problems()
          .add(
              new Problem(
                  field,
                  "cannot change while "
                      + state()
                      + ", since the older revision would be lost; let a rollout finish first"));
    }
  }

  /** The namespaces that only the edit puts into an open stage. */
  private List<String> gained(Outline before, Outline after, Collection<NamespaceView> namespaces) {
    if (before.stages().equals(after.stages()) && before.selection().equals(after.selection())) {
      return List.of();
    }
    List<String> passed =
        before.stages().stream()
            .map(Stage::name)
            .takeWhile(name -> !name.equals(rollout.stage()))
            .toList();
    return namespaces.stream()
        .filter(namespace -> isOpen(after, passed, namespace) && !isOpen(before, passed, namespace))
        .map(NamespaceView::name)
        .toList();
  }

  private static boolean isOpen(Outline outline, List<String> passed, NamespaceView namespace) {
    return !namespace.isTerminating()
        && outline.objection(namespace) == null
        && Stage.positionOf(outline.stages(), namespace)
            <= Stage.firstNotPassed(outline.stages(), passed);
  }

  private String state() {
    String revision = "revision " + rollout.revision();
    if (rollout.wasUndone()) {
      return revision + " is undone";
    }
    return revision
        + (rollout.isHalted() ? " is halted" : " is waiting")
        + " in the stage "
        + rollout.stage();
  }

  private String wayOn() {
    return "change the data first, in an edit of its own"
        + (rollout.wasUndone()
            ? ""
            : ", or if it should go out, set the annotation "
                + Marks.APPROVE
                + "="
                + rollout.revision());
  }
}
