package io.clustersecret.controller.cache;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds values up to a number of bytes, and drops those that have gone unused for longest. */
public final class SizedCache<K, V> {
  private record Sized<V>(V value, long bytes) {}

  private final long capacity;
  private final Map<K, Sized<V>> values = new LinkedHashMap<>(16, 0.75f, true);
  private long held;

  public SizedCache(long capacity) {
    this.capacity = capacity;
  }

  public synchronized @Nullable V get(K key) {
    Sized<V> sized = values.get(key);
    return sized == null ? null : sized.value();
  }

  public synchronized void put(K key, V value, long bytes) {
    remove(key);
    if (bytes > capacity) {
      return;
    }
    values.put(key, new Sized<>(value, bytes));
    held += bytes;
    for (Iterator<Sized<V>> eldest = values.values().iterator(); held > capacity; ) {
      held -= eldest.next().bytes();
      eldest.remove();
    }
  }

  public synchronized void remove(K key) {
    Sized<V> removed = values.remove(key);
    held -= removed == null ? 0 : removed.bytes();
  }
}
