package io.clustersecret.common.http;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The one thread that closes connections whose time is up. */
final class Alarms {
  private static final ScheduledThreadPoolExecutor THREAD =
      new ScheduledThreadPoolExecutor(
          1,
          task -> {
            Thread thread = new Thread(task, "http-alarms");
            thread.setDaemon(true);
            return thread;
          });

  static {
    THREAD.setRemoveOnCancelPolicy(true);
  }

  private Alarms() {}

  /** The action must not block. */
  static Future<?> after(Duration delay, Runnable action) {
    return THREAD.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS);
  }
}
