package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.ReadyCondition;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import io.clustersecret.common.time.Uptime;
import io.fabric8.kubernetes.api.model.Condition;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the orders that steer one ClusterSecret's rollout. */
final class Orders {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  record Steered(String clusterSecret, String annotation, String value) {}

  private final Kubectl kubectl;
  private final String name;
  private final @Nullable Long expected;

  /** {@code expected} is the revision that the user means; null for the current one. */
  Orders(Kubectl kubectl, String argument, @Nullable Long expected) throws CommandFailure {
    this.kubectl = kubectl;
    this.name = Kubectl.clusterSecretName(argument);
    this.expected = expected;
    // This call refuses a wrong -o before anything is written.
    kubectl.format();
  }

  void approve(@Nullable String stage, boolean all, boolean force)
      throws IOException, CommandFailure {
    ClusterSecretStatus.Staged rollout = current(kubectl.requireClusterSecret(name));
    refuseIfStopped(rollout, force);
    if (rollout.stage() == null) {
      throw new CommandFailure(subject(rollout) + " has no stage left to pass");
    }
    if (stage != null && !stage.equals(rollout.stage())) {
      throw new CommandFailure(
          subject(rollout) + " is in the stage " + rollout.stage() + ", not " + Text.quote(stage));
    }
    give(
        Steering.Order.Approve,
        rollout.revision() + (all ? "" : "/" + rollout.stage()),
        "Approved "
            + subject(rollout)
            + (all ? " for every stage." : " in the stage " + rollout.stage() + "."));
  }

  void undo() throws IOException, CommandFailure {
    ClusterSecretStatus.Staged rollout = current(kubectl.requireClusterSecret(name));
    give(
        Steering.Order.Undo,
        Long.toString(rollout.revision()),
        "Asked to undo "
            + subject(rollout)
            + ". The copies go back to revision "
            + rollout.previousRevision()
            + ".");
  }

  void retry() throws IOException, CommandFailure {
    ClusterSecretStatus.Staged rollout = current(kubectl.requireClusterSecret(name));
    give(
        Steering.Order.Retry,
        Long.toString(rollout.revision()),
        "Asked to start the data of " + subject(rollout) + " again, as a new revision.");
  }

  void expedite(boolean force) throws IOException, CommandFailure, InterruptedException {
    JsonNode stored = awaitRevisionOfSources();
    ClusterSecretStatus.Staged rollout = current(stored);
    refuseIfStopped(rollout, force);
    if (Steering.of(stored).revision(Steering.Order.Expedite) == rollout.revision()) {
      // The same value would be no new order, and a certificate may have come to wait or to be
      // retained since.
      annotate(Steering.Order.Expedite, null);
    }
    give(
        Steering.Order.Expedite,
        Long.toString(rollout.revision()),
        "Expedited "
            + subject(rollout)
            + ". It goes to every namespace now, and cannot be undone.");
  }

  /** Just after a source was mended, the current revision still has the leaked value. */
  private JsonNode awaitRevisionOfSources()
      throws CommandFailure, ApiFailure, InterruptedException {
    SourceVersions sources = new SourceVersions(kubectl);
    Instant deadline = Uptime.CLOCK.instant().plus(LONGEST_WAIT);
    while (true) {
      JsonNode stored = kubectl.requireClusterSecret(name);
      if (!stored.path("rollout").isObject()) {
        throw noRevisions();
      }
      Map<Place, ResourceVersion> versions = sources.of(stored, true);
      if (!sources.areAllKnown() && expected == null) {
        throw new CommandFailure(
            "cannot tell whether the current revision has the new value; check that, and name it with --revision");
      }
      Condition ready = ReadyCondition.current(stored).orElse(null);
      ClusterSecretStatus.Staged rollout = ClusterSecretStatus.of(stored).rollout();
      // Status has these versions only while its revision is that of the present manifest and
      // sources.
      if (ready != null
          && rollout != null
          && (ReadyReason.WaitingForTrust.name().equals(ready.getReason())
              || (rollout.sourceVersions() != null
                  && RolloutProgress.behind(rollout.sourceVersions(), versions) == null))) {
        return stored;
      }
      if (Uptime.CLOCK.instant().isAfter(deadline)) {
        throw new CommandFailure(
            "the data of "
                + name
                + " has no revision yet, so nothing was expedited"
                + (ready == null
                    ? ""
                    : "; Ready says " + ready.getReason() + ": " + ready.getMessage()));
      }
      Thread.sleep(Follower.PAUSE.toMillis());
    }
  }

  private void refuseIfStopped(ClusterSecretStatus.Staged rollout, boolean force)
      throws CommandFailure {
    if (rollout.wasUndone()) {
      throw new CommandFailure(
          subject(rollout)
              + " was undone; change the data to start a new one, or use rollout retry");
    }
    if (rollout.isHalted() && !force) {
      throw new CommandFailure(
          subject(rollout)
              + " has failed in the stage "
              + rollout.stage()
              + "; see rollout status, and to send it on all the same, add --force");
    }
  }

  private ClusterSecretStatus.Staged current(JsonNode stored) throws CommandFailure {
    ClusterSecretStatus.Staged rollout = ClusterSecretStatus.of(stored).rollout();
    if (rollout == null) {
      throw noRevisions();
    }
    if (expected != null && expected != rollout.revision()) {
      throw new CommandFailure(
          "the current revision of " + name + " is " + rollout.revision() + ", not " + expected);
    }
    return rollout;
  }

  private CommandFailure noRevisions() {
    return new CommandFailure(name + " has no revisions; they need the field rollout");
  }

  private String subject(ClusterSecretStatus.Staged rollout) {
    return "revision " + rollout.revision() + " of " + name;
  }

  /** {@code value} is null to remove the annotation. */
  private void annotate(Steering.Order order, @Nullable String value)
      throws ApiFailure, CommandFailure {
    ObjectNode patch = Json.object();
    patch.putObject("metadata").putObject("annotations").put(order.annotation(), value);
    try {
      kubectl
          .api()
          .send(
              Request.patch(Paths.clusterSecret(name), Request.MERGE_PATCH, patch).metadataOnly());
    } catch (ApiFailure e) {
      throw e.during("cannot annotate the ClusterSecret " + name);
    }
  }

  /** The webhook refuses the annotation if a newer revision has come meanwhile. */
  private void give(Steering.Order order, String value, String inWords)
      throws IOException, CommandFailure {
    annotate(order, value);
    if (kubectl.format() == Kubectl.Format.json) {
      kubectl.console().printJson(new Steered(name, order.annotation(), value));
    } else {
      kubectl.console().print(inWords);
    }
  }
}
