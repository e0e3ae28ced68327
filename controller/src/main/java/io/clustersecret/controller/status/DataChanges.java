package io.clustersecret.controller.status;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.controller.plan.Offer;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Notices when the data that one ClusterSecret delivers changes. */
final class DataChanges {
  private static final String OTHER_DATA = "";

  /**
   * The digest of the data that {@code lastDataChangeTime} refers to; null until this leader has
   * seen any data.
   */
  private @Nullable String dated;

  /** Whether the plan delivers new data, so that {@code lastDataChangeTime} must move. */
  boolean isNew(
      VersionedPlan planned,
      ClusterSecretStatus.@Nullable Staged rollout,
      ClusterSecretStatus stored) {
    String digest = digestOf(planned);
    if (digest != null && dated == null) {
      // Status must not hold a digest of values, so a new leader compares the generation and the
      // source versions instead.
      boolean same =
          Objects.equals(
                  stored.observedGeneration(), requireNonNull(planned.edition()).generation())
              && planned
                  .sourceVersions()
                  .equals(Objects.requireNonNullElse(stored.sourceVersions(), Map.of()));
      // While a stage waits, status has the older revision's versions, so compare revisions.
      same |=
          rollout != null
              && stored.rollout() != null
              && stored.rollout().revision() == rollout.revision();
      dated = same ? digest : OTHER_DATA;
    }
    return planned.plan().standstill() == null && digest != null && !digest.equals(dated);
  }

  /** Call once the status with this plan's {@code lastDataChangeTime} is stored. */
  void dated(VersionedPlan planned) {
    dated = digestOf(planned);
  }

  private static @Nullable String digestOf(VersionedPlan planned) {
    // Staged data has no date until it has a revision.
    Offer offer = planned.offer();
    if (offer != null && offer.clearance() == null && planned.holdsBack()) {
      return null;
    }
    return planned.plan().supply() instanceof Supply.Available available
        ? available.payload().content().digest()
        : null;
  }
}
