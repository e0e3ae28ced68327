package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Holdback;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.rollout.ConsumerReport;
import io.clustersecret.controller.rollout.StageReport;
import io.clustersecret.controller.trust.TrustReports;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a ClusterSecret's status from its tally. No I/O. */
final class Statuses {
  static final String STALLED = "Stalled";

  /** The conditions that we write, in their order. One of another type is no reason to write. */
  static final List<String> CONDITIONS = List.of("Ready", ConsumerReport.TYPE, STALLED);

  private Statuses() {}

  /** The reason and message of the Ready condition. */
  private static Explanation readiness(VersionedPlan planned, Tally tally, StageReport stages) {
    Plan plan = planned.plan();
    if (plan.standstill() != null) {
      return plan.standstill();
    }
    Explanation waits = planned.waitForTrust();
    if (waits != null
        && (stages.readiness() == null || stages.readiness().reason() == ReadyReason.RollingOut)) {
      return waits;
    }
    if (stages.readiness() != null) {
      return stages.readiness();
    }
    String counts = counts(tally);
    int failed = tally.failures().size();
    if (failed == 0) {
      return tally.pending() > 0 || planned.holdsBack()
          ? new Explanation(ReadyReason.Syncing, counts)
          : TypeStatus.objection(plan, tally).orElse(new Explanation(ReadyReason.Synced, counts));
    }
    var worst =
        Collections.max(
            tally.failures().entrySet(),
            Comparator.comparing(failure -> failure.getValue().reason()));
    String others = failed > 1 ? " (and " + (failed - 1) + " more)" : "";
    return new Explanation(
        worst.getValue().reason(),
        counts + "; " + worst.getKey() + ": " + worst.getValue().message() + others);
  }

  private static boolean needsAPerson(ReadyReason reason, Plan plan, StageReport stages) {
    return switch (reason) {
      case Invalid, Halted, Undone -> true;
      // A rollout that has lost only its older revision still goes on by itself.
      case RevisionLost -> plan.standstill() != null || stages.isHaltedOrUndone();
      default -> false;
    };
  }

  static String counts(Tally tally) {
    return counts(tally.synced(), tally.matched())
        + (tally.heldBack() == 0 ? "" : ", " + tally.heldBack() + " on an older revision");
  }

  private static String counts(int synced, int matched) {
    return synced + " of " + Text.count(matched, "namespace") + " synced";
  }

  /** Whether it says how far the copies have come, and nothing of an error or a rollout. */
  static boolean showsOnlyProgress(ClusterSecretStatus status) {
    Condition ready = status.readyCondition().orElse(null);
    return ready != null
        && status.condition(ConsumerReport.TYPE).isEmpty()
        && status.synced() != null
        && status.matched() != null
        && ready.getReason().equals(ReadyReason.Syncing.name())
        && counts(status.synced(), status.matched()).equals(ready.getMessage());
  }

