package io.clustersecret.webhook.server;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The threads for one kind of review, and the line of reviews that wait for them. */
final class ReviewPool {
  /** Each waiting review holds a connection, and the other reviewers must still get some. */
  static final int MOST_WAITING = TlsServer.MAX_CONNECTIONS * 3 / 4;

  private final Executor threads;
  private final InstantSource clock;

  ReviewPool(String name, int size, InstantSource clock) {
    this(newThreads(name, size), clock);
  }

  private ReviewPool(Executor threads, InstantSource clock) {
    this.threads = threads;
    this.clock = clock;
  }

  /** Runs each review on its caller's thread. */
  static ReviewPool inline(InstantSource clock) {
    return new ReviewPool(Runnable::run, clock);
  }

  /**
   * Rejects a review whose turn comes after {@code timeout}. The API server has given up on it, and
   * it would only hold up newer ones.
   */
  <T> CompletableFuture<T> submit(Duration timeout, Supplier<T> review) {
    Instant givenUp = clock.instant().plus(timeout);
    return CompletableFuture.supplyAsync(
        () -> {
          if (clock.instant().isAfter(givenUp)) {
            throw new RejectedExecutionException();
          }
          return review.get();
        },
        threads);
  }

  private static Executor newThreads(String name, int size) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size,
            size,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MOST_WAITING),
            task -> new Thread(task, name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
