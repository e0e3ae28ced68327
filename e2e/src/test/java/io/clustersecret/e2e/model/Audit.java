package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Follows every change in one world, in their order, and says which invariants it breaks. */
final class Audit {
  private final User user;
  private final Snapshot cluster = new Snapshot();
  private final Sightings seen = new Sightings();
  private final Consumers consumers = new Consumers(seen);
  private final Conditions conditions = new Conditions(seen, consumers);
  private final Map<String, Stages> stages = new HashMap<>();

  /**
   * Null unless the world has one. Its copies hold certificates, which {@link Spec} cannot make.
   */
  private final Rollover rollover;

  Audit(User user, Script script) {
    this.user = user;
    rollover =
        script instanceof RolloverScript of
            ? new Rollover(of.bundle, of.leaf, seen, consumers)
            : null;
  }

  List<String> judge(Recorder.Change change, Past past) {
    HasMetadata object = change.object();
    JsonNode before = cluster.clusterSecrets().get(object.getMetadata().getName());
    advance(past, change.seenAt());
    cluster.apply(change);
    Stream<Optional<String>> problems = Stream.empty();
    if (object instanceof Deployment deployment) {
      problems = Stream.of(consumers.judge(deployment, change.deletion()));
    } else if (object instanceof Pod pod) {
      problems = Stream.of(consumers.judge(pod, change.deletion(), change.version()));
    } else if (object instanceof GenericKubernetesResource && !change.deletion()) {
      problems = judgeClusterSecret(before, change, past);
    } else if (object instanceof Secret || object instanceof ConfigMap) {
      Stored stored = Stored.of(object);
      problems =
          stored.place().namespace().equals(Sandbox.NAMESPACE)
              ? Stream.of(judgeOurs(stored, change, past))
              : judgeObject(stored, change, past);
    }
    List<String> found = problems.flatMap(Optional::stream).toList();
    advance(past, change.seenAt());
    return found;
  }

  List<String> unsettled(State state) {
    return rollover != null
        ? rollover.unsettled(state, cluster)
        : EndState.problems(state, cluster, this::stagesOf, consumers);
  }

  /** Nothing that was asked for earlier excuses a change from now on. */
  void settled(Past past) {
    advance(past, Instant.now());
    seen.forgetThePast();
    consumers.settled();
    cluster
        .clusterSecrets()
        .forEach((name, object) -> stagesOf(name).settled(object.path("status")));
  }

  private void advance(Past past, Instant now) {
    cluster
        .clusterSecrets()
        .forEach(
            (name, object) -> {
              if (object.has("rollout")) {
                stagesOf(name).advance(past, now);
                if (isUrgent(object)
                    || past.specs(name).anyMatch(spec -> spec.rollout().isInWindow(now))) {
                  consumers.allowRestarts();
                }
              }
            });
  }

  /** After an undo or {@code expedite}, restarts need no window. */
  private boolean isUrgent(JsonNode clusterSecret) {
    long revision = clusterSecret.at("/status/rollout/revision").asLong();
    return stagesOf(clusterSecret.at("/metadata/name").asText()).isUndoneSince(revision)
        || Stream.of(Step.Order.UNDO, Step.Order.EXPEDITE)
            .map(order -> clusterSecret.at("/metadata/annotations").path(order.annotation()))
            .anyMatch(value -> !value.isMissingNode() && value.asLong() >= revision);
  }

  private Stream<Optional<String>> judgeClusterSecret(
      JsonNode before, Recorder.Change change, Past past) {
    String name = change.object().getMetadata().getName();
    JsonNode after = cluster.clusterSecrets().get(name);
    conditions.note(after, change.version());
    stagesOf(name).noteOrders(before, after);
    if (before == null || before.path("status").equals(after.path("status"))) {
      return Stream.empty();
    }
    boolean moved =
        Stream.of("/status/rollout/revision", "/status/rollout/stage")
            .anyMatch(field -> !before.at(field).equals(after.at(field)));
    return Stream.of(
        conditions.judge(after, past, stagesOf(name)),
        moved ? stagesOf(name).judgeStatus(after.at("/status/rollout"), past) : Optional.empty());
  }

  /** For a stored revision, a record or a registration. */
  private Optional<String> judgeOurs(Stored object, Recorder.Change change, Past past) {
    String owner = object.revisionOf();
    if (!owner.isEmpty()) {
      return stagesOf(owner).noteRevision(object, change, user.wrote(object), past)
              && rollover == null
          ? invariants(owner, past).judgeNewRevision(object)
          : Optional.empty();
    }
    return Optional.ofNullable(object.values().get("rollout"))
        .map(json -> Serialization.unmarshal(json, JsonNode.class))
        .flatMap(
            rollout -> stagesOf(object.recordOf()).judgeRecord(rollout, change.version(), past));
  }

  private Stream<Optional<String>> judgeObject(Stored object, Recorder.Change change, Past past) {
    Stored before = seen.latest(object.place());
    boolean byUser = change.deletion() ? user.deleted(before) : user.wrote(object);
    seen.add(
        object.place(),
        new Sightings.Version(
            change.version(), Optional.of(object).filter(unused -> !change.deletion()), byUser));
    if (byUser) {
      return Stream.empty();
    }
    String owner = object.owner();
    List<Optional<String>> problems = new ArrayList<>();
    if (rollover == null) {
      Invariants invariants = invariants(owner, past);
      problems.add(
          change.deletion()
              ? invariants.judgeDeletion(before)
              : invariants.judgeWrite(before, object));
    } else if (change.deletion()) {
      problems.add(Optional.of("a copy that stayed wanted was deleted"));
    }
    if (!change.deletion() && (before == null || !before.values().equals(object.values()))) {
      if (past.specs(owner).anyMatch(Spec::hasRollout)) {
        problems.add(stagesOf(owner).judgeWrite(before, object, past));
        consumers.noteChange(object);
      }
      if (rollover != null) {
        problems.add(rollover.judgeWrite(object, past));
      }
    }
    return problems.stream().map(problem -> problem.map(text -> text + ", in place of " + before));
  }

  private Invariants invariants(String clusterSecret, Past past) {
    return new Invariants(past, seen, stagesOf(clusterSecret).inPlay());
  }

  private Stages stagesOf(String clusterSecret) {
    return stages.computeIfAbsent(clusterSecret, name -> new Stages(name, seen, consumers));
  }
}
