package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.plan.Planned;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out a ClusterSecret's status from its tally. No I/O. */
final class Statuses {

  private Statuses() {}

  /** The reason and message of the Ready condition. */
  static Explanation readiness(Plan plan, Tally tally) {
    if (plan.standstill() != null) {
      return plan.standstill();
    }
    String counts = counts(tally);
    int failed = tally.failures().size();
    if (failed == 0) {
      return new Explanation(tally.pending() > 0 ? Reason.Syncing : Reason.Synced, counts);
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

  static String counts(Tally tally) {
    return tally.synced() + " of " + Text.count(tally.matched(), "namespace") + " synced";
  }

  /** The status to store. It equals {@code stored} when nothing has changed. */
  static ClusterSecretStatus next(
      Planned planned, Tally tally, ClusterSecretStatus stored, boolean newData, Instant now) {
    String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
    Long generation = requireNonNull(planned.edition()).generation();
    Explanation readiness = readiness(planned.plan(), tally);
    // Scripts wait on observedGeneration and sourceVersions, so each moves only when what it
    // promises is true.
    Map<String, String> sourceVersions = stored.sourceVersions();
    if (tally.pending() == 0 && planned.plan().standstill() == null) {
      sourceVersions = planned.sourceVersions().isEmpty() ? null : planned.sourceVersions();
    }
    Causes causes = tally.failures().isEmpty() ? null : new Causes(tally.failures());
    ClusterSecretStatus status =
        new ClusterSecretStatus(
            tally.policyReached() ? generation : stored.observedGeneration(),
            sourceVersions,
            List.of(ready(readiness, planned.skipped(), generation, stored, time)),
            tally.matched(),
            tally.synced(),
            tally.failures().size(),
            causes == null ? null : causes.failures(),
            causes == null ? null : causes.causes(),
            stored.lastSyncTime(),
            stored.lastDataChangeTime());
    if (!newData && status.equals(stored)) {
      return status;
    }
    return status.withTimes(
        readiness.reason() == Reason.Synced ? time : stored.lastSyncTime(),
        newData ? time : dataChangeTime(stored));
  }

  /** A status that version 0.1.0 wrote has no such time, and its last sync is the nearest thing. */
  static @Nullable String dataChangeTime(ClusterSecretStatus status) {
    return status.lastDataChangeTime() != null
        ? status.lastDataChangeTime()
        : status.lastSyncTime();
  }

  private static Condition ready(
      Explanation readiness,
      List<Problem> skipped,
      long generation,
      ClusterSecretStatus stored,
      String time) {
    String ready = readiness.reason() == Reason.Synced ? "True" : "False";
    String warnings =
        skipped.stream().map(problem -> "; warning: " + problem).collect(Collectors.joining());
    Condition condition = new Condition();
    condition.setType("Ready");
    condition.setStatus(ready);
    condition.setReason(readiness.reason().name());
    condition.setMessage(readiness.message() + warnings);
    condition.setObservedGeneration(generation);
    condition.setLastTransitionTime(
        stored
            .readyCondition()
            .filter(before -> ready.equals(before.getStatus()))
            .map(Condition::getLastTransitionTime)
            .orElse(time));
    return condition;
  }
}
