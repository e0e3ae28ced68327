package io.clustersecret.common.process;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import javax.management.NotificationEmitter;

/**
 * Keeps the heap near the size of what is live. Java 25's serial collector grows the old generation
 * to its limit before it collects there, so a process would in time hold its whole heap, most of it
 * garbage.
 */
final class HeapTrimmer {
  static final String OLD_GENERATION = "Tenured Gen";
  private static final long LEAST_SLACK = 4 << 20;

  /** Past this, the allowance grows more slowly, because a large heap is near the memory limit. */
  private static final long AMPLE_SLACK = 12 << 20;

  private HeapTrimmer() {}

  /** Does nothing under another collector. */
  static void start() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().equals(OLD_GENERATION)) {
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
            .addNotificationListener((notification, unused) -> trim(pool), null, null);
        arm(pool);
      }
    }
  }

  private static void trim(MemoryPoolMXBean pool) {
    if (pool.isUsageThresholdExceeded()) {
      System.gc();
      arm(pool);
    }
  }

  /**
   * Sets the usage at which to collect next. The allowance grows with the heap, so that collecting
   * takes a bounded share of the time.
   */
  private static void arm(MemoryPoolMXBean pool) {
    long used = pool.getUsage().getUsed();

    long slack = Math.max(LEAST_SLACK, Math.max(Math.min(used / 3, AMPLE_SLACK), used / 6));
    pool.setUsageThreshold(Math.min(pool.getUsage().getMax(), used + slack));
  }
}
