package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.LabelRequirement;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Patterns and label requirements that a namespace must both meet. A list of terms selects what any
 * of them does.
 *
 * @param patterns in our dialect, each for whole names; null for any name
 */
record SelectionTerm(@Nullable List<String> patterns, List<LabelRequirement> labels) {
  static final SelectionTerm ALL = new SelectionTerm(null, List.of());

  /** The terms that select what both lists do. */
  static List<SelectionTerm> both(List<SelectionTerm> these, List<SelectionTerm> those) {
    return these.equals(those)
        ? these
        : these.stream().flatMap(one -> those.stream().map(one::and)).distinct().toList();
  }

  /** Writes the fields of a manifest that select what the terms do. */
  static void write(List<SelectionTerm> terms, ObjectNode manifest) {
    List<SelectionTerm> useful = terms.stream().filter(term -> !term.isEmpty()).toList();
    if (useful.isEmpty()) {
      manifest.putArray("matchNamespace");
    } else if (useful.size() == 1) {
      useful.get(0).write(manifest);
    } else if (!useful.contains(ALL)) {
      ArrayNode anyOf = manifest.putArray("anyOf");
      useful.forEach(term -> term.write(anyOf.addObject()));
    }
  }

  /** Whether it has a list of patterns with none in it, which selects nothing. */
  boolean isEmpty() {
    return List.of().equals(patterns);
  }

  /** The terms that select what this one does not. */
  List<SelectionTerm> opposite() {
    List<SelectionTerm> terms = new ArrayList<>();
    if (patterns != null) {
      terms.add(
          isEmpty()
              ? ALL
              : new SelectionTerm(List.of("(?!" + String.join("|", patterns) + ").*$"), List.of()));
    }
    for (LabelRequirement label : labels) {
      terms.add(
          new SelectionTerm(
              null, List.of(new LabelRequirement(label.key(), label.values(), !label.negated()))));
    }
    return terms;
  }

  SelectionTerm and(SelectionTerm other) {
    List<LabelRequirement> all =
        Stream.concat(labels.stream(), other.labels.stream()).distinct().toList();
    if (patterns == null || other.patterns == null) {
      return new SelectionTerm(patterns == null ? other.patterns : patterns, all);
    }
    List<String> allowed = patterns;
    return new SelectionTerm(
        allowed.isEmpty()
            ? allowed
            : other.patterns.stream()
                .map(
                    pattern ->
                        allowed.contains(pattern) || allowed.contains(".*$")
                            ? pattern
                            : "(?=" + String.join("|", allowed) + ")" + pattern)
                .toList(),
        all);
  }

  private void write(ObjectNode into) {
    if (patterns != null) {
      patterns.forEach(into.putArray("matchNamespace")::add);
    }
    for (LabelRequirement label : labels) {
      ObjectNode selector = into.withObjectProperty("namespaceSelector");
      if (!label.negated()
          && label.values().size() == 1
          && !selector.path("matchLabels").has(label.key())) {
        selector
            .withObjectProperty("matchLabels")
            .put(label.key(), label.values().iterator().next());
        continue;
      }
      ObjectNode expression =
          selector.withArrayProperty("matchExpressions").addObject().put("key", label.key());
      if (label.values().isEmpty()) {
        expression.put("operator", label.negated() ? "DoesNotExist" : "Exists");
      } else {
        expression.put("operator", label.negated() ? "NotIn" : "In");
        new TreeSet<>(label.values()).forEach(expression.putArray("values")::add);
      }
    }
  }
}
