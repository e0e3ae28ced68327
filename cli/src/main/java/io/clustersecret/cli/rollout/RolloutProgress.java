package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.ReadyCondition;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Steering;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a rollout stands at one look. No I/O.
 *
 * @param reason the reason of the status condition that decides the state, or {@code Pending} until
 *     the controller has reported
 * @param advice a command that would move it on; null if there is none
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record RolloutProgress(
    State state, String reason, String message, int synced, int matched, @Nullable String advice) {
  static final String PENDING = "Pending";

  enum State {
    UnderWay,
    Complete,
    Failed
  }

  /** What {@code --for} asks for. */
  enum Goal {
    copies,
    consumers
  }

  /** {@code sources} are the versions that the copies must have reached. */
  static RolloutProgress of(JsonNode stored, Map<Place, ResourceVersion> sources, Goal goal) {
    ClusterSecretStatus status = ClusterSecretStatus.of(stored);
    Condition ready = ReadyCondition.current(stored).orElse(null);
    if (ready == null) {
      return pending("the last edit", status);
    }
    ClusterSecretStatus.Staged rollout = status.rollout();
    String awaited = rollout == null ? null : awaitedBy(rollout, Steering.of(stored), sources);
    if (awaited != null
        && List.of("Synced", "RollingOut", "Halted", "Undone").contains(ready.getReason())) {
      return pending(awaited, status);
    }
    Condition consumers = status.condition("ConsumersCurrent").orElse(null);
    if (ready.getReason().equals(ReadyReason.Undone.name()) && consumers != null) {
      return undone(status, ready, consumers, goal).advising(stored, rollout);
    }
    if (!"True".equals(ready.getStatus())) {
      boolean mayMove =
          List.of(
                  ReadyReason.Syncing.name(),
                  ReadyReason.RollingOut.name(),
                  ReadyReason.WaitingForTrust.name())
              .contains(ready.getReason());
      return of(
              mayMove ? State.UnderWay : State.Failed,
              ready.getReason(),
              ready.getMessage(),
              status)
          .advising(stored, rollout);
    }
    String behind = behind(status.sourceVersions(), sources);
    if (behind != null) {
      return pending(behind, status);
    }
    if (goal == Goal.copies || (consumers == null && !stored.path("rollout").isObject())) {
      return of(State.Complete, ready.getReason(), ready.getMessage(), status);
    }
    if (consumers == null) {
      return pending("the consumers", status);
    }
    State state =
        switch (consumers.getReason()) {
          case "Current" -> State.Complete;
          case "CopiesNotSynced", "Checking", "Restarting", "Stale" -> State.UnderWay;
          // A reason that a later release has added is no evidence of success.
          default -> State.Failed;
        };
    RolloutProgress standing =
        of(
            state,
            consumers.getReason(),
            ready.getMessage() + "; " + consumers.getMessage(),
            status);
    return consumers.getReason().equals("Stale")
        ? standing.with(
            "Waiting for someone to restart them. To wait for the copies alone, add --for=copies.")
        : standing;
  }

  /** The change of a source that these versions lack; null if they have them all. */
  static @Nullable String behind(
      @Nullable Map<String, String> versions, Map<Place, ResourceVersion> sources) {
    Map<String, String> reached = Objects.requireNonNullElse(versions, Map.of());
    return sources.entrySet().stream()
        .filter(
            source ->
                source.getValue().number()
                    > Long.parseLong(reached.getOrDefault(source.getKey().toString(), "0")))
        .map(source -> "the change of " + source.getKey().inWords())
        .findFirst()
        .orElse(null);
  }

  RolloutProgress waiting(String newReason, String why) {
    return new RolloutProgress(State.UnderWay, newReason, why, synced, matched, null);
  }

  String inWords() {
    return reason + ": " + message;
  }

  /** What the controller has yet to take up; null for nothing. */
  private static @Nullable String awaitedBy(
      ClusterSecretStatus.Staged rollout, Steering steering, Map<Place, ResourceVersion> sources) {
    if (steering.revision(Steering.Order.Undo) == rollout.revision() && !rollout.wasUndone()) {
      return "the undo"
          + (rollout.cannotUndo() == null ? "" : ", which waits since " + rollout.cannotUndo());
    }
    if (steering.wasGiven(Steering.Order.Retry, rollout.revision()) && rollout.isUnfinished()) {
      return "the retry";
    }
    if (steering.wasGiven(Steering.Order.Expedite, rollout.revision())
        && !rollout.wasUndone()
        && (rollout.stage() != null
            || rollout.previousRevision() != null
            || !rollout.isExpedited())) {
      return "the order to expedite";
    }
    return rollout.sourceVersions() == null ? null : behind(rollout.sourceVersions(), sources);
  }

  /** An undo is followed to its end. The rollout has failed even then, so that a pipeline stops. */
  private static RolloutProgress undone(
      ClusterSecretStatus status, Condition ready, Condition consumers, Goal goal) {
    boolean copying = consumers.getReason().equals("CopiesNotSynced");
    boolean underWay =
        (copying && Objects.requireNonNullElse(status.failed(), 0) == 0)
            || consumers.getReason().equals("Checking")
            || (goal == Goal.consumers && consumers.getReason().equals("Restarting"));
    String progress =
        copying
            ? "the copies are not all back yet"
            : "the copies are back, and " + consumers.getMessage();
    return of(
        underWay ? State.UnderWay : State.Failed,
        ready.getReason(),
        ready.getMessage() + "; " + progress,
        status);
  }

  private RolloutProgress advising(JsonNode stored, ClusterSecretStatus.@Nullable Staged rollout) {
    if (rollout == null) {
      return this;
    }
    String subject =
        " " + stored.at("/metadata/name").asText() + " --revision=" + rollout.revision();
    if (rollout.isHalted() || (rollout.wasUndone() && state == State.Failed)) {
      return with("To try it again: kubectl clustersecret rollout retry" + subject);
    }
    return List.of("Approval", "Evidence")
            .contains(Objects.requireNonNullElse(rollout.waitingFor(), ""))
        ? with(
            "To approve it: kubectl clustersecret rollout approve"
                + subject
                + " --stage="
                + rollout.stage())
        : this;
  }

  private RolloutProgress with(String command) {
    return new RolloutProgress(state, reason, message, synced, matched, command);
  }

  private static RolloutProgress of(
      State state, String reason, String message, ClusterSecretStatus status) {
    return new RolloutProgress(
        state,
        reason,
        message,
        Objects.requireNonNullElse(status.synced(), 0),
        Objects.requireNonNullElse(status.matched(), 0),
        null);
  }

  private static RolloutProgress pending(String what, ClusterSecretStatus status) {
    return new RolloutProgress(
        State.UnderWay,
        PENDING,
        "waiting for the controller to report on " + what,
        0,
        Objects.requireNonNullElse(status.matched(), 0),
        null);
  }
}
