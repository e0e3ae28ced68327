package io.clustersecret.cli.why;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.model.LabelRequirement;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Names the rule that selects a namespace, or leaves it out. No I/O. */
final class Selections {
  /** Kubernetes sets this label, and nobody can change it. */
  private static final String NAME_LABEL = "kubernetes.io/metadata.name";

  private Selections() {}

  static String whySelected(Case subject) {
    Selection selection = requireNonNull(subject.outline()).selection();
    NamespaceView namespace = subject.namespace();
    List<String> rules = new ArrayList<>();
    if (selection.match() != null) {
      rules.add(matching("matchNamespace", selection.match(), namespace));
    }
    if (!selection.labels().isEmpty()) {
      rules.add("namespaceSelector");
    }
    IntStream.range(0, selection.anyOf().size())
        .filter(
            i ->
                selection.anyOf().get(i).admitsLabels(namespace)
                    && selection.anyOf().get(i).objectionToName(namespace.name()) == null)
        .findFirst()
        .ifPresent(i -> rules.add("anyOf[" + i + "]"));
    return rules.isEmpty()
        ? "the ClusterSecret selects every namespace that is not avoided"
        : "it is selected by " + String.join(" and ", rules);
  }

  static Diagnosis.Ruling whyNot(SkipReason why, Case subject) {
    Selection selection = requireNonNull(subject.outline()).selection();
    NamespaceView namespace = subject.namespace();
    String exactly = Text.quote(namespace.name() + "$");
    // The controller checks labels before patterns, because that is cheaper. Here the name comes
    // first: if a pattern rules it out, advice to change a label would not help.
    SkipReason byName = selection.objectionToName(namespace.name());
    return switch ((byName == SkipReason.NOT_MATCHED || byName == SkipReason.AVOIDED)
        ? byName
        : why) {
      case NOT_MATCHED ->
          new Diagnosis.Ruling(
              "NotMatched", unmatched(selection), "add " + exactly + " to matchNamespace");
      case AVOIDED ->
          new Diagnosis.Ruling(
              "Avoided",
              matching("avoidNamespaces", selection.avoid(), namespace)
                  + " matches the start of its name",
              "remove that pattern, or narrow it");
      case LABELS_DIFFER ->
          new Diagnosis.Ruling(
              "LabelsDiffer", unmet(selection, namespace), relabelling(selection, namespace));
      case NO_TERM_MATCHES ->
          new Diagnosis.Ruling(
              "NoTermMatches",
              "it matches no term of anyOf. " + termByTerm(selection.anyOf(), namespace),
              "make it match one of them, or add the term {matchNamespace: [" + exactly + "]}");
      case OPTED_OUT -> optedOut(subject.name(), namespace);
      default -> throw new IllegalArgumentException(why.name());
    };
  }

  static Diagnosis.Ruling optedOut(String clusterSecret, NamespaceView namespace) {
    String entry = namespace.exclusions().contains("*") ? "\"*\"" : clusterSecret;
    return new Diagnosis.Ruling(
        "OptedOut",
        "it has opted out: its annotation " + Marks.EXCLUDE + " lists " + entry,
        "take " + entry + " out of that annotation");
  }

  private static String termByTerm(List<Selection> terms, NamespaceView namespace) {
    return IntStream.range(0, terms.size())
        .mapToObj(
            i ->
                "In anyOf["
                    + i
                    + "], "
                    + (terms.get(i).admitsLabels(namespace)
                        ? unmatched(terms.get(i))
                        : unmet(terms.get(i), namespace)))
        .collect(Collectors.joining(". "));
  }

  /** The field and text of the first pattern that matches. */
  private static String matching(
      String field, List<PythonPattern> patterns, NamespaceView namespace) {
    int first =
        IntStream.range(0, patterns.size())
            .filter(i -> patterns.get(i).match(namespace.name()) == Match.YES)
            .findFirst()
            .orElseThrow();
    return field + "[" + first + "] (" + Text.quote(patterns.get(first).source()) + ")";
  }

  private static String unmatched(Selection selection) {
    List<String> patterns =
        requireNonNull(selection.match()).stream()
            .map(pattern -> Text.quote(pattern.source()))
            .toList();
    return patterns.isEmpty()
        ? "matchNamespace is an empty list, which selects no namespace"
        : "no pattern of matchNamespace ("
            + Text.some(patterns)
            + ") matches the start of its name";
  }

  private static String unmet(Selection selection, NamespaceView namespace) {
    LabelRequirement first = unmetRequirements(selection, namespace).findFirst().orElseThrow();
    String key = first.key();
    String value = namespace.labels().get(key);
    String wanted =
        first.values().isEmpty()
            ? "the label " + key
            : key + "=" + String.join(" or ", new TreeSet<>(first.values()));
    return "namespaceSelector "
        + (first.negated() ? "rules out " : "needs ")
        + wanted
        + ", and it has "
        + (value == null ? "no such label" : key + "=" + value);
  }

  private static String relabelling(Selection selection, NamespaceView namespace) {
    if (unmetRequirements(selection, namespace).anyMatch(each -> each.key().equals(NAME_LABEL))) {
      return "change namespaceSelector";
    }
    return unmetRequirements(selection, namespace)
        .map(
            each ->
                each.key()
                    + (each.negated()
                        ? "-"
                        : "=" + each.values().stream().sorted().findFirst().orElse("true")))
        .collect(
            Collectors.joining(
                " ",
                "run kubectl label --overwrite namespace " + namespace.name() + " ",
                ", or change namespaceSelector"));
  }

  private static Stream<LabelRequirement> unmetRequirements(
      Selection selection, NamespaceView namespace) {
    return selection.labels().stream().filter(each -> !each.isMetBy(namespace.labels()));
  }
}
