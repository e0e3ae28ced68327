package io.clustersecret.controller.queue;

import org.jspecify.annotations.Nullable;

/** How pressing a key is, in the order in which keys are served. */
enum Lane {
  URGENT,
  RETRY,
  BULK;

  /** Any lane is ahead of none. */
  boolean isAheadOf(@Nullable Lane other) {
    return other == null || compareTo(other) < 0;
  }
}
