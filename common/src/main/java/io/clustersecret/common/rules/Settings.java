package io.clustersecret.common.rules;

import io.clustersecret.common.model.Scope;
import java.util.List;

/**
 * The installation's choices that change what a ClusterSecret means.
 *
 * @param blockedLabels prefixes of the labels that are not passed on to copies
 */
public record Settings(
    boolean replaceExisting,
    List<String> blockedLabels,
    boolean pullSecrets,
    boolean configMaps,
    boolean restarts,
    Scope scope) {

  public static final Settings DEFAULT =
      new Settings(false, List.of("app.kubernetes.io"), true, true, true, Scope.CLUSTER);

  public Settings within(Scope other) {
    return new Settings(replaceExisting, blockedLabels, pullSecrets, configMaps, restarts, other);
  }
}
