package io.clustersecret.controller.cache;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.model.ObjectName;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A small view of each workload. It stays empty until a ClusterSecret has {@code rollout}. */
public final class Workloads {
  /** Whether the watches of workloads work. The views can be trusted only when this is CLEAR. */
  public enum Sight {
    SWITCHED_OFF,
    FILLING,
    FAILING,
    CLEAR
  }

  private final Map<WorkloadKind, Cache<Workload>> byKind = new EnumMap<>(WorkloadKind.class);
  private volatile Supplier<Sight> sight;

  Workloads(boolean enabled, Consumer<Change> listener) {
    sight = () -> enabled ? Sight.CLEAR : Sight.SWITCHED_OFF;
    for (WorkloadKind kind : WorkloadKind.values()) {
      byKind.put(
          kind,
          new Cache<>(
              (object, previous) -> Workload.of(kind, object),
              (key, before, after) -> listener.accept(new Change.OfWorkload(before, after))));
    }
  }

  public Cache<Workload> of(WorkloadKind kind) {
    return requireNonNull(byKind.get(kind));
  }

  public Stream<Workload> using(ObjectName name) {
    return byKind.values().stream()
        .flatMap(cache -> cache.values().stream())
        .filter(workload -> workload.uses().contains(name));
  }

  public Sight sight() {
    return sight.get();
  }

  void judgeSightBy(Supplier<Sight> next) {
    sight = next;
  }
}
