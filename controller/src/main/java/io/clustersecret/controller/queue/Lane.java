package io.clustersecret.controller.queue;

import org.jspecify.annotations.Nullable;

/** How pressing a key is, in the order in which keys are served. */
enum Lane {
  /** A new namespace, or a repair. */
  URGENT,
  /** Another attempt after a failure. These have a budget, so they cannot hold up the bulk. */
  RETRY,
  BULK;

  /**
   * Whether adding a key to this lane moves it from the lane that it waits in. An urgent key never
   * moves, and no waiting key moves to RETRY.
   */
  boolean overrides(@Nullable Lane other) {
    return other == null || (this != other && this != RETRY && other != URGENT);
  }
}
