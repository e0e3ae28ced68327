package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.time.Uptime;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Looks at a ClusterSecret again and again, and shows each change, until its rollout ends. */
final class Follower {
  static final Duration PAUSE = Duration.ofMillis(500);

  /**
   * A failure ends the command only once nothing has changed for this long. Status can lag a second
   * behind a source that was just mended, and other namespaces may still be syncing.
   */
  private static final Duration FAILURE_STANDS = Duration.ofSeconds(3);

  private static final int BAR = 20;

  private final Kubectl kubectl;
  private final Console console;
  private final String name;
  private final boolean json;

  private final RolloutProgress.Goal goal;
  private final SourceVersions sources;
  private final Leader leader;
  private boolean pending;
  private boolean seesConsumers;

  Follower(Kubectl kubectl, String name, RolloutProgress.Goal goal, boolean json) {
    this.goal = goal;
    sources = new SourceVersions(kubectl);
    leader = new Leader(kubectl);
    this.kubectl = kubectl;
    this.console = kubectl.console();
    this.name = name;
    this.json = json;
  }

  /** Returns the exit code. A {@code timeout} of zero means no timeout. */
  int follow(boolean watch, Duration timeout)
      throws CommandFailure, ApiFailure, InterruptedException {
    Instant began = Uptime.CLOCK.instant();
    Instant changedAt = began;
    RolloutProgress standing = look();
    show(standing);
    while (watch && standing.state() != RolloutProgress.State.Complete) {
      Instant now = Uptime.CLOCK.instant();
      if (standing.state() == RolloutProgress.State.Failed
          && now.isAfter(changedAt.plus(FAILURE_STANDS))) {
        break;
      }
      if (!timeout.isZero() && now.isAfter(began.plus(timeout))) {
        replaceBar(standing);
        throw new CommandFailure("timed out before the rollout of " + name + " ended");
      }
      Thread.sleep(PAUSE.toMillis());
      RolloutProgress next = lookAgain(standing);
      if (!next.equals(standing)) {
        standing = next;
        changedAt = Uptime.CLOCK.instant();
        show(standing);
      }
    }
    replaceBar(standing);
    if (standing.state() == RolloutProgress.State.Failed) {
      throw new CommandFailure(
          "the rollout of " + name + " has stopped, with the reason " + standing.reason());
    }
    if (standing.state() != RolloutProgress.State.Complete) {
      throw new CommandFailure("the rollout of " + name + " is not complete");
    }
    if (!json) {
      console.print(
          "The rollout of " + name + " is complete" + (seesConsumers ? "." : " for the copies."));
    }
    if (!seesConsumers && goal == RolloutProgress.Goal.consumers) {
      console.note("Without the field rollout, nothing is known of the Pods that use them.");
    }
    return 0;
  }

  /**
   * Treats a temporary API failure as "under way", because a rollout can take hours and the API
   * server may restart meanwhile.
   */
  private RolloutProgress lookAgain(RolloutProgress last) throws CommandFailure, ApiFailure {
    try {
      return look();
    } catch (ApiFailure e) {
      if (!e.isInconclusive() && e.reason() != ApiFailure.Reason.Throttled) {
        throw e;
      }
      return last.waiting("Unknown", e.getMessage() + "; trying again");
    }
  }

  private RolloutProgress look() throws CommandFailure, ApiFailure {
    JsonNode stored = kubectl.requireClusterSecret(name);
    seesConsumers = goal == RolloutProgress.Goal.consumers && stored.path("rollout").isObject();
    RolloutProgress standing = RolloutProgress.of(stored, sources.of(stored, pending), goal);
    pending = standing.reason().equals(RolloutProgress.PENDING);
    return leader.isKnownAbsent(ClusterSecretStatus.of(stored))
        ? standing.waiting(
            "NoLeader", "waiting for a controller to lead; until then, status may be out of date")
        : standing;
  }

  private void show(RolloutProgress standing) {
    if (!json && standing.advice() != null && console.terminal()) {
      console.redraw("");
      console.print(standing.advice());
    }
    if (json) {
      console.out().println(Json.MAPPER.valueToTree(standing).toString());
    } else if (console.terminal()) {
      int done =
          standing.matched() == 0
              ? 0
              : BAR * Math.min(standing.synced(), standing.matched()) / standing.matched();
      console.redraw("[" + "#".repeat(done) + "-".repeat(BAR - done) + "] " + standing.inWords());
    } else {
      console.print(standing.inWords());
      Optional.ofNullable(standing.advice()).ifPresent(console::print);
    }
  }

  /** On a terminal, replaces the progress bar with the last status line, uncut. */
  private void replaceBar(RolloutProgress standing) {
    if (console.terminal() && !json) {
      console.redraw("");
      if (standing.state() == RolloutProgress.State.Failed) {
        console.printFailure(standing.inWords());
      } else {
        console.print(standing.inWords());
      }
    }
  }
}
