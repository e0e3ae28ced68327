package io.clustersecret.controller.queue;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A set of keys to be worked on. A key is queued at most once, and is with at most one worker; if
 * it is added meanwhile, it comes round again.
 *
 * <p>Each key has a group and a site. For a copy, the group is its ClusterSecret and the site is
 * its namespace. "News" of a key means that it is added again.
 *
 * <p>Urgent keys go first and groups take turns, as far as the {@link Occupancy} leaves room and
 * the {@link Pacing} allows. Within a group, keys go in the order in which they came.
 */
public final class WorkQueue<K> {
  private static final Duration LOOK_WHILE_GIVING_WAY = Duration.ofMillis(250);

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private final Map<K, QueuedKey<K>> entries = new HashMap<>();
  private final Map<Lane, Lines<QueuedKey<K>>> lanes = new EnumMap<>(Lane.class);
  private final Timers<K> timers = new Timers<>();
  private final Map<String, Deque<QueuedKey<K>>> waitingForSite = new HashMap<>();
  private final Function<K, String> group;
  private final Function<K, String> site;
  private final Pacing pacing;
  private final InstantSource clock;
  private final int workers;
  private final Occupancy occupancy;
  private final AtomicInteger depth = new AtomicInteger();
  private BooleanSupplier givingWay = () -> false;
  private Duration gapWhileGivingWay = Duration.ZERO;
  private Instant lastBulkAt = Instant.MIN;
  private @Nullable Instant pacedUntil;
  private boolean closed;

  public WorkQueue(
      int workers,
      Function<K, String> group,
      Function<K, String> site,
      Pacing pacing,
      InstantSource clock) {
    this.occupancy = new Occupancy(workers);
    this.site = site;
    this.workers = workers;
    this.group = group;
    this.pacing = pacing;
    this.clock = clock;
    for (Lane lane : Lane.values()) {
      lanes.put(lane, new Lines<>());
    }
  }

  /** A queue of names, each its own group. */
  public static WorkQueue<String> ofNames(int workers, Pacing pacing, InstantSource clock) {
    return new WorkQueue<>(workers, name -> name, name -> name, pacing, clock);
  }

  /**
   * While the other queue is busy, this one leaves this gap between the starts of its bulk jobs.
   */
  public void giveWayTo(WorkQueue<?> other, Duration gap) {
    locked(
        () -> {
          givingWay = other.occupancy::isBusy;
          gapWhileGivingWay = gap;
        });
  }

  public void add(K key) {
    locked(() -> enqueue(entryOf(key), Lane.BULK));
  }

  public void addUrgent(K key) {
    locked(() -> enqueue(entryOf(key), Lane.URGENT));
  }

  /** Adds the key after the delay, unless it comes round sooner. */
  public void addAfter(K key, Duration delay) {
    locked(() -> schedule(entryOf(key), clock.instant().plus(delay)));
  }

  public int workers() {
    return workers;
  }

  public int depth() {
    return depth.get();
  }

  int pendingTimers() {
    lock.lock();
    try {
      return timers.size();
    } finally {
      lock.unlock();
    }
  }

