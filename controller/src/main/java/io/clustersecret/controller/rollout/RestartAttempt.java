package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.RestartMark;
import io.clustersecret.common.model.ResourceVersion;
import java.time.Instant;

/**
 * What this leader knows of its last restart of a workload, beyond the mark on the Pod template.
 */
sealed interface RestartAttempt {
  /**
   * The template was given this mark.
   *
   * @param patched the version that we patched. While the cache shows it, the watch has yet to
   *     catch up
   * @param slotSince when the workload took its slot, so that repeated changes cannot keep one for
   *     ever
   */
  record Sent(ResourceVersion patched, RestartMark mark, Instant slotSince)
      implements RestartAttempt {}

  /**
   * The patch failed.
   *
   * @param maybePatched the version that it may have replaced all the same; otherwise NONE
   * @param refused false for a failure that may pass by itself
   */
  record Unsent(ResourceVersion maybePatched, String why, boolean refused, Instant retryAt)
      implements RestartAttempt {}

  /** The restart was seen complete. Whatever the workload does later is no failure of it. */
  record Completed(RestartMark mark) implements RestartAttempt {}
}
