package io.clustersecret.common.model;

import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The keys and bytes of a Secret or a ConfigMap. Its {@code toString} cannot show them. */
public final class SecretData {
  public static final SecretData EMPTY = new SecretData(Map.of());

  private final SortedMap<String, byte[]> values;

  /** Takes the arrays over: nobody may change them afterwards. */
  public SecretData(Map<String, byte[]> values) {
    this.values = Collections.unmodifiableSortedMap(new TreeMap<>(values));
  }

  public Set<String> keys() {
    return values.keySet();
  }

  public byte @Nullable [] get(String key) {
    return values.get(key);
  }

  public void forEach(BiConsumer<String, byte[]> action) {
    values.forEach(action);
  }

  /** The size in bytes, as Kubernetes counts it against a Secret's limit. */
  public long size() {
    return values.values().stream().mapToLong(value -> value.length).sum();
  }

  public long sizeOfKeys() {
    return values.keySet().stream().mapToLong(String::length).sum();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SecretData that
        && keys().equals(that.keys())
        && keys().stream().allMatch(key -> Arrays.equals(get(key), that.get(key)));
  }

  @Override
  public int hashCode() {
    return keys().hashCode();
  }

  @Override
  public String toString() {
    return "SecretData[" + values.size() + " keys]";
  }
}
