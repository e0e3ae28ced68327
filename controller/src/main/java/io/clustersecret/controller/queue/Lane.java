package io.clustersecret.controller.queue;

import org.jspecify.annotations.Nullable;

/** How pressing a key is, in the order in which keys are served. */
enum Lane {
  /** A new namespace, or a repair. */
  URGENT,
  /** Another attempt after a failure. These have a budget, so they cannot hold up the bulk. */
  RETRY,
  BULK;

  /** Whether a key that waits in the other lane moves to this one. News takes it out of RETRY. */
  boolean overrides(@Nullable Lane other) {
    return other == null || (this != other && this != RETRY && other != URGENT);
  }
}
