package io.clustersecret.controller.queue;

import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys that are due later. A key has one timer, and clearing its {@code dueAt} cancels that.
 */
final class Timers<K> {
  private record Timer<K>(Instant dueAt, Entry<K> entry) {}

  private final PriorityQueue<Timer<K>> timers =
      new PriorityQueue<>(Comparator.comparing(Timer::dueAt));

  /** Returns false, and does nothing, if the key is due by then already. */
  boolean set(Entry<K> entry, Instant dueAt) {
    if (entry.dueAt != null && !dueAt.isBefore(entry.dueAt)) {
      return false;
    }
    entry.dueAt = dueAt;
    timers.add(new Timer<>(dueAt, entry));
    return true;
  }

  /** No timer fires before this; null if there is none. */
  @Nullable Instant next() {
    return timers.isEmpty() ? null : timers.element().dueAt();
  }

  void fire(Instant now, Consumer<Entry<K>> due) {
    while (!timers.isEmpty() && !timers.element().dueAt().isAfter(now)) {
      Timer<K> timer = timers.remove();
      if (timer.dueAt().equals(timer.entry().dueAt)) {
        timer.entry().dueAt = null;
        due.accept(timer.entry());
      }
    }
  }
}