  /**
   * The status to store. It equals {@code stored} when nothing has changed.
   *
   * @param consumers null without {@code rollout}
   */
  static ClusterSecretStatus next(
      VersionedPlan planned,
      Tally tally,
      StageReport stages,
      @Nullable ConsumerReport consumers,
      TrustReports.Report trust,
      Installation installation,
      ClusterSecretStatus stored,
      boolean newData,
      Instant now) {
    String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
    Long generation = requireNonNull(planned.edition()).generation();
    Explanation readiness = readiness(planned, tally, stages);
    // Scripts wait on observedGeneration and sourceVersions, so each moves only when what it
    // promises is true.
    Map<String, String> sourceVersions = stored.sourceVersions();
    if (tally.pending() == 0 && planned.plan().standstill() == null && !planned.holdsBack()) {
      sourceVersions = planned.sourceVersions().isEmpty() ? null : planned.sourceVersions();
    }
    boolean synced = readiness.reason() == ReadyReason.Synced;
    String warnings =
        planned.warnings().stream()
                .map(problem -> "; warning: " + problem)
                .collect(Collectors.joining())
            + TypeStatus.warning(planned.plan(), tally)
            + stages.warning()
            + Objects.requireNonNullElse(trust.remark(), "");
    // A new leader keeps what the last one said of a wait for trust, until it knows better.
    String message =
        stored
            .readyCondition()
            .filter(
                last ->
                    trust.remark() == null
                        && last.getReason().equals(readiness.reason().name())
                        && generation.equals(last.getObservedGeneration()))
            .map(Condition::getMessage)
            .orElse(readiness.message() + warnings);
    List<Condition> conditions = new ArrayList<>();
    conditions.add(condition("Ready", synced, readiness.reason().name(), message));
    if (consumers != null) {
      boolean putBack =
          readiness.reason() == ReadyReason.Undone
              && tally.pending() == 0
              && tally.failures().isEmpty();
      ConsumerReport said = synced || putBack ? consumers : consumers.whileCopiesAreNotSynced();
      conditions.add(
          condition(
              ConsumerReport.TYPE,
              said.verdict() == ConsumerReport.Summary.Current,
              said.verdict().name(),
              said.message()));
    }
    if (needsAPerson(readiness.reason(), planned.plan(), stages)) {
      // Helm and Flux stop waiting when they see it. By their convention it is absent, not false.
      conditions.add(condition(STALLED, true, readiness.reason().name(), readiness.message()));
    }
    for (Condition condition : conditions) {
      condition.setObservedGeneration(generation);
      condition.setLastTransitionTime(
          stored
              .condition(condition.getType())
              .filter(before -> condition.getStatus().equals(before.getStatus()))
              .map(Condition::getLastTransitionTime)
              .orElse(time));
    }
    FailureGroups causes = tally.failures().isEmpty() ? null : new FailureGroups(tally.failures());
    ClusterSecretStatus status =
        new ClusterSecretStatus(
            tally.policyReached() ? generation : stored.observedGeneration(),
            sourceVersions,
            conditions,
            tally.matched(),
            tally.synced(),
            tally.failures().size(),
            causes == null ? null : causes.failures(),
            causes == null ? null : causes.causes(),
            stored.lastSyncTime(),
            stored.lastDataChangeTime(),
            stages.known() || stored.rollout() == null
                ? stages.status()
                : stored.rollout().outdated(),
            installation.scope().isConfined() ? installation.scope().namespaces() : null,
            certificatesExpire(planned.plan(), tally, stored.certificatesExpire()),
            trust.retained(),
            installation.lease());
    if (!newData && status.equals(stored)) {
      return status;
    }
    return status.withTimes(
        synced ? time : stored.lastSyncTime(), newData ? time : dataChangeTime(stored));
  }

  /** It moves to a later time only once no namespace can still hold the older certificates. */
  private static @Nullable String certificatesExpire(
      Plan plan, Tally tally, @Nullable String stored) {
    if (plan.standstill() != null || !(plan.supply() instanceof Supply.Available available)) {
      return tally.held() == 0 && tally.pending() == 0 ? null : stored;
    }
    Holdback.Older older = available.holdback() == null ? null : available.holdback().older();
    boolean newestIsOut = available.holdback() == null || available.holdback().open() > 0;
    boolean behind =
        tally.pending() > 0
            || tally.held() > tally.synced() + (older == null ? 0 : tally.heldBack());
    return Stream.of(
            newestIsOut ? available.payload().certificates().expire() : null,
            older == null ? null : older.payload().certificates().expire(),
            behind && stored != null ? Instant.parse(stored) : null)
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .map(Instant::toString)
        .orElse(null);
  }

  /** A status that version 0.1.0 wrote has no such time, and its last sync is the nearest thing. */
  static @Nullable String dataChangeTime(ClusterSecretStatus status) {
    return status.lastDataChangeTime() != null
        ? status.lastDataChangeTime()
        : status.lastSyncTime();
  }

  private static Condition condition(String type, boolean holds, String reason, String message) {
    Condition condition = new Condition();
    condition.setType(type);
    condition.setStatus(holds ? "True" : "False");
    condition.setReason(reason);
    condition.setMessage(message);
    return condition;
  }
}
