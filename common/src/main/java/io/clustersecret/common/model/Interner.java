package io.clustersecret.common.model;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Shares one instance between equal values, as {@link String#intern} does, to save memory. */
public final class Interner {
  private static final Map<Object, WeakReference<Object>> KNOWN = new WeakHashMap<>();

  private Interner() {}

  @SuppressWarnings("unchecked") // Equal values have one class.
  public static synchronized <T> T intern(T value) {
    WeakReference<Object> reference = KNOWN.get(value);
    Object known = reference == null ? null : reference.get();
    if (known != null) {
      return (T) known;
    }
    KNOWN.put(value, new WeakReference<>(value));
    return value;
  }
}
