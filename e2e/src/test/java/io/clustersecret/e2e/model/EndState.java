package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Says what is still to be done in a world. Timing decides which of two ClusterSecrets has a place,
 * and what a copy holds that gets no more data, so any such outcome passes here; whether it was
 * reached rightly is for {@link Invariants} to judge.
 */
final class EndState {
  /**
   * What each namespace should hold, unless it keeps what it has; and Ready's reason once they all
   * do.
   */
  private record Goal(Function<String, Optional<Content>> contentIn, String reason) {}

  private final State state;
  private final Snapshot cluster;
  private final Function<String, Stages> stagesOf;
  private final Consumers consumers;
  private final List<String> problems = new ArrayList<>();

  private EndState(
      State state, Snapshot cluster, Function<String, Stages> stagesOf, Consumers consumers) {
    this.state = state;
    this.cluster = cluster;
    this.stagesOf = stagesOf;
    this.consumers = consumers;
  }

  static List<String> problems(
      State state, Snapshot cluster, Function<String, Stages> stagesOf, Consumers consumers) {
    EndState end = new EndState(state, cluster, stagesOf, consumers);
    state.namespaces().keySet().forEach(end::checkNamespace);
    state.terminated().forEach(end::checkTerminated);
    state.specs().values().forEach(end::checkClusterSecret);
    cluster.accounts().values().stream()
        .filter(account -> state.namespaces().containsKey(account.getMetadata().getNamespace()))
        .forEach(end::checkAccount);
    return end.problems;
  }

  private void checkNamespace(String namespace) {
    List<Stored> copies = cluster.copiesIn(namespace);
    copies.forEach(this::checkMayStay);
    expect(
        "the finalizer on " + namespace,
        copies.stream().anyMatch(this::isRevocable),
        cluster.finalized().contains(namespace));
  }

  /** A ClusterSecret never deletes its own source, so that is no reason for a finalizer. */
  private boolean isRevocable(Stored copy) {
    return state
        .spec(copy.owner())
        .filter(owner -> !owner.source().equals(Optional.of(copy.place())))
        .isPresent();
  }

  private void checkTerminated(String namespace) {
    if (cluster.copiesIn(namespace).isEmpty()) {
      expect("the finalizer on " + namespace, false, cluster.finalized().contains(namespace));
    }
  }

  private void checkMayStay(Stored copy) {
    Optional<Spec> owner = state.spec(copy.owner());
    Optional<String> uid =
        owner.map(spec -> cluster.clusterSecrets().get(spec.name()).at("/metadata/uid").asText());
    Optional<String> reference = copy.controller().map(OwnerReference::getUid);
    if (owner.filter(this::isInvalid).isPresent()) {
      // deletionPolicy does not reach it, but Kubernetes collects it if a predecessor owned it.
      reference.ifPresent(found -> expect("the ownerReference of " + copy, uid, reference));
      return;
    }
    expect(
        "the ownerReference of " + copy, uid.filter(present -> !owner.get().orphans()), reference);
    if (owner.isEmpty() || owner.get().suspended()) {
      return;
    }
    Spec spec = owner.get();
    String namespace = copy.place().namespace();
    boolean superseded =
        !spec.targets(copy.place()) && cluster.holdsCopy(spec.targetIn(namespace), spec.name());
    if (!state.selects(spec.name(), namespace)
        || (state.canRead(spec) && spec.revokes(cluster.sourceOf(spec)))
        || superseded) {
      problems.add(copy + " should be gone");
    }
  }

