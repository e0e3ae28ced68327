package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Says what is still to be done in a world. Timing decides which of two ClusterSecrets has a place,
 * and what a copy holds that gets no more data, so any such outcome passes here; that it was come
 * by rightly is for {@link Invariants} to judge.
 */
final class EndState {
  private final State state;
  private final Snapshot cluster;
  private final List<String> problems = new ArrayList<>();

  private EndState(State state, Snapshot cluster) {
    this.state = state;
    this.cluster = cluster;
  }

  static List<String> problems(State state, Snapshot cluster) {
    EndState end = new EndState(state, cluster);
    state.namespaces().keySet().forEach(end::checkNamespace);
    state.terminated().forEach(end::checkTerminated);
    state.specs().values().forEach(end::checkClusterSecret);
    return end.problems;
  }

  private void checkNamespace(String namespace) {
    List<Stored> copies = cluster.copiesIn(namespace);
    copies.forEach(this::checkMayStay);
    expect(
        "the finalizer on " + namespace,
        copies.stream().anyMatch(copy -> state.spec(copy.owner()).isPresent()),
        cluster.finalized().contains(namespace));
  }

  private void checkTerminated(String namespace) {
    if (cluster.copiesIn(namespace).isEmpty()) {
      expect("the finalizer on " + namespace, false, cluster.finalized().contains(namespace));
    }
  }

  private void checkMayStay(Stored copy) {
    Optional<Spec> owner = state.spec(copy.owner());
    expect(
        "the ownerReference of " + copy,
        owner
            .filter(spec -> !spec.orphans())
            .map(spec -> cluster.clusterSecrets().get(spec.name()).at("/metadata/uid").asText()),
        copy.controller().map(OwnerReference::getUid));
    if (owner.isEmpty() || owner.get().suspended()) {
      return;
    }
    Spec spec = owner.get();
    String namespace = copy.place().namespace();
    Stored atTarget = cluster.secrets().get(new Place(namespace, spec.targetName()));
    boolean superseded =
        atTarget != null && !atTarget.equals(copy) && atTarget.owner().equals(spec.name());
    if (!state.selects(spec.name(), namespace) || spec.revokes(state) || superseded) {
      problems.add(copy + " should be gone");
    }
  }

  private void checkClusterSecret(Spec spec) {
    JsonNode object = cluster.clusterSecrets().get(spec.name());
    JsonNode status = object.path("status");
    String of = " of " + spec.name();
    List<String> selected =
        state.namespaces().keySet().stream()
            .filter(namespace -> state.selects(spec.name(), namespace))
            .toList();
    expect(
        "observedGeneration" + of,
        object.at("/metadata/generation").asLong(),
        status.path("observedGeneration").asLong());
    expect("matched" + of, selected.size(), status.path("matched").asInt(-1));

    Set<String> reasons = new TreeSet<>();
    Optional<Content> content = spec.content(state);
    if (content.isPresent()) {
      List<String> conflicts =
          selected.stream()
              .filter(namespace -> !checkCopy(spec, content.get(), namespace))
              .toList();
      reasons.add(conflicts.isEmpty() ? "Synced" : "Conflict");
      expect("synced" + of, selected.size() - conflicts.size(), status.path("synced").asInt(-1));
      expect("failed" + of, conflicts.size(), status.path("failed").asInt(-1));
      expect("failures" + of, conflicts, status.path("failures").findValuesAsText("namespace"));
      spec.source().ifPresent(source -> checkSourceVersion(source, status, of));
    }
    if (spec.suspended()) {
      reasons.add("Suspended");
    }
    if (spec.lacksSource(state)) {
      reasons.add("SourceNotFound");
    }
    JsonNode ready = status.at("/conditions/0");
    if (!reasons.contains(ready.path("reason").asText())) {
      problems.add("the reason" + of + " should be one of " + reasons + ": " + ready);
    }
    expect(
        "Ready" + of, reasons.contains("Synced") ? "True" : "False", ready.path("status").asText());
  }

  private void checkSourceVersion(Place source, JsonNode status, String of) {
    Stored stored = cluster.secrets().get(source);
    expect(
        "sourceVersions" + of,
        stored == null ? "the version of " + source + ", which is gone" : stored.version(),
        status.path("sourceVersions").path(source.toString()).asText());
  }

  /** Returns false if another Secret rightly has the place. */
  private boolean checkCopy(Spec spec, Content content, String namespace) {
    Place place = new Place(namespace, spec.targetName());
    Stored secret = cluster.secrets().get(place);
    if (secret == null || !secret.owner().equals(spec.name())) {
      if (secret != null && !secret.yieldsTo(spec, state) && !isInRing(spec, namespace)) {
        return false;
      }
      problems.add(place + " should be a copy of " + spec.name() + ", and is " + secret);
      return true;
    }
    Map<String, String> wantedLabels = new HashMap<>(spec.targetLabels());
    wantedLabels.put(Stored.LABEL, "true");
    Map<String, String> labels = new HashMap<>(secret.labels());
    labels.remove(Stored.VISITOR);
    expect("the content of " + place, content, secret.content());
    expect("the labels of " + place, wantedLabels, labels);
    expect("created-by of " + place, "ClusterSecrets", secret.annotations().get(Stored.CREATED_BY));
    return true;
  }

  /** Whether each holder of a wanted place wants the next one's, all the way back to this one. */
  private boolean isInRing(Spec start, String namespace) {
    Spec waiting = start;
    for (int step = 0; step < state.specs().size(); step++) {
      Stored there = cluster.secrets().get(new Place(namespace, waiting.targetName()));
      Spec holder = there == null ? null : state.specs().get(there.owner());
      if (holder == null
          || holder.equals(waiting)
          || holder.content(state).isEmpty()
          || !state.selects(holder.name(), namespace)) {
        return false;
      }
      if (holder.equals(start)) {
        return true;
      }
      waiting = holder;
    }
    return false;
  }

  private void expect(String what, Object wanted, Object found) {
    if (!Objects.equals(wanted, found)) {
      problems.add(what + " should be " + wanted + ", and is " + found);
    }
  }
}
