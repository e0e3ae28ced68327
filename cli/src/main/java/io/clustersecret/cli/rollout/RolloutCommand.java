package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kubectl clustersecret rollout}. */
@Command(
    name = "rollout",
    description = "Follow, approve or undo a rollout.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret rollout status orders-db --timeout=1h",
      "  kubectl clustersecret rollout approve orders-db --revision=7",
      "  kubectl clustersecret rollout undo orders-db"
    })
public final class RolloutCommand {
  private static final String REVISION = "Do nothing unless this is the current revision.";

  record Steered(String clusterSecret, String annotation, String value) {}

  private final Kubectl kubectl;

  public RolloutCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Command(
      description = {
        "Follow a rollout until it ends, also that of a changed source.",
        "It exits with 1 if the rollout fails, halts or is undone."
      },
      footerHeading = "%nExample:%n",
      footer = "  kubectl clustersecret rollout status orders-db --timeout=1h")
  int status(
      @Parameters(paramLabel = "NAME", description = "The ClusterSecret.") String name,
      @Option(
              names = {"-w", "--watch"},
              defaultValue = "true",
              fallbackValue = "true",
              description = "With =false, show how it stands now and end.")
          boolean watch,
      @Option(
              names = "--timeout",
              paramLabel = "TIME",
              defaultValue = "0",
              description = "Give up after this long, such as 10m. Default: never.")
          Duration timeout)
      throws Refusal, ApiFailure, InterruptedException {
    return new Follower(
            kubectl, Kubectl.clusterSecretName(name), kubectl.format() == Kubectl.Format.json)
        .follow(watch, timeout);
  }

  @Command(
      description = "Pass the stage that is waiting, whatever it waits for.",
      footerHeading = "%nExample:%n",
      footer = "  kubectl clustersecret rollout approve orders-db --revision=7 --stage=staging")
  void approve(
      @Parameters(paramLabel = "NAME", description = "The ClusterSecret.") String argument,
      @Option(names = "--revision", paramLabel = "NUMBER", description = REVISION)
          @Nullable Long revision,
      @Option(
              names = "--stage",
              paramLabel = "STAGE",
              description = "Do nothing unless this is the stage that is waiting.")
          @Nullable String stage,
      @Option(names = "--all", description = "Open every stage.") boolean all)
      throws IOException, Refusal {
    String name = Kubectl.clusterSecretName(argument);
    ClusterSecretStatus.Staged rollout = current(name, revision);
    String subject = "revision " + rollout.revision() + " of " + name;
    if (rollout.stage() == null) {
      throw new Refusal(
          subject
              + (Objects.equals(rollout.undone(), true)
                  ? " was undone; change the data to start a new one"
                  : " has no stage left to pass"));
    }
    if (stage != null && !stage.equals(rollout.stage())) {
      throw new Refusal(
          subject + " is in the stage " + rollout.stage() + ", not " + Text.quote(stage));
    }
    steer(
        new Steered(name, Marks.APPROVE, rollout.revision() + (all ? "" : "/" + rollout.stage())),
        "Approved "
            + subject
            + (all ? " for every stage." : " in the stage " + rollout.stage() + "."));
  }

  @Command(
      description = "Put the older revision back everywhere.",
      footerHeading = "%nExample:%n",
      footer = "  kubectl clustersecret rollout undo orders-db --revision=7")
  void undo(
      @Parameters(paramLabel = "NAME", description = "The ClusterSecret.") String argument,
      @Option(names = "--revision", paramLabel = "NUMBER", description = REVISION)
          @Nullable Long revision)
      throws IOException, Refusal {
    String name = Kubectl.clusterSecretName(argument);
    ClusterSecretStatus.Staged rollout = current(name, revision);
    steer(
        new Steered(name, Marks.UNDO, Long.toString(rollout.revision())),
        "Asked to undo revision "
            + rollout.revision()
            + " of "
            + name
            + ". The copies go back to revision "
            + rollout.previousRevision()
            + ".");
  }

  private ClusterSecretStatus.Staged current(String name, @Nullable Long expected)
      throws Refusal, ApiFailure {
    // This call refuses a wrong -o before anything is written.
    kubectl.format();
    JsonNode stored = kubectl.requireClusterSecret(name);
    ClusterSecretStatus.Staged rollout = ClusterSecretStatus.of(stored).rollout();
    if (rollout == null) {
      throw new Refusal(name + " has no revisions; they need rollout.stages");
    }
    if (expected != null && expected != rollout.revision()) {
      throw new Refusal(
          "the current revision of " + name + " is " + rollout.revision() + ", not " + expected);
    }
    return rollout;
  }

  /** The webhook refuses the annotation if a newer revision has come meanwhile. */
  private void steer(Steered steered, String inWords) throws IOException, Refusal {
    ObjectNode patch = Json.object();
    patch.putObject("metadata").putObject("annotations").put(steered.annotation(), steered.value());
    try {
      kubectl
          .api()
          .send(
              Request.patch(
                      Paths.clusterSecret(steered.clusterSecret()), Request.MERGE_PATCH, patch)
                  .metadataOnly());
    } catch (ApiFailure e) {
      throw e.during("cannot annotate the ClusterSecret " + steered.clusterSecret());
    }
    if (kubectl.format() == Kubectl.Format.json) {
      kubectl.console().printJson(steered);
    } else {
      kubectl.console().print(inWords);
    }
  }
}
