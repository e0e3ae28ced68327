package io.clustersecret.controller.queue;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.controller.metrics.Metrics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The threads that work off queues. Whatever a job throws, its key is retried and the rest go on.
 */
public final class Workers {
  private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
  private static final Duration REMINDER = Duration.ofMinutes(10);

  /** Brings one key to its wanted state. */
  public interface Reconciler<K> {
    void reconcile(WorkQueue.Job<K> job) throws ApiFailure, InterruptedException;
  }

  private final Metrics metrics;
  private final List<WorkQueue<?>> queues = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final Map<String, Long> complaints = new HashMap<>();
  private volatile boolean stopping;

  public Workers(Metrics metrics) {
    this.metrics = metrics;
  }

  /**
   * Starts the queue's workers.
   *
   * @param task what they do to a key, for "Cannot ..." in the log
   * @param inStatus the keys whose failures are logged with their ClusterSecret's status, not here
   */
  public <K> void start(
      String task, WorkQueue<K> queue, Reconciler<K> reconciler, Predicate<K> inStatus) {
    queues.add(queue);
    for (int i = 0; i < queue.workers(); i++) {
      Thread thread = new Thread(() -> work(task, queue, reconciler, inStatus), task);
      thread.setDaemon(true);
      threads.add(thread);
      thread.start();
    }
  }

  /** Takes no new job, gives those under way some time, and then interrupts them. */
  public void stop(Duration grace) throws InterruptedException {
    stopping = true;
    queues.forEach(WorkQueue::close);
    join(grace);
    threads.forEach(Thread::interrupt);
    join(Duration.ofSeconds(1));
  }

  /** Whether a failure is worth telling: a refusal at once, and a hiccup only if it lasts. */
  public static boolean isNews(ApiFailure failure, WorkQueue.Job<?> job) {
    return switch (failure.reason()) {
      case Throttled, ServerError, Unreachable -> job.failures() >= 2;
      default -> !failure.isExpected();
    };
  }

  private void join(Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    for (Thread thread : threads) {
      TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
    }
  }

  private <K> void work(
      String task, WorkQueue<K> queue, Reconciler<K> reconciler, Predicate<K> inStatus) {
    try {
      for (WorkQueue.Job<K> job = queue.take(); job != null; job = queue.take()) {
        K key = job.key();
        try {
          reconciler.reconcile(job);
          queue.succeeded(key);
        } catch (ApiFailure e) {
          queue.failed(key, e.retryAfter());
          LOG.debug("Will try again to {} {}: {}", task, key, e.getMessage());
          if (!e.isExpected() && !stopping) {
            metrics.error(e.reason().name());
            if (isNews(e, job) && !inStatus.test(key) && isFirst(task + e.getMessage())) {
              LOG.warn("Cannot {} {}, and will keep trying: {}", task, key, e.getMessage());
            }
          }
        } catch (RuntimeException | StackOverflowError e) {
          queue.failed(key, Duration.ZERO);
          metrics.error("Bug");
          if (isFirst(task + e.getClass())) {
            LOG.error("Cannot {} {}, because of a bug", task, key, e);
          }
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized boolean isFirst(String complaint) {
    long now = System.nanoTime();
    complaints.values().removeIf(loggedAt -> now - loggedAt > REMINDER.toNanos());
    return complaints.putIfAbsent(complaint, now) == null;
  }
}
