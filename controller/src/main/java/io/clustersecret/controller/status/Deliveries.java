package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.rollout.ConsumerReport;
import io.clustersecret.controller.rollout.StageReport;
import io.clustersecret.controller.trust.DeliveryProgress;
import org.jspecify.annotations.Nullable;

/** Works out how far a ClusterSecret's data has got, for those that wait for it. No I/O. */
final class Deliveries {
  private Deliveries() {}

  /** {@code consumers} is null without {@code rollout}. */
  static DeliveryProgress of(
      VersionedPlan planned, Tally tally, StageReport stages, @Nullable ConsumerReport consumers) {
    boolean inStages = planned.holdsBack() || stages.readiness() != null || !stages.known();
    if (planned.plan().standstill() != null
        || !(planned.plan().supply() instanceof Supply.Available available)) {
      Explanation why = planned.plan().standstill();
      return new DeliveryProgress(
          HeldCertificates.NONE,
          tally.asOf(),
          false,
          "Ready says " + (why == null ? ReadyReason.Syncing : why.reason()),
          true);
    }
    boolean replaced =
        !inStages
            && tally.pending() == 0
            && tally.held() <= tally.synced()
            && (consumers == null || consumers.replaced());
    return new DeliveryProgress(
        available.payload().certificates(),
        tally.asOf(),
        replaced,
        obstacle(tally, stages, consumers, inStages),
        inStages);
  }

  /**
   * It has no running count, since each change of it is a write of status for every leaf that
   * waits.
   */
  private static @Nullable String obstacle(
      Tally tally, StageReport stages, @Nullable ConsumerReport consumers, boolean inStages) {
    if (!tally.failures().isEmpty()) {
      String namespace = tally.failures().firstKey();
      return "the namespace "
          + namespace
          + " fails: "
          + requireNonNull(tally.failures().get(namespace)).message();
    }
    if (stages.readiness() != null) {
      return stages.readiness().message();
    }
    if (inStages || tally.pending() > 0) {
      return "the copies are being written";
    }
    if (consumers == null) {
      return null;
    }
    return switch (consumers.verdict()) {
      case Current -> null;
      case CopiesNotSynced, Checking, Restarting -> "the consumers are being checked and restarted";
      case Stale, RestartFailed, CannotSeeWorkloads -> consumers.message();
    };
  }
}
