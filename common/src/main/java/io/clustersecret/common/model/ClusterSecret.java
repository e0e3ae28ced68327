package io.clustersecret.common.model;

import io.clustersecret.common.computed.Computed;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A valid ClusterSecret, with its defaults filled in.
 *
 * @param type empty for a ConfigMap
 * @param computed the recipes for computed values, sorted by key
 * @param inline {@code data} and {@code stringData} together
 */
public record ClusterSecret(
    String name,
    Selection selection,
    String type,
    SecretData inline,
    List<Source> sources,
    Map<String, Computed> computed,
    Target target,
    List<String> serviceAccounts,
    Policies policies,
    Safeguards safeguards,
    @Nullable RolloutPolicy rollout,
    Scope scope) {

  public Outline outline() {
    return new Outline(
        name,
        selection,
        target.objectName(),
        Source.places(sources),
        serviceAccounts,
        policies,
        rollout,
        scope);
  }

  /**
   * This without its inline values, so that a caller can tell whether an edit changed anything
   * else.
   */
  public ClusterSecret withoutData() {
    return new ClusterSecret(
        name,
        selection,
        type,
        SecretData.EMPTY,
        sources,
        computed,
        target,
        serviceAccounts,
        policies,
        safeguards,
        rollout,
        scope);
  }
}
