package io.clustersecret.common.model;

import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which namespaces a ClusterSecret is for.
 *
 * @param match null selects every namespace, and an empty list none
 */
public record Selection(
    @Nullable List<PythonPattern> match, List<PythonPattern> avoid, List<LabelRequirement> labels) {

  /** Why the namespace is not selected; null if it is. */
  public @Nullable Why objection(String clusterSecret, NamespaceView namespace) {
    Why byMetadata = objectionToMetadata(clusterSecret, namespace);
    return byMetadata != null ? byMetadata : objectionToName(namespace.name());
  }

  /** The cheap part of the answer, which can change while the namespace lives. */
  public @Nullable Why objectionToMetadata(String clusterSecret, NamespaceView namespace) {
    if (!admitsLabels(namespace)) {
      return Why.LABELS_DIFFER;
    }
    return namespace.excludes(clusterSecret) ? Why.OPTED_OUT : null;
  }

  public boolean admitsLabels(NamespaceView namespace) {
    for (LabelRequirement requirement : labels) {
      if (!requirement.isMetBy(namespace.labels())) {
        return false;
      }
    }
    return true;
  }

  /** The patterns' part. It is "too costly" only if the answer hangs on a pattern that was. */
  public @Nullable Why objectionToName(String name) {
    Match matched = match == null ? Match.YES : any(match, name);
    if (matched == Match.NO) {
      return Why.NOT_MATCHED;
    }
    Match avoided = any(avoid, name);
    if (avoided == Match.YES) {
      return Why.AVOIDED;
    }
    return matched == Match.YES && avoided == Match.NO ? null : Why.PATTERN_TOO_COSTLY;
  }

  private static Match any(List<PythonPattern> patterns, String name) {
    Match result = Match.NO;
    for (PythonPattern pattern : patterns) {
      Match match = pattern.match(name);
      if (match == Match.YES) {
        return match;
      }
      if (match == Match.TOO_COSTLY) {
        result = match;
      }
    }
    return result;
  }
}
