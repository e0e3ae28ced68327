package io.clustersecret.common.computed;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.pki.Certificate;
import java.time.Instant;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The inputs of one ClusterSecret's computed values, and the limits on making them. */
public final class Workspace {
  private static final int MOST_BYTES = 1 << 20;
  private static final String TOO_LARGE =
      "more than " + MOST_BYTES + " bytes (1 MiB), which no copy can hold";

  /**
   * The most bytes that all the recipes may read and make. A limit on the results alone would allow
   * a template to trim a mebibyte of spaces a thousand times.
   */
  private static final int MOST_WORK = 32 << 20;

  private final Function<String, byte @Nullable []> inputs;
  private final BundleContext context;
  private Set<Certificate> retained = Set.of();
  private long work;
  private long made;

  public Workspace(Function<String, byte @Nullable []> inputs, BundleContext context) {
    this.context = context;
    this.inputs = inputs;
  }

  /** Fails as soon as all the values that it has made come to more than a copy can hold. */
  public byte[] compute(String key, Computed recipe) throws ComputeException {
    retained = context.retained().getOrDefault(key, Set.of());
    byte[] value = recipe.compute(this);
    made += value.length;
    if (made > MOST_BYTES) {
      throw new ComputeException(
          "computed[" + key + "]", "with it, the computed values come to " + TOO_LARGE);
    }
    return value;
  }

  /** For the key that is being computed. */
  Set<Certificate> retained() {
    return retained;
  }

  Instant now() {
    return context.now();
  }

  byte[] read(KeyUse use) throws ComputeException {
    byte[] value = requireNonNull(inputs.apply(use.key()));
    reserve(use.field(), value.length);
    return value;
  }

  /** Call before making or scanning a value of this size. */
  void reserve(String field, long size) throws ComputeException {
    requireRoom(field, size);
    work += size;
    if (work > MOST_WORK) {
      throw new ComputeException(
          field, "the computed values together handle more than 32 MiB; use large keys less often");
    }
  }

  static void requireRoom(String field, long size) throws ComputeException {
    if (size > MOST_BYTES) {
      throw new ComputeException(field, "comes to " + TOO_LARGE);
    }
  }
}
