package io.clustersecret.webhook.spec;

import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.SkipReason;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The live namespaces that a ClusterSecret selects.
 *
 * @param tooCostly the namespace, if any, on which a pattern ran out of steps. The search ends
 *     there, so {@code selected} is then incomplete
 */
record SelectedNamespaces(SortedSet<String> selected, List<String> tooCostly) {
  static SelectedNamespaces of(Outline outline, Collection<NamespaceView> namespaces)
      throws InterruptedException {
    Plan plan = Plan.withoutData(outline);
    SortedSet<String> selected = new TreeSet<>();
    for (NamespaceView namespace : namespaces) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      DesiredState desire = plan.desireIn(namespace);
      if (desire.isBecause(SkipReason.PATTERN_TOO_COSTLY)) {
        return new SelectedNamespaces(selected, List.of(namespace.name()));
      }
      if (desire.selected()) {
        selected.add(namespace.name());
      }
    }
    return new SelectedNamespaces(selected, List.of());
  }
}
