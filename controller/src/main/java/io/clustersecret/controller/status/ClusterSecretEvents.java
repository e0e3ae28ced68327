package io.clustersecret.controller.status;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.outcome.WriteTotals;
import io.clustersecret.controller.rollout.ConsumerReport;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one ClusterSecret gets an Event: for a new reason, and for a rollout's final counts.
 */
final class ClusterSecretEvents {
  private final EventWriter events;
  private String reason;
  private String message;
  private String consumers;

  /** Assumes that the last leader has already announced what the stored status says. */
  ClusterSecretEvents(EventWriter events, ClusterSecretStatus stored) {
    this.events = events;
    reason = stored.readyCondition().map(Condition::getReason).orElse("");
    message = stored.readyCondition().map(Condition::getMessage).orElse("");
    consumers =
        stored
            .condition(ConsumerReport.TYPE)
            .map(Condition::getReason)
            .orElse(ConsumerReport.Summary.Current.name());
  }

  /**
   * Call with each status, once it is stored.
   *
   * @param settled whether no namespace is pending, so that the counts are final
   * @param totals null unless one has just ended and changed the status
   */
  void note(
      CachedClusterSecret subject,
      Condition ready,
      boolean settled,
      @Nullable WriteTotals totals,
      Instant now) {
    ReadyReason next = ReadyReason.valueOf(ready.getReason());
    boolean news =
        !next.name().equals(reason)
            || totals != null
            || (settled && next != ReadyReason.Synced && !ready.getMessage().equals(message));
    if (news && next != ReadyReason.Syncing && !subject.edition().deleting()) {
      reason = next.name();
      message = ready.getMessage();
      boolean warning =
          next != ReadyReason.Synced
              && next != ReadyReason.Suspended
              && next != ReadyReason.RollingOut
              && next != ReadyReason.WaitingForTrust;
      String text = totals == null ? message : message + " (" + totals + ")";
      events.record(new EventDraft(EventDraft.Subject.of(subject), warning, reason, text), now);
    }
  }

  /**
   * Writes an Event when the verdict on the consumers changes, except to Checking or
   * CopiesNotSynced.
   */
  void noteConsumers(CachedClusterSecret subject, Condition condition, Instant now) {
    ConsumerReport.Summary verdict = ConsumerReport.Summary.valueOf(condition.getReason());
    if (verdict == ConsumerReport.Summary.CopiesNotSynced
        || verdict == ConsumerReport.Summary.Checking
        || verdict.name().equals(consumers)) {
      return;
    }
    consumers = verdict.name();
    boolean fine =
        verdict == ConsumerReport.Summary.Current || verdict == ConsumerReport.Summary.Restarting;
    String reason =
        switch (verdict) {
          case Current, Stale, Restarting -> "Consumers" + verdict;
          default -> verdict.name();
        };
    events.record(
        new EventDraft(EventDraft.Subject.of(subject), !fine, reason, condition.getMessage()), now);
  }
}
