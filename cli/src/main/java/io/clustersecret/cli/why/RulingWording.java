package io.clustersecret.cli.why;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.model.Stage;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts the controller's decision into words. No I/O. */
final class RulingWording {
  /**
   * Marks a plan that has no data because the plugin did not read a source: the caller may not, or
   * the source is in another cluster.
   */
  static final Explanation UNREAD = new Explanation(ReadyReason.Syncing, "a source was not read");

  private static final String IF_IT_STAYS =
      "if this does not pass in a minute, see whether the controller runs, and its log";

  private RulingWording() {}

  static Diagnosis.Ruling of(Case subject) {
    Action action = subject.action();
    if (action instanceof Action.Skip skip) {
      return of(skip.why(), subject);
    }
    if (action instanceof Action.Blocked blocked) {
      return subject.desire().isBecause(SkipReason.PATTERN_TOO_COSTLY)
              && blocked.why().reason() == ReadyReason.Invalid
          ? of(SkipReason.PATTERN_TOO_COSTLY, subject)
          : of(blocked.why().reason().name(), blocked.why().cause(), blocked.why().remedy());
    }
    if (action instanceof Action.Delete && subject.desire() instanceof DesiredState.Absent absent) {
      Diagnosis.Ruling cause = of(absent.why(), subject);
      return new Diagnosis.Ruling(
          cause.reason(), cause.why() + ", so the copy is about to be deleted", cause.remedy());
    }
    if (action instanceof Action.Synced || holdsTheData(subject)) {
      return new Diagnosis.Ruling(
          "Synced",
          Selections.whySelected(subject)
              + ", and "
              + subject.facts().place().inWords()
              + " holds the wanted data",
          null);
    }
    if (subject.desire() instanceof DesiredState.Keep keep) {
      return of(keep.why(), subject);
    }
    int named = causes(subject).stream().mapToInt(cause -> cause.namespaces().size()).sum();
    boolean mayBeUnnamed = Objects.requireNonNullElse(subject.status().failed(), 0) > named;
    return failure(subject)
        .orElse(
            new Diagnosis.Ruling(
                "Syncing",
                Selections.whySelected(subject)
                    + ", and the controller has yet to write the wanted data",
                mayBeUnnamed
                    ? "see status.causes and this namespace's Events: more namespaces fail than status can name, and this may be one"
                    : IF_IT_STAYS));
  }

  /** For a selected namespace whose copy cannot be compared with what is wanted. */
  static Diagnosis.Ruling byStatus(Case subject) {
    String ready =
        subject
            .status()
            .readyCondition()
            .map(condition -> condition.getReason() + ": " + condition.getMessage())
            .orElse("nothing yet");
    return failure(subject)
        .orElse(
            new Diagnosis.Ruling(
                "Selected",
                Selections.whySelected(subject)
                    + ". The data was not compared, and status says "
                    + ready,
                null));
  }

  /** For a copy under an earlier name or kind. */
  static String ofOldCopy(Case subject) {
    String place = subject.facts().place().inWords();
    Action action = subject.action();
    if (action instanceof Action.Skip skip
        && (skip.why() == SkipReason.OLD_NAME || skip.why() == SkipReason.HANDED_OVER)) {
      return of(skip.why(), subject).why();
    }
    return place
        + " is a copy under an earlier name or kind, and "
        + (action instanceof Action.Delete ? "is about to be deleted" : "stays for now");
  }

