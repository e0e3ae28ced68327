package io.clustersecret.controller.queue;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.kube.Backoff;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A set of keys to be worked on. A key is queued at most once, and is with at most one worker; if
 * it is added meanwhile, it comes round again.
 *
 * <p>Urgent keys go first, and groups take turns, as far as the {@link Occupancy} leaves room.
 */
public final class WorkQueue<K> {
  /**
   * A key that a worker holds.
   *
   * @param failures how often it has failed in a row
   */
  public record Job<K>(K key, int failures, long waitedNanos) {}

  private static final long UNSET = Long.MAX_VALUE;

  private static final class Entry<K> {
    final K key;
    @Nullable Lane queuedIn;
    @Nullable Lane takenFrom;
    @Nullable Lane again;
    long queuedAt;
    long dueAt = UNSET;
    long notBefore;
    int failures;

    Entry(K key) {
      this.key = key;
    }
  }

  private record Timer<K>(long dueAt, Entry<K> entry) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private final Map<K, Entry<K>> entries = new HashMap<>();
  private final Map<Lane, Map<String, Deque<Entry<K>>>> lanes = new EnumMap<>(Lane.class);
  private final PriorityQueue<Timer<K>> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::dueAt));

  private final Map<String, Deque<Entry<K>>> parked = new HashMap<>();
  private final Function<K, String> group;
  private final Function<K, String> site;
  private final LongSupplier nanos;
  private final long origin;
  private final int workers;
  private final Occupancy occupancy;
  private final AtomicInteger depth = new AtomicInteger();
  private boolean closed;

  /** A key's group is whose work it is, and its site is where that work goes. */
  public WorkQueue(
      int workers, Function<K, String> group, Function<K, String> site, LongSupplier nanos) {
    this.occupancy = new Occupancy(workers);
    this.site = site;
    this.workers = workers;
    this.group = group;
    this.nanos = nanos;
    this.origin = nanos.getAsLong();
    for (Lane lane : Lane.values()) {
      lanes.put(lane, new LinkedHashMap<>());
    }
  }

  /** A queue of names, each its own group. */
  public static WorkQueue<String> ofNames(int workers) {
    return new WorkQueue<>(workers, name -> name, name -> name, System::nanoTime);
  }

  public void add(K key) {
    locked(() -> enqueue(entryOf(key), Lane.BULK));
  }

  public void addUrgent(K key) {
    locked(() -> enqueue(entryOf(key), Lane.URGENT));
  }

  /** Adds the key after the delay, unless it comes round sooner. */
  public void addAfter(K key, Duration delay) {
    locked(() -> schedule(entryOf(key), now() + delay.toNanos()));
  }

  public int workers() {
    return workers;
  }

  public int depth() {
    return depth.get();
  }

  /** The next job, when there is one; null once the queue is closed. */
  @Nullable Job<K> take() throws InterruptedException {
    lock.lock();
    try {
      while (!closed) {
        Job<K> job = poll();
        if (job != null) {
          if (depth() > 0 || !timers.isEmpty()) {
            work.signal();
          }
          return job;
        }
        Timer<K> next = timers.peek();
        if (next == null) {
          work.await();
        } else {
          work.awaitNanos(next.dueAt() - now());
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  /** The next job, if one can start now. */
  @Nullable Job<K> poll() {
    lock.lock();
    try {
      fireTimers();
      for (Lane lane : Lane.values()) {
        Entry<K> entry = next(lane);
        if (entry != null) {
          depth.decrementAndGet();
          entry.queuedIn = null;
          entry.dueAt = UNSET;
          entry.takenFrom = lane;
          occupy(entry, 1);
          return new Job<>(entry.key, entry.failures, now() - entry.queuedAt);
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  void succeeded(K key) {
    locked(
        () -> {
          Entry<K> entry = entryOf(key);
          entry.failures = 0;
          release(entry);
        });
  }

  /**
   * Brings the key back after a backoff. News about it cuts the backoff short, but not the wait
   * that the server asked for.
   */
  void failed(K key, Duration retryAfter) {
    locked(
        () -> {
          Entry<K> entry = entryOf(key);
          entry.failures++;
          entry.notBefore = now() + retryAfter.toNanos();
          schedule(entry, now() + Backoff.WRITES.after(entry.failures, retryAfter).toNanos());
          release(entry);
        });
  }

  void close() {
    locked(
        () -> {
          closed = true;
          work.signalAll();
        });
  }

  private void release(Entry<K> entry) {
    occupy(entry, -1);
    entry.takenFrom = null;
    unpark(site.apply(entry.key));
    Lane again = entry.again;
    entry.again = null;
    if (again != null) {
      enqueue(entry, again);
    } else if (entry.dueAt == UNSET) {
      entries.remove(entry.key);
    }
  }

  private void unpark(String freed) {
    Deque<Entry<K>> waiting = parked.get(freed);
    while (waiting != null && !waiting.isEmpty()) {
      Entry<K> entry = waiting.remove();
      if (waiting.isEmpty()) {
        parked.remove(freed);
      }
      if (entry.queuedIn != null) {
        dequeOf(entry, entry.queuedIn).addFirst(entry);
        work.signal();
        return;
      }
    }
  }

  private Deque<Entry<K>> dequeOf(Entry<K> entry, Lane lane) {
    return groupsIn(lane).computeIfAbsent(group.apply(entry.key), name -> new ArrayDeque<>());
  }

  private void occupy(Entry<K> entry, int change) {
    occupancy.count(
        requireNonNull(entry.takenFrom), group.apply(entry.key), site.apply(entry.key), change);
  }

  private void enqueue(Entry<K> entry, Lane lane) {
    if (entry.takenFrom != null) {
      entry.again = lane.isAheadOf(entry.again) ? lane : entry.again;
    } else if (entry.notBefore > now()) {
      schedule(entry, entry.notBefore);
    } else if (lane.isAheadOf(entry.queuedIn)) {
      if (entry.queuedIn == null) {
        depth.incrementAndGet();
        entry.queuedAt = now();
      }
      entry.queuedIn = lane;
      dequeOf(entry, lane).add(entry);
      work.signal();
    }
  }

  private void schedule(Entry<K> entry, long dueAt) {
    if (dueAt < entry.dueAt) {
      entry.dueAt = dueAt;
      timers.add(new Timer<>(dueAt, entry));
      work.signal();
    }
  }

  private void fireTimers() {
    while (!timers.isEmpty() && timers.element().dueAt() <= now()) {
      Timer<K> timer = timers.remove();
      Entry<K> entry = timer.entry();
      if (entry.dueAt == timer.dueAt()) {
        entry.dueAt = UNSET;
        enqueue(entry, entry.failures > 0 ? Lane.RETRY : Lane.BULK);
      }
    }
  }

  private @Nullable Entry<K> next(Lane lane) {
    if (occupancy.isFull(lane)) {
      return null;
    }
    Map<String, Deque<Entry<K>>> groups = groupsIn(lane);
    for (var turns = groups.entrySet().iterator(); turns.hasNext(); ) {
      var turn = turns.next();
      if (occupancy.isFull(lane, turn.getKey())) {
        continue;
      }
      Deque<Entry<K>> waiting = turn.getValue();
      Entry<K> entry = firstFree(waiting, lane);
      turns.remove();
      if (entry != null) {
        if (!waiting.isEmpty()) {
          groups.put(turn.getKey(), waiting);
        }
        return entry;
      }
    }
    return null;
  }

  private @Nullable Entry<K> firstFree(Deque<Entry<K>> waiting, Lane lane) {
    for (Entry<K> entry = waiting.poll(); entry != null; entry = waiting.poll()) {
      // An entry that moved to a better lane left its old place behind.
      if (entry.queuedIn == lane) {
        String where = site.apply(entry.key);
        if (!occupancy.isSiteFull(where)) {
          return entry;
        }
        parked.computeIfAbsent(where, name -> new ArrayDeque<>()).add(entry);
      }
    }
    return null;
  }

  private Map<String, Deque<Entry<K>>> groupsIn(Lane lane) {
    return requireNonNull(lanes.get(lane));
  }

  private Entry<K> entryOf(K key) {
    return entries.computeIfAbsent(key, Entry::new);
  }

  private long now() {
    return nanos.getAsLong() - origin;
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