  private void checkClusterSecret(Spec spec) {
    JsonNode object = cluster.clusterSecrets().get(spec.name());
    JsonNode status = object.path("status");
    JsonNode ready = status.at("/conditions/0");
    long generation = object.at("/metadata/generation").asLong();
    String of = " of " + spec.name();
    Set<String> reasons = new TreeSet<>();
    if (isInvalid(spec)) {
      reasons.add("Invalid");
    } else {
      List<String> selected =
          state.namespaces().keySet().stream()
              .filter(namespace -> state.selects(spec.name(), namespace))
              .toList();
      expect("observedGeneration" + of, generation, status.path("observedGeneration").asLong());
      expect("matched" + of, selected.size(), status.path("matched").asInt(-1));
      contentOf(spec)
          .ifPresent(
              content -> reasons.add(checkCopies(spec, goal(spec, content), selected, status)));
      Optional.of("SourceUnreachable")
          .filter(reason -> !state.canRead(spec))
          .or(() -> spec.reasonForNoData(cluster.sourceOf(spec)))
          .or(() -> Optional.of("DataRejected").filter(reason -> isHeldBack(spec)))
          .ifPresent(reasons::add);
      if (spec.suspended()) {
        reasons.add("Suspended");
      }
    }
    if (!reasons.contains(ready.path("reason").asText())) {
      problems.add("the reason" + of + " should be one of " + reasons + ": " + ready);
    }
    expect("Ready's generation" + of, generation, ready.path("observedGeneration").asLong());
    expect(
        "Ready" + of, reasons.contains("Synced") ? "True" : "False", ready.path("status").asText());
  }

  private Goal goal(Spec spec, Content newest) {
    if (!spec.hasStages()) {
      return new Goal(namespace -> Optional.of(newest), "Synced");
    }
    RolloutEndState rollout =
        new RolloutEndState(spec, state, cluster, stagesOf.apply(spec.name()), consumers);
    problems.addAll(rollout.problems(newest));
    return new Goal(rollout::contentIn, rollout.reason());
  }

  /** Returns the reason that Ready should have. */
  private String checkCopies(Spec spec, Goal goal, List<String> selected, JsonNode status) {
    String of = " of " + spec.name();
    List<String> conflicts =
        selected.stream()
            .filter(
                namespace ->
                    goal.contentIn()
                        .apply(namespace)
                        .filter(content -> !checkCopy(spec, content, namespace))
                        .isPresent())
            .toList();
    expect("failed" + of, conflicts.size(), status.path("failed").asInt(-1));
    expect(
        "failures" + of,
        new TreeSet<>(conflicts),
        new TreeSet<>(status.path("failures").findValuesAsText("namespace")));
    if (goal.reason().equals("Synced")) {
      expect("synced" + of, selected.size() - conflicts.size(), status.path("synced").asInt(-1));
      spec.source()
          .ifPresent(
              source ->
                  expect(
                      "sourceVersions" + of,
                      cluster.objects().get(source).version(),
                      status.path("sourceVersions").path(spec.sourceKey()).asText()));
      if (spec.hasRollout() && consumers.areCurrent(spec)) {
        expect("ConsumersCurrent" + of, "Current", status.at("/conditions/1/reason").asText());
      }
    }
    if (!conflicts.isEmpty()) {
      return "Conflict";
    }
    return goal.reason().equals("Synced") && spec.hasWrongType() ? "WrongType" : goal.reason();
  }

  /** Returns false if another object rightly has the place. */
  private boolean checkCopy(Spec spec, Content content, String namespace) {
    Place place = spec.targetIn(namespace);
    Stored object = cluster.objects().get(place);
    if (!cluster.holdsCopy(place, spec.name())) {
      if (object != null
          && !(object.isFree(state) && object.yieldsTo(spec, content))
          && !isInRing(spec, namespace)) {
        return false;
      }
      problems.add(place + " should be a copy of " + spec.name() + ", and is " + object);
      return true;
    }
    Map<String, String> wantedLabels = new HashMap<>(spec.targetLabels());
    wantedLabels.put(Stored.LABEL, "true");
    Map<String, String> labels = new HashMap<>(object.labels());
    labels.remove(Stored.VISITOR);
    expect("the content of " + place, content, object.content());
    expect("the labels of " + place, wantedLabels, labels);
    expect("created-by of " + place, "ClusterSecrets", object.annotations().get(Stored.CREATED_BY));
    if (spec.hasRollout()) {
      problems.addAll(consumers.unsettled(object, spec, cluster.statusOf(spec)));
    }
    return true;
  }