  private static Diagnosis.Ruling of(SkipReason why, Case subject) {
    String place = subject.facts().place().inWords();
    Explanation standstill = subject.plan().standstill();
    Explanation lack =
        subject.plan().supply() instanceof Supply.Withheld none ? none.why() : standstill;
    String problem = lack == null ? "" : lack.message();
    return switch (why) {
      case NOT_MATCHED, AVOIDED, LABELS_DIFFER, NO_TERM_MATCHES, OPTED_OUT ->
          Selections.whyNot(why, subject);
      case OUT_OF_SCOPE ->
          new Diagnosis.Ruling(
              "OutOfScope",
              requireNonNull(subject.outline()).scope().limitInWords()
                  + ", so nothing is written or deleted here",
              "add the namespace to the chart's value namespaces");
      case OWN_SOURCE ->
          new Diagnosis.Ruling(
              "OwnSource",
              place + " is its source, which a ClusterSecret never writes",
              "use the source here, or give the copies another target.name");
      case PATTERN_TOO_COSTLY ->
          new Diagnosis.Ruling(
              "PatternTooCostly",
              "a pattern takes too many steps on its name, so nothing is created or deleted here",
              "simplify the pattern: avoid a repeat inside a repeat, and many \".*\" in a row");
      case NAMESPACE_TERMINATING ->
          new Diagnosis.Ruling(
              "NamespaceTerminating",
              "it is being deleted, so nothing is written to it. Kubernetes deletes any copy after the Pods",
              "wait until it is gone, and create it again");
      case NAMESPACE_ABANDONED ->
          new Diagnosis.Ruling(
              "NamespaceAbandoned",
              "it is being deleted, and Kubernetes has finished with it",
              "wait until it is gone. If it stays, see its finalizers, and whether the controller runs");
      case SUSPENDED -> ofSuspension(subject);
      case NO_DATA ->
          UNREAD.equals(lack)
              ? byStatus(subject)
              : new Diagnosis.Ruling(
                  requireNonNull(lack).reason().name(),
                  "it is selected, but there is no data to write: " + problem,
                  "mend that, and the data goes out by itself");
      case SOURCE_GONE ->
          new Diagnosis.Ruling(
              "SourceGone",
              problem + ", and missingSourcePolicy is Delete",
              "create the source again, and the copies come back");
      case STAGE_NOT_OPEN -> ofClosedStage(subject);
      case FROZEN ->
          requireNonNull(standstill).reason() == ReadyReason.Invalid
              ? new Diagnosis.Ruling(
                  "Invalid",
                  "the ClusterSecret is invalid, so nothing is written or deleted: " + problem,
                  "mend the ClusterSecret")
              : new Diagnosis.Ruling(
                  "Deleting",
                  "the ClusterSecret is being deleted, so nothing is written",
                  "wait until it is gone, and create it again");
      case DELETED ->
          new Diagnosis.Ruling(
              "NotFound",
              "there is no ClusterSecret of this name",
              "check the name with kubectl get clustersecrets");
      case ORPHANED ->
          new Diagnosis.Ruling(
              "Orphaned",
              "the ClusterSecret was deleted and left "
                  + place
                  + " behind, which nothing updates now",
              "delete that, or create a ClusterSecret of the same name to adopt it");
      case OLD_NAME ->
          new Diagnosis.Ruling(
              "OldName",
              place
                  + " is a copy under an earlier name or kind, and stays until the new one exists",
              null);
      case HANDED_OVER ->
          new Diagnosis.Ruling(
              "HandedOver",
              place
                  + " is a copy under an earlier name or kind, and the ClusterSecret "
                  + subject.facts().heir()
                  + " is about to take that name",
              null);
    };
  }

  private static Diagnosis.Ruling ofSuspension(Case subject) {
    SkipReason objection = requireNonNull(subject.outline()).objection(subject.namespace());
    if (objection == null) {
      return new Diagnosis.Ruling(
          "Suspended",
          "the ClusterSecret is suspended, so no copy is made, changed or revoked",
          "set suspend to false");
    }
    Diagnosis.Ruling cause = of(objection, subject);
    return new Diagnosis.Ruling(
        cause.reason(),
        cause.why()
            + ". The ClusterSecret is also suspended, so no copy is made or revoked until it is resumed",
        cause.remedy());
  }

  private static Diagnosis.Ruling ofClosedStage(Case subject) {
    ClusterSecretStatus.Staged rollout = requireNonNull(subject.status().rollout());
    String meanwhile =
        subject.facts().existing() == null ? "" : ", so it is left on an older revision";
    if (Objects.equals(rollout.undone(), true)) {
      return failure(subject)
          .orElse(
              new Diagnosis.Ruling(
                  "Undone",
                  "revision " + rollout.revision() + " was undone" + meanwhile,
                  "change the data to start a new revision"));
    }
    List<Stage> stages = requireNonNull(subject.outline()).stages();
    int position = Stage.positionOf(stages, subject.namespace());
    String stage =
        position < stages.size() ? "the stage " + stages.get(position).name() : "the last stage";
    return failure(subject)
        .orElse(
            new Diagnosis.Ruling(
                "StageNotOpen",
                "it is in "
                    + stage
                    + ", and revision "
                    + rollout.revision()
                    + " has yet to pass the stage "
                    + rollout.stage()
                    + meanwhile,
                "see what that waits for, with kubectl clustersecret rollout status "
                    + subject.name()));
  }

  /**
   * Whether the copy differs from the wanted one in metadata at most. Metadata is not compared,
   * because it depends on settings of the installation that the plugin does not know.
   */
  private static boolean holdsTheData(Case subject) {
    return subject.action() instanceof Action.Update update
        && update.judged().isCopyOf(subject.name())
        && update.payload().isHeldIn(update.judged().content())
        && failure(subject).isEmpty();
  }

  /** What status reports of this namespace. */
  private static Optional<Diagnosis.Ruling> failure(Case subject) {
    return causes(subject).stream()
        .filter(cause -> cause.namespaces().contains(subject.namespace().name()))
        .findFirst()
        .map(cause -> of(cause.reason(), cause.message(), null));
  }

  private static List<ClusterSecretStatus.Cause> causes(Case subject) {
    return Objects.requireNonNullElse(subject.status().causes(), List.of());
  }

  private static Diagnosis.Ruling of(String reason, String cause, @Nullable String remedy) {
    String otherwise =
        reason.equals(ReadyReason.Conflict.name())
            ? "remove what is in the way, or give the copies another target.name"
            : "remove that cause. The controller tries again by itself";
    return new Diagnosis.Ruling(
        reason,
        "it is selected, but "
            + (reason.equals(ReadyReason.WriteFailed.name()) ? "the copy cannot be written: " : "")
            + cause,
        Objects.requireNonNullElse(remedy, otherwise));
  }
}
