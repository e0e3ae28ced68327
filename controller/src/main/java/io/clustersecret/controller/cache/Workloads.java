package io.clustersecret.controller.cache;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.Owner;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.model.ObjectName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A small view of each workload. It stays empty until a ClusterSecret has {@code rollout}. */
public final class Workloads {
  private final Map<String, Cache<Workload>> byKind = new HashMap<>();

  Workloads(Consumer<Change> listener) {
    for (WorkloadKind kind : WorkloadKind.values()) {
      byKind.put(
          kind.name(),
          new Cache<>(
              (object, previous) -> Workload.of(kind, object),
              (key, before, after) ->
                  listener.accept(new Change.OfConsumer(usesOf(before, after)))));
    }
  }

  public Cache<Workload> of(WorkloadKind kind) {
    return requireNonNull(byKind.get(kind.name()));
  }

  public @Nullable Workload find(String namespace, Owner owner) {
    Cache<Workload> cache = byKind.get(owner.kind());
    return cache == null ? null : cache.get(namespace + "/" + owner.name());
  }

  /** Those whose Pod template uses an object of this name. */
  public List<Workload> using(ObjectName name) {
    return byKind.values().stream()
        .flatMap(cache -> cache.values().stream())
        .filter(workload -> workload.uses().contains(name))
        .toList();
  }

  private static Set<ObjectName> usesOf(@Nullable Workload before, @Nullable Workload after) {
    return Stream.of(before, after)
        .filter(Objects::nonNull)
        .flatMap(workload -> workload.uses().stream())
        .collect(Collectors.toSet());
  }
}
