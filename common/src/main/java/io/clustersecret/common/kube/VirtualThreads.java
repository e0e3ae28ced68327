package io.clustersecret.common.kube;

import java.util.concurrent.ThreadFactory;

/**
 * Threads for the watches of which there can be a thousand. A virtual thread that waits takes a few
 * KiB, and an ordinary one over a hundred.
 */
final class VirtualThreads {
  /** Before this version, a virtual thread that waits for a monitor holds up others. */
  private static final int FIRST_FIT_JAVA = 24;

  /**
   * More than most Pods have cores, so that a few long lists or DNS lookups stop no other watch.
   */
  private static final int CARRIERS = 8;

  static final ThreadFactory FACTORY =
      Runtime.version().feature() >= FIRST_FIT_JAVA ? byReflection() : Thread::new;

  private VirtualThreads() {}

  /** The images run Java 25, but the code is compiled for Java 17, which has no such threads. */
  private static ThreadFactory byReflection() {
    System.getProperties().putIfAbsent("jdk.virtualThreadScheduler.parallelism", "" + CARRIERS);
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      return (ThreadFactory)
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
