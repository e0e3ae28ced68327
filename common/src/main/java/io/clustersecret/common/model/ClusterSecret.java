package io.clustersecret.common.model;

import java.util.List;

/**
 * A valid ClusterSecret, with its defaults filled in.
 *
 * @param inline {@code data} and {@code stringData} together
 */
public record ClusterSecret(
    String name,
    Selection selection,
    String type,
    SecretData inline,
    List<Source> sources,
    Target target,
    List<String> serviceAccounts,
    Policies policies) {

  public Outline outline() {
    return new Outline(
        name, selection, target.name(), Source.places(sources), serviceAccounts, policies);
  }

  /** For telling an edit of the values from any other. */
  public ClusterSecret withoutData() {
    return new ClusterSecret(
        name, selection, type, SecretData.EMPTY, sources, target, serviceAccounts, policies);
  }
}
