package io.clustersecret.common.rules;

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
    boolean restarts) {

  public static final Settings DEFAULT =
      new Settings(false, List.of("app.kubernetes.io"), true, true, true);
}