  /** Whether each holder of a wanted place wants the next one's, all the way back to this one. */
  private boolean isInRing(Spec start, String namespace) {
    Spec waiting = start;
    for (int step = 0; step < state.specs().size(); step++) {
      Stored there = cluster.objects().get(waiting.targetIn(namespace));
      Spec holder = there == null ? null : state.specs().get(there.owner());
      if (holder == null
          || holder.equals(waiting)
          || contentOf(holder).isEmpty()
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

  private void checkAccount(ServiceAccount account) {
    String namespace = account.getMetadata().getNamespace();
    String name = account.getMetadata().getName();
    String in = " in the ServiceAccount " + namespace + "/" + name;
    Set<String> listed =
        account.getImagePullSecrets().stream().map(LocalObjectReference::getName).collect(toSet());
    Map<String, String> owners = new HashMap<>();
    String mark =
        account
            .getMetadata()
            .getAnnotations()
            .getOrDefault("clustersecret.io/image-pull-secrets", "");
    Pattern.compile("([^,=]+)=([^,]+)")
        .matcher(mark)
        .results()
        .forEach(entry -> owners.put(entry.group(1), entry.group(2)));

    Set<String> unmarked = new HashSet<>(listed);
    unmarked.removeAll(owners.keySet());
    expect(
        "the others' entries" + in,
        name.equals(User.ACCOUNT) ? Set.of(User.OWN_PULL_SECRET) : Set.of(),
        unmarked);
    owners.forEach(
        (secret, owner) -> {
          if (state
              .spec(owner)
              .filter(spec -> mayList(spec, name, Place.secret(namespace, secret)))
              .isEmpty()) {
            problems.add(owner + "'s entry " + secret + in + " should be gone");
          }
        });
    for (Spec spec : state.specs().values()) {
      Place target = spec.targetIn(namespace);
      if (contentOf(spec).isPresent()
          && spec.isPullSecretOf(name)
          && cluster.holdsCopy(target, spec.name())) {
        expect("the entry " + target.name() + in, true, listed.contains(target.name()));
      }
    }
  }

  /**
   * The webhook adds an entry before its copy exists, so one for a copy that has no data yet may
   * stay.
   */
  private boolean mayList(Spec spec, String account, Place secret) {
    boolean awaited = spec.targets(secret) && !cluster.objects().containsKey(secret);
    return isInvalid(spec)
        || spec.suspended()
        || (spec.isPullSecretOf(account)
            && state.selects(spec.name(), secret.namespace())
            && (awaited || cluster.holdsCopy(secret, spec.name())));
  }

  private Optional<Content> contentOf(Spec spec) {
    return isInvalid(spec) || !state.canRead(spec) || isHeldBack(spec)
        ? Optional.empty()
        : spec.content(cluster.sourceOf(spec));
  }

  private boolean isHeldBack(Spec spec) {
    String name =
        "clustersecret-record-"
            + cluster.clusterSecrets().get(spec.name()).at("/metadata/uid").asText();
    return cluster.objects().values().stream()
        .filter(object -> object.place().name().equals(name))
        .map(
            record ->
                Serialization.unmarshal(
                    record.annotations().getOrDefault("clustersecret.io/sound", "{}"),
                    JsonNode.class))
        .anyMatch(sound -> spec.isWorseThan(sound.path("grades"), cluster.sourceOf(spec)));
  }

  private boolean isInvalid(Spec spec) {
    return !spec.isValid() || new Chains(state, cluster).feedsItself(spec);
  }

  private void expect(String what, Object wanted, Object found) {
    if (!Objects.equals(wanted, found)) {
      problems.add(what + " should be " + wanted + ", and is " + found);
    }
  }
}
