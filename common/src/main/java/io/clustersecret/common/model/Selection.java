package io.clustersecret.common.model;

import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which namespaces a ClusterSecret is for.
 *
 * @param match null selects every namespace, and an empty list none
 * @param anyOf terms of which one must match too; empty if the manifest has none
 */
public record Selection(
    @Nullable List<PythonPattern> match,
    List<PythonPattern> avoid,
    List<LabelRequirement> labels,
    List<Selection> anyOf) {

  /** Why the namespace is not selected; null if it is. */
  public @Nullable SkipReason objection(String clusterSecret, NamespaceView namespace) {
    SkipReason byMetadata = objectionToMetadata(clusterSecret, namespace);
    return byMetadata != null
        ? byMetadata
        : objectionToName(namespace.name(), term -> term.admitsLabels(namespace));
  }

  /**
   * Checks only the namespace's labels and its opt-out annotation. Unlike the patterns, these are
   * cheap to check, and can change while the namespace exists.
   */
  public @Nullable SkipReason objectionToMetadata(String clusterSecret, NamespaceView namespace) {
    if (!admitsLabels(namespace)) {
      return SkipReason.LABELS_DIFFER;
    }
    if (!anyOf.isEmpty() && anyOf.stream().noneMatch(term -> term.admitsLabels(namespace))) {
      return SkipReason.NO_TERM_MATCHES;
    }
    return namespace.excludes(clusterSecret) ? SkipReason.OPTED_OUT : null;
  }

  /** Whether each term of {@code anyOf} gives the same answer for both namespaces' labels. */
  public boolean termsTreatAlike(NamespaceView one, NamespaceView other) {
    return anyOf.stream().allMatch(term -> term.admitsLabels(one) == term.admitsLabels(other));
  }

  /** Each {@code matchNamespace} that the manifest has, by its field's path. */
  public Map<String, List<PythonPattern>> matchLists() {
    Map<String, List<PythonPattern>> lists = new LinkedHashMap<>();
    if (match != null) {
      lists.put("matchNamespace", match);
    }
    for (int i = 0; i < anyOf.size(); i++) {
      List<PythonPattern> patterns = anyOf.get(i).match();
      if (patterns != null) {
        lists.put("anyOf[" + i + "].matchNamespace", patterns);
      }
    }
    return lists;
  }

  /** Whether the namespace's labels meet {@code namespaceSelector}. */
  public boolean admitsLabels(NamespaceView namespace) {
    for (LabelRequirement requirement : labels) {
      if (!requirement.isMetBy(namespace.labels())) {
        return false;
      }
    }
    return true;
  }

  /**
   * Checks only the name, against the patterns. The answer is {@link SkipReason#PATTERN_TOO_COSTLY}
   * only if a pattern ran out of steps and the others do not settle the question.
   */
  public @Nullable SkipReason objectionToName(String name) {
    return objectionToName(name, term -> true);
  }

  private @Nullable SkipReason objectionToName(String name, Predicate<Selection> eligible) {
    Match matched = matches(name);
    if (matched == Match.NO) {
      return SkipReason.NOT_MATCHED;
    }
    Match avoided = any(avoid, pattern -> pattern.match(name));
    if (avoided == Match.YES) {
      return SkipReason.AVOIDED;
    }
    Match byTerms =
        anyOf.isEmpty()
            ? Match.YES
            : any(anyOf, term -> eligible.test(term) ? term.matches(name) : Match.NO);
    if (byTerms == Match.NO) {
      return SkipReason.NO_TERM_MATCHES;
    }
    return matched == Match.YES && avoided == Match.NO && byTerms == Match.YES
        ? null
        : SkipReason.PATTERN_TOO_COSTLY;
  }

  private Match matches(String name) {
    return match == null ? Match.YES : any(match, pattern -> pattern.match(name));
  }

  private static <T> Match any(List<T> items, Function<T, Match> test) {
    Match result = Match.NO;
    for (T item : items) {
      Match match = test.apply(item);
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
