package io.clustersecret.controller.plan;

import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.source.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns what was read of a ClusterSecret into its plan. No I/O. */
final class PlanFactory {
  /** A source that is being replaced is gone for a moment, which must not revoke anything. */
  private static final Duration ABSENCE_BEFORE_REVOKING = Duration.ofSeconds(2);

  /** A certificate can be valid for longer than a timer can count. */
  private static final Duration LONGEST_TIMER = Duration.ofDays(30);

  private PlanFactory() {}

  static VersionedPlan frozen(CachedClusterSecret cached, ReadyReason reason, String message) {
    Plan plan =
        Plan.frozen(
            cached.name(),
            cached.sources(),
            cached.spec().orphans(),
            new Explanation(reason, message));
    return VersionedPlan.unread(plan, cached.edition());
  }

  /**
   * The plan for a ClusterSecret whose sources or record cannot be read. A new edition stays
   * frozen, because only its sources can show that it has no cycle. An edition that is known to be
   * valid still revokes the copies in namespaces that it does not select.
   */
  static VersionedPlan unreadable(
      CachedClusterSecret cached, Outline outline, @Nullable VersionedPlan last, String message) {
    Edition edition = cached.edition();
    if (last == null || !edition.equals(last.edition()) || last.plan().supply() == null) {
      return frozen(cached, ReadyReason.Syncing, message);
    }
    Supply none = new Supply.Withheld(new Explanation(ReadyReason.Syncing, message), false);
    return VersionedPlan.unread(Plan.of(outline, edition.uid(), none), edition);
  }

  static VersionedPlan of(
      Edition edition,
      Outline outline,
      Reading reading,
      @Nullable VersionedPlan last,
      Instant now) {

    Supply supply;
    Offer offer = null;
    List<Problem> warnings = List.of();
    Map<Place, Instant> goneSince = Map.of();
    if (reading.result() instanceof Reading.NoData none) {
      if (none.sourceGone() && outline.policies().revokeWithoutSource()) {
        goneSince = goneSince(edition, reading, last, now);
      }
      boolean revoked = !goneSince.isEmpty() && !revocationAt(goneSince).isAfter(now);
      supply = new Supply.Withheld(none.why(), revoked);
    } else {
      Reading.Data data = (Reading.Data) reading.result();
      supply = new Supply.Available(data.body().payload());
      warnings = data.warnings();
      if (outline.rollout() != null && !outline.policies().suspend()) {
        offer = new Offer(outline, data.body().payload(), reading.ages(), data.waits(), null);
      }
    }
    Plan plan = Plan.of(outline, edition.uid(), supply);
    return new VersionedPlan(
        plan,
        edition,
        Moment.now(),
        reading.versionsAsText(),
        warnings,
        goneSince,
        expiresAt(reading, now),
        offer);
  }

  private static @Nullable Instant expiresAt(Reading reading, Instant now) {
    Duration holdsFor = reading.holdsFor();
    return holdsFor == null ? null : now.plus(Collections.min(List.of(holdsFor, LONGEST_TIMER)));
  }

  /** When a plan must be made again though nothing has changed; empty for most. */
  static Optional<Instant> nextLook(VersionedPlan planned) {
    boolean waits =
        !planned.goneSince().isEmpty()
            && planned.plan().supply() instanceof Supply.Withheld withheld
            && !withheld.revoked();
    return waits
        ? Optional.of(revocationAt(planned.goneSince()))
        : Optional.ofNullable(planned.expiresAt());
  }

  private static Instant revocationAt(Map<Place, Instant> goneSince) {
    return Collections.max(goneSince.values()).plus(ABSENCE_BEFORE_REVOKING);
  }

  /**
   * Since when each missing source has been missing. The time carries over only from the last plan
   * of the same ClusterSecret, and only if that plan found the source missing too.
   */
  private static Map<Place, Instant> goneSince(
      Edition edition, Reading reading, @Nullable VersionedPlan last, Instant now) {
    Edition before = last == null ? null : last.edition();
    Map<Place, Instant> earlier =
        last != null && before != null && before.uid().equals(edition.uid())
            ? last.goneSince()
            : Map.of();
    Map<Place, Instant> gone = new HashMap<>();
    for (Source source : reading.sources()) {
      if (!reading.versions().containsKey(source.place())) {
        gone.put(source.place(), earlier.getOrDefault(source.place(), now));
      }
    }
    return Map.copyOf(gone);
  }
}
