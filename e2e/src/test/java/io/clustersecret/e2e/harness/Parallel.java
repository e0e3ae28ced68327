package io.clustersecret.e2e.harness;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Puts a load on a cluster. */
public final class Parallel {
  private Parallel() {}

  /** Runs the action for each number below {@code count}, and fails if any run does. */
  public static void run(int atOnce, int count, IntConsumer action) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(atOnce);
    try {
      for (Future<?> done :
          IntStream.range(0, count)
              .mapToObj(i -> threads.submit(() -> action.accept(i)))
              .toList()) {
        done.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
