package io.clustersecret.controller.install;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Backoff;
import java.io.IOException;
import java.time.Duration;

/** One step of a hook. Its permissions and the CRD may be moments old, so failures are retried. */
interface HookStep<T> {
  int ATTEMPTS = 8;

  T attempt() throws ApiFailure;

  /** Runs the step; {@code goal} completes the words "cannot …". */
  static <T> T run(String goal, HookStep<T> step) throws IOException, InterruptedException {
    for (int failures = 1; ; failures++) {
      try {
        return step.attempt();
      } catch (ApiFailure e) {
        if (failures == ATTEMPTS) {
          throw new IOException("cannot " + goal + ": " + e.getMessage(), e);
        }
        Thread.sleep(Backoff.WATCHES.after(failures, e.retryAfter()).toMillis());
      }
    }
  }

  /** Repeats the step until it answers true. Returns false if it has not by the limit. */
  static boolean await(String goal, Duration limit, HookStep<Boolean> step)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (!run(goal, step)) {
      if (System.nanoTime() - start > limit.toNanos()) {
        return false;
      }
      Thread.sleep(250);
    }
    return true;
  }
}
