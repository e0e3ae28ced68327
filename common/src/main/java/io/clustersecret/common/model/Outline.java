package io.clustersecret.common.model;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a valid ClusterSecret's copies go, without what they hold. Values and the copies' metadata
 * can be large, so this is all that a process keeps of every ClusterSecret.
 */
public record Outline(
    String name,
    Selection selection,
    ObjectName target,
    Set<Place> sources,
    List<String> serviceAccounts,
    Policies policies,
    @Nullable RolloutPolicy rollout,
    Scope scope) {
  public Outline selecting(Selection other) {
    return new Outline(name, other, target, sources, serviceAccounts, policies, rollout, scope);
  }

  /** The named stages. */
  public List<Stage> stages() {
    return rollout == null ? List.of() : rollout.stages();
  }

  /**
   * Why the namespace is not selected; null if it is. A namespace in which the copy would overwrite
   * one of the sources is never selected.
   */
  public @Nullable SkipReason objection(NamespaceView namespace) {
    if (!scope.contains(namespace.name())) {
      return SkipReason.OUT_OF_SCOPE;
    }
    SkipReason why = selection.objection(name, namespace);
    boolean mayBeSelected = why == null || why == SkipReason.PATTERN_TOO_COSTLY;
    return mayBeSelected && sources.contains(target.in(namespace.name()))
        ? SkipReason.OWN_SOURCE
        : why;
  }
}
