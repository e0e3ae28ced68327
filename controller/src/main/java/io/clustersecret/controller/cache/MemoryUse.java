package io.clustersecret.controller.cache;

import io.clustersecret.common.computed.Computed;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.model.Target;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Estimates the memory that a parsed ClusterSecret takes. */
public final class MemoryUse {
  /** What an entry of a map takes, beside its text. */
  public static final int ENTRY_BYTES = 128;

  private MemoryUse() {}

  static long of(ClusterSecret clusterSecret) {
    Target target = clusterSecret.target();
    long bytes = 4L * ENTRY_BYTES + clusterSecret.inline().size();
    bytes += weigh(clusterSecret.inline().keys());
    bytes += weigh(target.labels()) + weigh(target.annotations());
    bytes += weigh(Objects.requireNonNullElse(target.keys(), List.of()));
    bytes += weigh(clusterSecret.safeguards().requiredKeys());
    bytes += weigh(clusterSecret.safeguards().allowEmpty());
    for (Computed recipe : clusterSecret.computed().values()) {
      bytes += 3L * ENTRY_BYTES * (1 + recipe.uses().size());
      bytes += recipe.templates().stream().mapToLong(template -> weigh(template.literals())).sum();
    }
    for (Source source : clusterSecret.sources()) {
      bytes += ENTRY_BYTES + weigh(source.rename());
      bytes += weigh(Objects.requireNonNullElse(source.keys(), List.of()));
    }
    return bytes;
  }

  private static long weigh(Map<String, String> entries) {
    return weigh(entries.keySet()) + weigh(entries.values());
  }

  private static long weigh(Collection<String> texts) {
    return texts.stream().mapToLong(text -> ENTRY_BYTES + text.length()).sum();
  }
}
