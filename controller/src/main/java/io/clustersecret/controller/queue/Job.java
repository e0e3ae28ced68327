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
  /** With many failing keys, the budget for retries puts the third attempt far off. */
  private static final Duration LONG_WAIT = Duration.ofSeconds(1);

  /** Whether to report a failure of this job: a refusal at once, and a hiccup only if it lasts. */
  public boolean isWorthReporting(ApiFailure failure) {
    return switch (failure.reason()) {
      case Throttled, ServerError, Unreachable ->
          failures >= 2 || (failures == 1 && waited.compareTo(LONG_WAIT) >= 0);
      default -> !failure.isExpected();
    };
  }

  /**
   * For a JSON patch. If it no longer fits its object, Kubernetes answers as for any invalid
   * request. That is a lost race, unless it goes on.
   */
  public ApiFailure asLostRace(ApiFailure failure) {
    return failure.reason() == ApiFailure.Reason.Invalid && failures < 2
        ? new ApiFailure(ApiFailure.Reason.Conflict, "the object has changed")
        : failure;
  }
}
