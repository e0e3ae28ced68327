package io.clustersecret.cli.rollout;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kubectl clustersecret rollout}. */
@Command(
    name = "rollout",
    description = "Follow or steer a rollout.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret rollout status orders-db --timeout=1h",
      "  kubectl clustersecret rollout approve orders-db --revision=7",
      "  kubectl clustersecret rollout undo orders-db"
    })
public final class RolloutCommand {
  private static final String NAME = "The ClusterSecret.";
  private static final String REVISION = "Do nothing unless this is the current revision.";
  private static final String FORCE = "Do it even if the revision has halted.";
  private static final String EXAMPLE = "%nExample:%n";

  record History(String clusterSecret, List<ClusterSecretStatus.PastRevision> history) {}

  private final Kubectl kubectl;

  public RolloutCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Command(
      description = {
        "Follow a rollout until it ends, also that of a changed source.",
        "It exits with 0 only if a controller leads, the copies are synced and no consumer is stale."
      },
      footerHeading = EXAMPLE,
      footer = "  kubectl clustersecret rollout status orders-db --timeout=1h")
  int status(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Option(
              names = {"-w", "--watch"},
              defaultValue = "true",
              fallbackValue = "true",
              description = "With =false, show how it stands now and end.")
          boolean watch,
      @Option(
              names = "--for",
              paramLabel = "GOAL",
              defaultValue = "consumers",
              description = "With =copies, do not wait for the consumers.")
          RolloutProgress.Goal goal,
      @Option(
              names = "--timeout",
              paramLabel = "TIME",
              defaultValue = "0",
              description = "Give up after this long, such as 10m. Default: never.")
          Duration timeout)
      throws CommandFailure, ApiFailure, InterruptedException {
    return new Follower(
            kubectl, Kubectl.clusterSecretName(name), goal, kubectl.format() == Kubectl.Format.json)
        .follow(watch, timeout);
  }

  @Command(
      description = "Pass the stage that is waiting, whatever it waits for.",
      footerHeading = EXAMPLE,
      footer = "  kubectl clustersecret rollout approve orders-db --revision=7 --stage=staging")
  void approve(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Option(names = "--revision", paramLabel = "NUMBER", description = REVISION)
          @Nullable Long revision,
      @Option(
              names = "--stage",
              paramLabel = "STAGE",
              description = "Do nothing unless this is the stage that is waiting.")
          @Nullable String stage,
      @Option(names = "--all", description = "Open every stage.") boolean all,
      @Option(names = "--force", description = FORCE) boolean force)
      throws IOException, CommandFailure {
    new Orders(kubectl, name, revision).approve(stage, all, force);
  }

  @Command(
      description = "Put the older revision back everywhere.",
      footerHeading = EXAMPLE,
      footer = "  kubectl clustersecret rollout undo orders-db --revision=7")
  void undo(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Option(names = "--revision", paramLabel = "NUMBER", description = REVISION)
          @Nullable Long revision)
      throws IOException, CommandFailure {
    new Orders(kubectl, name, revision).undo();
  }

  @Command(
      description = "Start the data of an undone or halted revision again.",
      footerHeading = EXAMPLE,
      footer = "  kubectl clustersecret rollout retry orders-db --revision=7")
  void retry(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Option(names = "--revision", paramLabel = "NUMBER", description = REVISION)
          @Nullable Long revision)
      throws IOException, CommandFailure {
    new Orders(kubectl, name, revision).retry();
  }

  @Command(
      description = {
        "After a leak: open every stage, ignore windows, and forget the older revisions.",
        "It first waits until the current revision has the sources' data."
      },
      footerHeading = EXAMPLE,
      footer = "  kubectl clustersecret rollout expedite orders-db")
  void expedite(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Option(names = "--revision", paramLabel = "NUMBER", description = REVISION)
          @Nullable Long revision,
      @Option(names = "--force", description = FORCE) boolean force)
      throws IOException, CommandFailure, InterruptedException {
    new Orders(kubectl, name, revision).expedite(force);
  }

  @Command(
      description = "List the last ten revisions, and who steered each.",
      footerHeading = EXAMPLE,
      footer = "  kubectl clustersecret rollout history orders-db")
  void history(@Parameters(paramLabel = "NAME", description = NAME) String argument)
      throws IOException, CommandFailure {
    Kubectl.Format format = kubectl.format();
    String name = Kubectl.clusterSecretName(argument);
    ClusterSecretStatus.Staged rollout =
        ClusterSecretStatus.of(kubectl.requireClusterSecret(name)).rollout();
    if (rollout == null || rollout.history() == null) {
      throw new CommandFailure(name + " has no history; it needs the field rollout");
    }
    if (format == Kubectl.Format.json) {
      kubectl.console().printJson(new History(name, rollout.history()));
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("REVISION", "STARTED", "ENDED", "RESULT", "ORDERS"));
    rollout.history().forEach(entry -> rows.add(row(entry, rollout)));
    kubectl.console().printTable(rows);
  }

  private static List<String> row(
      ClusterSecretStatus.PastRevision entry, ClusterSecretStatus.Staged rollout) {
    String orders =
        Stream.ofNullable(entry.orders())
            .flatMap(List::stream)
            .map(
                order ->
                    order.inWords()
                        + (order.stage() == null ? "" : " " + order.stage())
                        + " at "
                        + order.time())
            .collect(Collectors.joining("; "));
    return List.of(
        Long.toString(entry.revision()),
        entry.started(),
        Objects.requireNonNullElse(entry.ended(), "<none>"),
        Objects.requireNonNullElse(entry.result(), rollout.isHalted() ? "Halted" : "RollingOut"),
        orders.isEmpty() ? "<none>" : orders);
  }
}
