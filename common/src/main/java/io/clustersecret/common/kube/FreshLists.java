package io.clustersecret.common.kube;

import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Signal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets a caller have a cache filled by a new list, when it must not rely on a watch that may lag.
 */
public interface FreshLists {
  /**
   * Empty if the cache holds a list that began after this moment. Otherwise it asks for one, and
   * returns a signal that fires when the next attempt has succeeded or failed.
   */
  Optional<Signal> requestListAfter(Moment moment);

  /** Whether the cache has held a complete list. */
  boolean isSynced();

  /** Why the cache cannot be filled, once more than one attempt in a row has failed. */
  @Nullable ApiFailure lastingFailure();
}
