package io.clustersecret.e2e.model;

import java.util.HashSet;
import java.util.Set;

/** Finds the ClusterSecrets that are invalid because of where their source comes from. */
record Chains(State state, Snapshot cluster) {
  boolean feedsItself(Spec spec) {
    Set<Spec> upstream = new HashSet<>();
    collectUpstream(spec, upstream);
    return upstream.contains(spec)
        || spec.source().filter(source -> cluster.holdsCopy(source, spec.name())).isPresent();
  }

  private void collectUpstream(Spec reader, Set<Spec> found) {
    for (Spec writer : state.specs().values()) {
      if (reader.source().filter(source -> writes(writer, source)).isPresent()
          && found.add(writer)) {
        collectUpstream(writer, found);
      }
    }
  }

  /** Whether it wrote what is there, or would if nothing is. */
  private boolean writes(Spec spec, Place place) {
    return spec.targets(place)
        && state.selects(spec.name(), place.namespace())
        && (!cluster.objects().containsKey(place) || cluster.holdsCopy(place, spec.name()));
  }
}
