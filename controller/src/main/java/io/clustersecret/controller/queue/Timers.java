package io.clustersecret.controller.queue;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys that are due later. A key has at most one timer. */
final class Timers<K> {
  private final NavigableSet<QueuedKey<K>> timers =
      new TreeSet<>(
          Comparator.<QueuedKey<K>, Instant>comparing(entry -> requireNonNull(entry.dueAt))
              .thenComparingLong(entry -> entry.timerNumber));
  private long lastNumber;

  /** Returns false, and does nothing, if the key is due by then already. */
  boolean set(QueuedKey<K> entry, Instant dueAt) {
    if (entry.dueAt != null && !dueAt.isBefore(entry.dueAt)) {
      return false;
    }
    cancel(entry);
    entry.dueAt = dueAt;
    entry.timerNumber = ++lastNumber;
    timers.add(entry);
    return true;
  }

  void cancel(QueuedKey<K> entry) {
    if (entry.dueAt != null) {
      timers.remove(entry);
      entry.dueAt = null;
    }
  }

  /** When the first timer fires; null if there is none. */
  @Nullable Instant next() {
    return timers.isEmpty() ? null : timers.first().dueAt;
  }

  void fire(Instant now, Consumer<QueuedKey<K>> due) {
    for (Instant at = next(); at != null && !at.isAfter(now); at = next()) {
      QueuedKey<K> entry = timers.first();
      cancel(entry);
      due.accept(entry);
    }
  }

  int size() {
    return timers.size();
  }
}
