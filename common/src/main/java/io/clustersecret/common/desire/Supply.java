package io.clustersecret.common.desire;

import io.clustersecret.common.model.Explanation;

/** Whether there is data for the copies. */
public sealed interface Supply {
  record Available(Payload payload) implements Supply {}

  /**
   * There is none.
   *
   * @param revoked whether the copies are to go; otherwise they keep what they hold
   */
  record Withheld(Explanation why, boolean revoked) implements Supply {}
}
