package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The version of each source when it was first read. A command waits for these versions, so that it
 * ends even if a source keeps changing.
 */
final class SourceVersions {
  private final Kubectl kubectl;
  private final Map<Place, ResourceVersion> versions = new HashMap<>();
  private final Set<Place> unread = new HashSet<>();

  SourceVersions(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  /**
   * Reads the sources that are new to it. It reads them all {@code again} while status lags: if one
   * was deleted meanwhile, status would never report the version that we wait for.
   */
  Map<Place, ResourceVersion> of(JsonNode clusterSecret, boolean again)
      throws CommandFailure, ApiFailure {
    Set<Place> named =
        Source.places(
            ClusterSecretParser.parse(clusterSecret, Settings.DEFAULT).partial().sources());
    versions.keySet().retainAll(named);
    for (Place source : named) {
      if (!unread.contains(source) && (again || !versions.containsKey(source))) {
        read(source);
      }
    }
    return versions;
  }

  /** False if a source is in another cluster, or the caller may not read it. */
  boolean areAllKnown() {
    return unread.isEmpty();
  }

  private void read(Place source) throws CommandFailure, ApiFailure {
    if (source.isRemote()) {
      doWithout(source, "this command does not read ");
      return;
    }
    try {
      kubectl
          .find(Request.get(Paths.of(source)).metadataOnly(), source.inWords())
          .ifPresentOrElse(
              object -> versions.putIfAbsent(source, ResourceVersion.of(object)),
              () -> versions.put(source, ResourceVersion.NONE));
    } catch (ApiFailure e) {
      if (!e.isLackOfRights()) {
        throw e;
      }
      doWithout(source, "you may not read ");
    }
  }

  private void doWithout(Place source, String why) {
    unread.add(source);
    kubectl
        .console()
        .note(
            "warning: "
                + why
                + source.inWords()
                + ", so a change of it in the last moments may be missed");
  }
}
