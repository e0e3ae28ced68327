package io.clustersecret.controller.queue;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.controller.metrics.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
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
  /** What status says of a key whose job met a bug. */
  public static final String BUG = "the controller met a bug; see its log";

  private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
  private static final Duration REMINDER = Duration.ofMinutes(10);

  private record Crew<K>(
      String task, WorkQueue<K> queue, Reconciler<K> reconciler, Predicate<K> inStatus) {}

  private final Metrics metrics;
  private final InstantSource clock;
  private final List<Crew<?>> crews = new ArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final Map<String, Instant> complaints = new HashMap<>();
  private volatile boolean stopping;

  public Workers(Metrics metrics, InstantSource clock) {
    this.metrics = metrics;
    this.clock = clock;
  }

  /** Adds a queue whose failures are all logged here. */
  public <K> void add(String task, WorkQueue<K> queue, Reconciler<K> reconciler) {
    add(task, queue, reconciler, key -> false);
  }

  /**
   * Adds a queue, to be worked off after {@link #start}.
   *
   * @param task what is done to a key, for "Cannot ..." in the log
   * @param inStatus the keys whose failures are logged with their ClusterSecret's status, not here
   */
  public <K> void add(
      String task, WorkQueue<K> queue, Reconciler<K> reconciler, Predicate<K> inStatus) {
    crews.add(new Crew<>(task, queue, reconciler, inStatus));
  }

  public void start() {
    for (Crew<?> crew : crews) {
      for (int i = 0; i < crew.queue().workers(); i++) {
        Thread thread = new Thread(() -> work(crew), crew.task());
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
      }
    }
  }

  /** For tests without threads: runs one job of each queue, and returns whether any ran. */
  public boolean runOnce() {
    boolean ran = false;
    for (Crew<?> crew : crews) {
      ran |= runNext(crew);
    }
    return ran;
  }

  /** Takes no new job, gives those under way some time, and then interrupts them. */
  public void stop(Duration grace) throws InterruptedException {
    stopping = true;
    crews.forEach(crew -> crew.queue().close());
    join(grace);
    threads.forEach(Thread::interrupt);
    join(Duration.ofSeconds(1));
  }

  private void join(Duration limit) throws InterruptedException {
    Instant deadline = clock.instant().plus(limit);
    for (Thread thread : threads) {
      TimeUnit.NANOSECONDS.timedJoin(thread, Duration.between(clock.instant(), deadline).toNanos());
    }
  }

  private <K> void work(Crew<K> crew) {
    try {
      for (Job<K> job = crew.queue().take(); job != null; job = crew.queue().take()) {
        run(crew, job);
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private <K> boolean runNext(Crew<K> crew) {
    Job<K> job = crew.queue().poll();
    if (job != null) {
      run(crew, job);
    }
    return job != null;
  }

  private <K> void run(Crew<K> crew, Job<K> job) {
    K key = job.key();
    String task = crew.task();
    try {
      crew.reconciler().reconcile(job);
      crew.queue().succeeded(key);
    } catch (NotYet wait) {
      crew.queue().postpone(key, wait);
    } catch (ApiFailure e) {
      crew.queue().failed(key, e.reason().name(), e.retryAfter());
      LOG.debug("Will try again to {} {}: {}", task, key, e.getMessage());
      if (!e.isExpected() && !stopping) {
        metrics.error(e.reason().name());
        if (job.isWorthReporting(e)
            && !crew.inStatus().test(key)
            && isFirst(task + e.getMessage())) {
          LOG.warn("Cannot {} {}, and will keep trying: {}", task, key, e.getMessage());
        }
      }
    } catch (RuntimeException | StackOverflowError e) {
      crew.queue().failed(key, "Bug", Duration.ZERO);
      metrics.error("Bug");
      if (isFirst(task + e.getClass())) {
        LOG.error("Cannot {} {}, because of a bug", task, key, e);
      }
    }
  }

  private synchronized boolean isFirst(String complaint) {
    Instant now = clock.instant();
    complaints.values().removeIf(loggedAt -> loggedAt.plus(REMINDER).isBefore(now));
    return complaints.putIfAbsent(complaint, now) == null;
  }
}
