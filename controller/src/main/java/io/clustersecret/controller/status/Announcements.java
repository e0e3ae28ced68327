package io.clustersecret.controller.status;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Reason;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.outcome.Rollout;
import io.clustersecret.controller.rollout.ConsumerReport;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one ClusterSecret gets an Event: for a new reason, and for a rollout's final counts.
 */
final class Announcements {
  private final Events events;
  private String reason;
  private String message;
  private String consumers;

  /** Assumes that the last leader has already announced what the stored status says. */
  Announcements(Events events, ClusterSecretStatus stored) {
    this.events = events;
    reason = stored.readyCondition().map(Condition::getReason).orElse("");
    message = stored.readyCondition().map(Condition::getMessage).orElse("");
    consumers =
        stored
            .condition(ConsumerReport.TYPE)
            .map(Condition::getReason)
            .orElse(ConsumerReport.Verdict.Current.name());
  }

  /**
   * Call with each status, once it is stored.
   *
   * @param settled whether no namespace is pending, so that the counts are final
   * @param rollout null unless one has just ended and changed the status
   */
  void note(
      Definition subject,
      Condition ready,
      boolean settled,
      @Nullable Rollout rollout,
      Instant now) {
    Reason next = Reason.valueOf(ready.getReason());
    boolean news =
        !next.name().equals(reason)
            || rollout != null
            || (settled && next != Reason.Synced && !ready.getMessage().equals(message));
    if (news && next != Reason.Syncing && !subject.edition().deleting()) {
      reason = next.name();
      message = ready.getMessage();
      boolean warning =
          next != Reason.Synced
              && next != Reason.Suspended
              && next != Reason.RollingOut
              && next != Reason.WaitingForTrust;
      String text = rollout == null ? message : message + " (" + rollout + ")";
      events.record(new Notice(Notice.Subject.of(subject), warning, reason, text), now);
    }
  }

  /**
   * Writes an Event when the verdict on the consumers changes, except to Checking or
   * CopiesNotSynced.
   */
  void noteConsumers(Definition subject, Condition condition, Instant now) {
    ConsumerReport.Verdict verdict = ConsumerReport.Verdict.valueOf(condition.getReason());
    if (verdict == ConsumerReport.Verdict.CopiesNotSynced
        || verdict == ConsumerReport.Verdict.Checking
        || verdict.name().equals(consumers)) {
      return;
    }
    consumers = verdict.name();
    boolean fine =
        verdict == ConsumerReport.Verdict.Current || verdict == ConsumerReport.Verdict.Restarting;
    String reason =
        switch (verdict) {
          case Current, Stale, Restarting -> "Consumers" + verdict;
          default -> verdict.name();
        };
    events.record(
        new Notice(Notice.Subject.of(subject), !fine, reason, condition.getMessage()), now);
  }
}
