package io.clustersecret.controller.plan;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.Edition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A plan, with what it was made from.
 *
 * @param edition null for a ClusterSecret that is gone
 * @param madeAt when it was made, which is after its sources were read
 * @param sourceVersions for each source that exists, its resourceVersion
 * @param warnings for Ready's message
 * @param goneSince for each missing source, since when every reading has found it missing
 * @param expiresAt when time alone calls for another reading, by the uptime clock
 * @param offer null without {@code rollout}, without data, and while suspended
 */
public record VersionedPlan(
    Plan plan,
    @Nullable Edition edition,
    Moment madeAt,
    Map<String, String> sourceVersions,
    List<Problem> warnings,
    Map<Place, Instant> goneSince,
    @Nullable Instant expiresAt,
    @Nullable Offer offer) {

  public static VersionedPlan deleted(String name) {
    return new VersionedPlan(
        Plan.deleted(name), null, Moment.NEVER, Map.of(), List.of(), Map.of(), null, null);
  }

  static VersionedPlan unread(Plan plan, Edition edition) {
    return new VersionedPlan(
        plan, edition, Moment.now(), Map.of(), List.of(), Map.of(), null, null);
  }

  VersionedPlan provisional() {
    return new VersionedPlan(
        plan.provisional(), edition, madeAt, sourceVersions, warnings, goneSince, expiresAt, offer);
  }

  public String name() {
    return plan.copySpec().clusterSecret();
  }

  public boolean isDeleted() {
    return edition == null;
  }

  /** Whether both want the same of every namespace. */
  public boolean wantsSameAs(VersionedPlan other) {
    return Objects.equals(edition, other.edition)
        && plan.isProvisional() == other.plan.isProvisional()
        && Objects.equals(plan.supply(), other.plan.supply())
        && Objects.equals(plan.standstill(), other.plan.standstill());
  }

  /**
   * Takes over the plan and {@code madeAt} of an earlier one that wants the same, so that its
   * outcomes and confirmation stay valid.
   */
  VersionedPlan continuing(VersionedPlan earlier) {
    return new VersionedPlan(
        earlier.plan,
        edition,
        earlier.madeAt,
        sourceVersions,
        warnings,
        goneSince,
        expiresAt,
        offer);
  }

  /** The plan that follows this clearance. It changes nothing without stages. */
  VersionedPlan following(@Nullable Clearance clearance) {
    if (offer == null
        || !offer.isStaged()
        || (clearance != null && clearance.equals(offer.clearance()))) {
      return this;
    }
    Offer next =
        new Offer(offer.outline(), offer.payload(), offer.sourceAges(), offer.waits(), clearance);
    Plan staged = Plan.of(offer.outline(), requireNonNull(edition).uid(), next.supply());
    return new VersionedPlan(
        staged, edition, Moment.now(), sourceVersions, warnings, goneSince, expiresAt, next);
  }

  /** Why the sources' data waits for trust; null if it does not. */
  public @Nullable Explanation waitForTrust() {
    Explanation why = offer == null ? plan.standstill() : offer.waits();
    return why != null && why.reason() == ReadyReason.WaitingForTrust ? why : null;
  }

  /** Whether some stage is kept from the data that the sources give. */
  public boolean holdsBack() {
    return offer != null
        && plan.supply() instanceof Supply.Available available
        && (available.holdback() != null || !available.payload().equals(offer.payload()));
  }

  /** Where this payload's data is stored; null if it is what the sources give now. */
  public @Nullable Place storedAt(Payload payload) {
    return offer == null || offer.clearance() == null || offer.payload().equals(payload)
        ? null
        : offer.clearance().stored().get(payload);
  }
}
