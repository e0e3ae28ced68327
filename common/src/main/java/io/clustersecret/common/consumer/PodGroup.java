package io.clustersecret.common.consumer;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Pods of one owner that use an object, in order of their names. There are none if only a
 * workload's template uses it.
 *
 * @param workload null for a bare Pod, and for an owner of a kind that we do not watch
 */
public record PodGroup(
    String namespace, Owner owner, @Nullable Workload workload, List<PodView> pods) {
  /**
   * Kubernetes shortens a Deployment's name to about this, if its ReplicaSet's would be too long.
   */
  private static final int SHORTENED_NAME = 242;

  /** Finds a workload by its namespace, kind and name. */
  public interface WorkloadLookup {
    @Nullable Workload find(String namespace, Owner owner);
  }

  /** Groups the users of one object: these Pods, and the workloads with these templates. */
  public static List<PodGroup> of(
      Collection<PodView> pods, Collection<Workload> templates, WorkloadLookup workloads) {
    Map<String, PodGroup> groups = new HashMap<>();
    for (Workload workload : templates) {
      Owner owner = workload.asOwner();
      groups.put(
          keyOf(workload.namespace(), owner),
          new PodGroup(workload.namespace(), owner, workload, new ArrayList<>(1)));
    }
    for (PodView pod : pods) {
      groups
          .computeIfAbsent(
              keyOf(pod.namespace(), pod.owner()),
              key ->
                  new PodGroup(
                      pod.namespace(),
                      pod.owner(),
                      workloads.find(pod.namespace(), pod.owner()),
                      new ArrayList<>(1)))
          .pods
          .add(pod);
    }
    groups.values().forEach(group -> group.pods.sort(Comparator.comparing(PodView::name)));
    return groups.values().stream()
        .sorted(
            Comparator.comparing(PodGroup::namespace)
                .thenComparing(group -> group.owner.name())
                .thenComparing(group -> group.owner.kind()))
        .toList();
  }

  /** The workload's own controller, such as a Job's CronJob, if it has one. */
  public Owner topOwner() {
    return workload == null || workload.controller() == null ? owner : workload.controller();
  }

  /** Such as {@code Deployment shop/web}. */
  public String id() {
    return owner.kind() + " " + namespace + "/" + owner.name();
  }

  /**
   * The {@link #id}, or for an owned workload such as {@code CronJob shop/nightly via
   * Job/nightly-12}.
   */
  public String inWords() {
    Owner top = topOwner();
    return top.equals(owner)
        ? id()
        : top.kind() + " " + namespace + "/" + top.name() + " via " + owner;
  }

  private static String keyOf(String namespace, Owner owner) {
    String name = owner.name();
    return namespace
        + "/"
        + owner.kind()
        + "/"
        + name.substring(0, Math.min(name.length(), SHORTENED_NAME));
  }
}
