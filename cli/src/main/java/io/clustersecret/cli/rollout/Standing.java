package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.ReadyCondition;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Steering;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * How a rollout stands at one look. No I/O.
 *
 * @param reason the reason of the status condition that decides the state, or {@code Pending} until
 *     the controller has reported
 */
record Standing(State state, String reason, String message, int synced, int matched) {
  enum State {
    UnderWay,
    Complete,
    Failed
  }

  /** {@code sources} are the versions that the copies must have reached. */
  static Standing of(JsonNode stored, Map<Place, ResourceVersion> sources) {
    ClusterSecretStatus status = ClusterSecretStatus.of(stored);
    int synced = Objects.requireNonNullElse(status.synced(), 0);
    int matched = Objects.requireNonNullElse(status.matched(), 0);
    Condition ready = ReadyCondition.current(stored).orElse(null);
    if (ready == null) {
      return pending("the last edit", matched);
    }
    ClusterSecretStatus.Staged rollout = status.rollout();
    boolean mayMove =
        Stream.of(Reason.Synced, Reason.Syncing, Reason.RollingOut)
            .anyMatch(reason -> reason.name().equals(ready.getReason()));
    if (!mayMove) {
      return new Standing(State.Failed, ready.getReason(), ready.getMessage(), synced, matched);
    }
    if (rollout != null && Steering.of(stored).undoneRevision() == rollout.revision()) {
      return pending("the undo", matched);
    }
    if (!"True".equals(ready.getStatus())) {
      return new Standing(State.UnderWay, ready.getReason(), ready.getMessage(), synced, matched);
    }
    Map<String, String> reached = Objects.requireNonNullElse(status.sourceVersions(), Map.of());
    for (Map.Entry<Place, ResourceVersion> source : sources.entrySet()) {
      if (source.getValue().number()
          > Long.parseLong(reached.getOrDefault(source.getKey().toString(), "0"))) {
        return pending("the change of " + source.getKey().inWords(), matched);
      }
    }
    Condition consumers = status.condition("ConsumersCurrent").orElse(null);
    if (consumers == null) {
      return new Standing(State.Complete, ready.getReason(), ready.getMessage(), synced, matched);
    }
    State state =
        switch (consumers.getReason()) {
          case "Checking", "Restarting" -> State.UnderWay;
          case "Current", "Stale" -> State.Complete;
          // A reason that a later release has added is no evidence of success.
          default -> State.Failed;
        };
    return new Standing(
        state,
        consumers.getReason(),
        ready.getMessage() + "; " + consumers.getMessage(),
        synced,
        matched);
  }

  String inWords() {
    return reason + ": " + message;
  }

  private static Standing pending(String what, int matched) {
    return new Standing(
        State.UnderWay, "Pending", "waiting for the controller to report on " + what, 0, matched);
  }
}
