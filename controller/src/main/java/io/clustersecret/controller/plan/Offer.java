package io.clustersecret.controller.plan;

import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.desire.Holdback;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The data that a ClusterSecret with {@code rollout} has for its copies. Under stages, it goes out
 * only as a clearance allows.
 *
 * @param sourceAges of the sources that could stand in for a copy
 * @param waits why the data may not become a revision yet; null if it may
 * @param clearance the one that the plan follows; null if there is none yet, or no stages
 */
public record Offer(
    Outline outline,
    Payload payload,
    Map<Place, DataAge> sourceAges,
    @Nullable Explanation waits,
    @Nullable Clearance clearance) {
  boolean isStaged() {
    return !outline.stages().isEmpty();
  }

  /** Until there is a clearance, no stage is open. Copies are still read and revoked. */
  Supply supply() {
    return clearance != null
        ? clearance.supply()
        : new Supply.Available(payload, new Holdback(outline.stages(), 0));
  }
}
