package io.clustersecret.controller.queue;

import io.clustersecret.common.kube.ApiFailure;
import java.time.Duration;

/**
 * A key that a worker holds.
 *
 * @param failures how often it has failed in a row
 * @param waited since it was queued
 */
public record Job<K>(K key, int failures, Duration waited) {
  /**
   * A second failure is reported if the job waited this long. With many failing keys, the retry
   * budget would put the third attempt far off.
   */
  private static final Duration LONG_WAIT = Duration.ofSeconds(1);

  /**
   * Whether to report this failure: a refusal at once, and a transient error only if it repeats.
   */
  public boolean isWorthReporting(ApiFailure failure) {
    return switch (failure.reason()) {
      case Throttled, ServerError, Unreachable ->
          failures >= 2 || (failures == 1 && waited.compareTo(LONG_WAIT) >= 0);
      default -> !failure.isExpected();
    };
  }

  /**
   * Turns a JSON patch's Invalid into a Conflict on the first two attempts. Kubernetes answers
   * Invalid when the object has changed so that the patch no longer applies.
   */
  public ApiFailure asLostRace(ApiFailure failure) {
    return failure.reason() == ApiFailure.Reason.Invalid && failures < 2
        ? new ApiFailure(ApiFailure.Reason.Conflict, "the object has changed")
        : failure;
  }
}
