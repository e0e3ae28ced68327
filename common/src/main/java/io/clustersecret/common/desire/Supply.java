package io.clustersecret.common.desire;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.WantedData;
import org.jspecify.annotations.Nullable;

/** Whether there is data for the copies. */
public sealed interface Supply {
  /** What the wanted data comes to, if no record and no stage holds it back. */
  static Supply of(ClusterSecret clusterSecret, WantedData wanted) {
    Composition composition = wanted.composition();
    return composition instanceof Composition.Complete complete
        ? new Available(Payload.unsized(clusterSecret, complete.data(), wanted.sourceType()))
        : new Withheld(
            requireNonNull(composition.lack()),
            composition.lacksASource() && clusterSecret.policies().revokeWithoutSource());
  }

  /** {@code holdback} is null if every selected namespace is to have the payload. */
  record Available(Payload payload, @Nullable Holdback holdback) implements Supply {
    public Available(Payload payload) {
      this(payload, null);
    }
  }

  /**
   * There is no data for the copies.
   *
   * @param revoked whether the copies are to go; otherwise they keep what they hold
   */
  record Withheld(Explanation why, boolean revoked) implements Supply {}
}
