package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.time.Uptime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Looks at a ClusterSecret again and again, and shows each change, until its rollout ends. */
final class Follower {
  private static final Duration PAUSE = Duration.ofMillis(500);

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

  /**
   * The version of each source when it was first read. The command waits for these versions, so
   * that it ends even if a source keeps changing.
   */
  private final Map<Place, ResourceVersion> sources = new HashMap<>();

  private final Set<Place> unread = new HashSet<>();

  Follower(Kubectl kubectl, String name, boolean json) {
    this.kubectl = kubectl;
    this.console = kubectl.console();
    this.name = name;
    this.json = json;
  }

  /** Returns the exit code. A {@code timeout} of zero means no timeout. */
  int follow(boolean watch, Duration timeout) throws Refusal, ApiFailure, InterruptedException {
    Instant began = Uptime.CLOCK.instant();
    Instant changedAt = began;
    Standing standing = look();
    show(standing);
    while (watch && standing.state() != Standing.State.Complete) {
      Instant now = Uptime.CLOCK.instant();
      if (standing.state() == Standing.State.Failed
          && now.isAfter(changedAt.plus(FAILURE_STANDS))) {
        break;
      }
      if (!timeout.isZero() && now.isAfter(began.plus(timeout))) {
        replaceBar(standing);
        throw new Refusal("timed out before the rollout of " + name + " ended");
      }
      Thread.sleep(PAUSE.toMillis());
      Standing next = lookAgain(standing);
      if (!next.equals(standing)) {
        standing = next;
        changedAt = Uptime.CLOCK.instant();
        show(standing);
      }
    }
    replaceBar(standing);
    if (standing.state() == Standing.State.Failed) {
      throw new Refusal(
          "the rollout of " + name + " has stopped, with the reason " + standing.reason());
    }
    if (standing.state() == Standing.State.Complete && !json) {
      console.print("The rollout of " + name + " is complete.");
    }
    return 0;
  }

  /**
   * Treats a temporary API failure as "under way", because a rollout can take hours and the API
   * server may restart meanwhile.
   */
  private Standing lookAgain(Standing last) throws Refusal, ApiFailure {
    try {
      return look();
    } catch (ApiFailure e) {
      if (!e.isInconclusive() && e.reason() != ApiFailure.Reason.Throttled) {
        throw e;
      }
      return new Standing(
          Standing.State.UnderWay,
          "Unknown",
          e.getMessage() + "; trying again",
          last.synced(),
          last.matched());
    }
  }

  private Standing look() throws Refusal, ApiFailure {
    JsonNode stored = kubectl.requireClusterSecret(name);
    Set<Place> named = Source.places(ClusterSecretParser.parse(stored, Settings.DEFAULT).sources());
    sources.keySet().retainAll(named);
    for (Place source : named) {
      // While the rollout is Pending, read the source again. If it was deleted meanwhile, status
      // would never report the version that we wait for.
      if (!unread.contains(source)
          && (!sources.containsKey(source)
              || Standing.of(stored, sources).reason().equals("Pending"))) {
        readVersion(source);
      }
    }
    return Standing.of(stored, sources);
  }

  private void readVersion(Place source) throws Refusal, ApiFailure {
    if (source.isRemote()) {
      doWithout(source, "this command does not read ");
      return;
    }
    try {
      kubectl
          .find(Request.get(Paths.of(source)).metadataOnly(), source.inWords())
          .ifPresentOrElse(
              object -> sources.putIfAbsent(source, ResourceVersion.of(object)),
              () -> sources.put(source, ResourceVersion.NONE));
    } catch (ApiFailure e) {
      if (!e.isLackOfRights()) {
        throw e;
      }
      doWithout(source, "you may not read ");
    }
  }

  private void doWithout(Place source, String why) {
    unread.add(source);
    console.note(
        "warning: "
            + why
            + source.inWords()
            + ", so a change of it in the last moments may be missed");
  }

  private void show(Standing standing) {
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
    }
  }

  /** On a terminal, replaces the progress bar with the last status line, uncut. */
  private void replaceBar(Standing standing) {
    if (console.terminal() && !json) {
      console.redraw("");
      if (standing.state() == Standing.State.Failed) {
        console.printFailure(standing.inWords());
      } else {
        console.print(standing.inWords());
      }
    }
  }
}
