package io.clustersecret.webhook.spec;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.pattern.Match;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The live namespaces that a ClusterSecret selects.
 *
 * @param tooCostly those on which a pattern ran out of steps. The search ends at the first, so
 *     {@code selected} is then incomplete
 */
record Reach(SortedSet<String> selected, List<String> tooCostly) {
  static Reach of(ClusterSecret clusterSecret, Collection<NamespaceView> namespaces)
      throws InterruptedException {
    SortedSet<String> selected = new TreeSet<>();
    for (NamespaceView namespace : namespaces) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      Match match = namespace.isTerminating() ? Match.NO : clusterSecret.wantsCopyIn(namespace);
      if (match == Match.TOO_COSTLY) {
        return new Reach(selected, List.of(namespace.name()));
      }
      if (match == Match.YES) {
        selected.add(namespace.name());
      }
    }
    return new Reach(selected, List.of());
  }
}