  /** The next job, if one can start now. Hand it back on the thread that ran it. */
  public @Nullable Job<K> poll() {
    lock.lock();
    try {
      Instant now = clock.instant();
      timers.fire(now, due -> enqueue(due, due.failures > 0 ? Lane.RETRY : Lane.BULK));
      pacedUntil = null;
      for (Lane lane : Lane.values()) {
        QueuedKey<K> entry = next(lane, now);
        if (entry != null) {
          depth.decrementAndGet();
          // The key may have been taken from a line other than the one that it paused. Its timer is
          // cancelled below and would have resumed that line, so resume it here.
          linesOf(lane).resume(lineOf(entry, lane));
          entry.queuedIn = null;
          timers.cancel(entry);
          entry.takenFrom = lane;
          occupy(entry, 1);
          return new Job<>(entry.key, entry.failures, Duration.between(entry.queuedAt, now));
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  /** The next job, when there is one; null once the queue is closed. */
  @Nullable Job<K> take() throws InterruptedException {
    lock.lock();
    try {
      while (!closed) {
        Job<K> job = poll();
        if (job != null) {
          if (depth() > 0 || timers.next() != null) {
            work.signal();
          }
          return job;
        }
        Instant wake = earlier(pacedUntil, timers.next());
        if (wake == null) {
          work.await();
        } else {
          work.awaitNanos(Duration.between(clock.instant(), wake).toNanos());
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  public void succeeded(K key) {
    locked(
        () -> {
          QueuedKey<K> entry = entryOf(key);
          entry.failures = 0;
          release(entry, false);
        });
  }

  /**
   * Brings the key back after a backoff. News about it cuts the backoff short, but not the wait
   * that the server asked for.
   *
   * @param kind the cause; a group's retries take turns by cause, so that a thousand refused keys
   *     do not hold up one that timed out
   */
  public void failed(K key, String kind, Duration retryAfter) {
    locked(
        () -> {
          QueuedKey<K> entry = entryOf(key);
          Instant now = clock.instant();
          entry.notBefore = now.plus(retryAfter);
          schedule(entry, now.plus(entry.fail(kind, retryAfter)));
          release(entry, true);
        });
  }

  /** Brings the key back, at the head of its line, when its wait is over or there is news of it. */
  public void postpone(K key, NotYet wait) {
    locked(
        () -> {
          QueuedKey<K> entry = entryOf(key);
          Lane lane = requireNonNull(entry.takenFrom);
          Lane news = entry.addedAgainTo;
          entry.addedAgainTo = null;
          schedule(entry, clock.instant().plus(wait.atMost));
          release(entry, false);
          entry.postponedFrom = news != null && news.overrides(lane) ? news : lane;
          if (news != null || wait.wholeGroup) {
            wake(entry);
          }
          if (news == null && wait.wholeGroup) {
            linesOf(lane).pause(lineOf(entry, lane));
          }
          if (wait.signal != null) {
            wait.signal.onFire(() -> locked(() -> wake(entry)));
          }
        });
  }

  void close() {
    locked(
        () -> {
          closed = true;
          work.signalAll();
        });
  }

  private void release(QueuedKey<K> entry, boolean failed) {
    pacing.finish(requireNonNull(entry.takenFrom), failed);
    occupy(entry, -1);
    entry.takenFrom = null;
    freeSite(site.apply(entry.key));
    Lane news = entry.addedAgainTo;
    entry.addedAgainTo = null;
    if (news != null) {
      enqueue(entry, news);
    } else if (entry.dueAt == null) {
      entries.remove(entry.key);
    }
  }

  /**
   * Each job that ends puts one key that waits for the site back into its line. The site's last
   * running job puts all of them back, because no later job of that site is sure to run soon.
   */
  private void freeSite(String freed) {
    Deque<QueuedKey<K>> waiting = waitingForSite.get(freed);
    if (waiting == null) {
      return;
    }
    do {
      QueuedKey<K> entry = waiting.removeFirst();
      if (entry.queuedIn != null) {
        linesOf(entry.queuedIn).of(lineOf(entry, entry.queuedIn)).addFirst(entry);
        work.signal();
      }
    } while (!waiting.isEmpty() && occupancy.isSiteIdle(freed));
    if (waiting.isEmpty()) {
      waitingForSite.remove(freed);
    }
  }

  private void occupy(QueuedKey<K> entry, int change) {
    occupancy.count(
        requireNonNull(entry.takenFrom), group.apply(entry.key), site.apply(entry.key), change);
  }

  private void enqueue(QueuedKey<K> entry, Lane lane) {
    if (entry.takenFrom != null) {
      entry.addedAgainTo = lane.overrides(entry.addedAgainTo) ? lane : entry.addedAgainTo;
      return;
    }
    Instant now = clock.instant();
    if (entry.notBefore.isAfter(now)) {
      schedule(entry, entry.notBefore);
      return;
    }
    wake(entry);
    if (lane.overrides(entry.queuedIn)) {
      if (entry.queuedIn == null) {
        depth.incrementAndGet();
        entry.queuedAt = now;
      }
      entry.queuedIn = lane;
      linesOf(lane).of(lineOf(entry, lane)).addLast(entry);
      work.signal();
    }
  }

  /** Puts a postponed key back at the head of its line, and lets a paused line go on. */
  private void wake(QueuedKey<K> entry) {
    if (entry.postponedFrom != null) {
      Lane lane = entry.postponedFrom;
      entry.postponedFrom = null;
      entry.queuedIn = lane;
      depth.incrementAndGet();
      linesOf(lane).of(lineOf(entry, lane)).addFirst(entry);
    }
    if (entry.queuedIn != null) {
      linesOf(entry.queuedIn).resume(lineOf(entry, entry.queuedIn));
      work.signal();
    }
  }

  private void schedule(QueuedKey<K> entry, Instant dueAt) {
    if (timers.set(entry, dueAt)) {
      work.signal();
    }
  }

  private @Nullable QueuedKey<K> next(Lane lane, Instant now) {
    if (linesOf(lane).isIdle() || occupancy.isFull(lane)) {
      return null;
    }
    if (lane == Lane.BULK
        && givingWay.getAsBoolean()
        && now.isBefore(lastBulkAt.plus(gapWhileGivingWay))) {
      pacedUntil = earlier(pacedUntil, now.plus(LOOK_WHILE_GIVING_WAY));
      return null;
    }
    Duration wait = pacing.tryStart(lane);
    if (!wait.isZero()) {
      pacedUntil = earlier(pacedUntil, now.plus(wait));
      return null;
    }
    QueuedKey<K> entry =
        linesOf(lane)
            .next(
                first -> occupancy.isGroupFull(lane, group.apply(first.key)),
                // A key that moved to another lane is still in its old line, and is dropped here.
                first -> first.queuedIn == lane && !waitsForSite(first));
    if (entry == null) {
      pacing.finish(lane, false);
    } else if (lane == Lane.BULK) {
      lastBulkAt = now;
    }
    return entry;
  }

  private boolean waitsForSite(QueuedKey<K> entry) {
    String where = site.apply(entry.key);
    return occupancy.isSiteFull(where)
        && waitingForSite.computeIfAbsent(where, name -> new ArrayDeque<>()).add(entry);
  }

  private String lineOf(QueuedKey<K> entry, Lane lane) {
    String name = group.apply(entry.key);
    return lane == Lane.RETRY ? name + " " + entry.retryLine : name;
  }

  private Lines<QueuedKey<K>> linesOf(Lane lane) {
    return requireNonNull(lanes.get(lane));
  }

  private QueuedKey<K> entryOf(K key) {
    return entries.computeIfAbsent(key, QueuedKey::new);
  }

  private static @Nullable Instant earlier(@Nullable Instant one, @Nullable Instant other) {
    return one == null || (other != null && other.isBefore(one)) ? other : one;
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
