package io.clustersecret.common.model;

import io.clustersecret.common.computed.Computed;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A valid ClusterSecret, with its defaults filled in.
 *
 * @param type empty for a ConfigMap
 * @param typeGiven false if the manifest has no type, which leaves it to the sources
 * @param computed the recipes for computed values, sorted by key
 * @param inline {@code data} and {@code stringData} together
 */
public record ClusterSecret(
    String name,
    Selection selection,
    String type,
    boolean typeGiven,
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

  /** The keys that computed values can read, as far as the manifest names them. */
  public Set<String> namedInputs() {
    Set<String> keys = new HashSet<>(inline.keys());
    sources.forEach(source -> keys.addAll(source.givenKeys(source.rename().keySet())));
    return keys;
  }

  /** Whether the manifest names every key that its sources give. */
  public boolean namesAllInputs() {
    return sources.stream().allMatch(source -> source.keys() != null);
  }

  /** Whether the copies take their sources' type, if that is one that Kubernetes acts on. */
  public boolean inheritsType() {
    return !typeGiven
        && target.kind() == Kind.SECRET
        && target.keys() == null
        && !sources.isEmpty()
        && sources.stream().allMatch(source -> source.keys() == null && source.rename().isEmpty());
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
        typeGiven,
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
