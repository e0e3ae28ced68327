package io.clustersecret.common.desire;

import io.clustersecret.common.model.Explanation;
import org.jspecify.annotations.Nullable;

/** Whether there is data for the copies. */
public sealed interface Supply {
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
