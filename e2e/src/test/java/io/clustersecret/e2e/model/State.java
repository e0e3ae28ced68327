package io.clustersecret.e2e.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * All that the user of one world has asked for.
 *
 * @param namespaces those whose deletion has not begun
 * @param orphaned deleted ClusterSecrets whose status had confirmed the policy Orphan
 * @param reachable the other clusters that can be read
 */
record State(
    Map<String, Spec> specs,
    Map<String, Tags> namespaces,
    Set<String> terminated,
    Set<String> orphaned,
    Set<String> reachable) {

  static final State EMPTY = new State(Map.of(), Map.of(), Set.of(), Set.of(), Set.of());

  /** A namespace's label "env", and its annotation that opts out. */
  record Tags(String env, String exclude) {
    boolean excludes(String clusterSecret) {
      return exclude.equals("*") || List.of(exclude.split(",")).contains(clusterSecret);
    }
  }

  Optional<Spec> spec(String name) {
    return Optional.ofNullable(specs.get(name));
  }

  /** An invalid ClusterSecret selects nothing. */
  boolean selects(String clusterSecret, String namespace) {
    return namespaces.containsKey(namespace)
        && spec(clusterSecret)
            .filter(spec -> spec.isValid() && spec.selects(namespace, namespaces.get(namespace)))
            .isPresent();
  }

  boolean canRead(Spec spec) {
    return spec.cluster().stream().allMatch(reachable::contains);
  }

  boolean isSource(Place place) {
    return specs.values().stream().anyMatch(spec -> spec.source().equals(Optional.of(place)));
  }

  State after(Step step) {
    State next =
        new State(
            new TreeMap<>(specs),
            new TreeMap<>(namespaces),
            new TreeSet<>(terminated),
            new TreeSet<>(orphaned),
            new TreeSet<>(reachable));
    if (step instanceof Step.Create create) {
      next.specs.put(create.name(), new Spec(create.name(), create.fields()));
      next.orphaned.remove(create.name());
    } else if (step instanceof Step.Restore restore) {
      return after(new Step.Create(restore.name(), restore.fields()));
    } else if (step instanceof Step.Register register) {
      next.reachable.remove(register.name());
      if (register.access() == Step.Access.WORKING) {
        next.reachable.add(register.name());
      }
    } else if (step instanceof Step.Edit edit) {
      next.specs.put(edit.name(), specs.get(edit.name()).patched(edit.patch()));
    } else if (step instanceof Step.Delete delete) {
      if (next.specs.remove(delete.name()).orphans() && delete.onceObserved()) {
        next.orphaned.add(delete.name());
      }
    } else if (step instanceof Step.PutNamespace put) {
      next.namespaces.put(put.name(), put.tags());
    } else if (step instanceof Step.DeleteNamespace delete) {
      next.namespaces.remove(delete.name());
      next.terminated.add(delete.name());
    }
    return next;
  }
}
