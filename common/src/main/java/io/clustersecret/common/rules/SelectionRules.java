package io.clustersecret.common.rules;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.LabelRequirement;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.pattern.InvalidPatternException;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads which namespaces a ClusterSecret selects. */
final class SelectionRules {
  private static final int MAX_ITEMS = 500;
  private static final int MAX_TERMS = 16;
  private static final int MAX_PATTERN_LENGTH = 1000;
  private static final int MAX_LIST_LENGTH = 20_000;
  private static final List<String> OPERATORS = List.of("In", "NotIn", "Exists", "DoesNotExist");

  private SelectionRules() {}

  static Selection read(Field root) {
    Field match = root.get("matchNamespace");
    return new Selection(
        match.isPresent() ? patterns(match) : null,
        patterns(root.get("avoidNamespaces")),
        selector(root.get("namespaceSelector")),
        terms(root.get("anyOf")));
  }

  /** Reads a stage, or a term of {@code anyOf}. */
  static Selection readTerm(Field item) {
    Field match = item.get("matchNamespace");
    return new Selection(
        match.isPresent() ? patterns(match) : null,
        List.of(),
        selector(item.get("namespaceSelector")),
        List.of());
  }

  private static List<Selection> terms(Field list) {
    if (list.isEmptyList()) {
      list.reject(
          "is empty; give a term with matchNamespace or namespaceSelector, or leave it out");
    }
    List<Selection> terms = new ArrayList<>();
    for (Field item : list.items(MAX_TERMS)) {
      if (!item.isAbsentOrObjectOf("matchNamespace", "namespaceSelector")) {
        continue;
      }
      if (item.node().valueStream().allMatch(JsonNode::isNull)) {
        item.reject(
            "is empty, which would select every namespace; give matchNamespace or namespaceSelector");
      }
      terms.add(readTerm(item));
    }
    return List.copyOf(terms);
  }

  private static List<PythonPattern> patterns(Field list) {
    List<Field> items = list.items(MAX_ITEMS);
    long length =
        items.stream()
            .mapToLong(item -> Math.min(item.node().asText().length(), MAX_PATTERN_LENGTH))
            .sum();
    if (length > MAX_LIST_LENGTH) {
      list.reject("has more than " + MAX_LIST_LENGTH + " characters in all; use namespaceSelector");
      return List.of();
    }
    return items.stream()
        .flatMap(
            item ->
                item
                    .requiredText("is empty; give a pattern, or remove the item")
                    .flatMap(text -> pattern(item, text))
                    .stream())
        .toList();
  }

  private static Optional<PythonPattern> pattern(Field item, String text) {
    if (text.length() > MAX_PATTERN_LENGTH) {
      item.reject(
          "has "
              + text.length()
              + " characters, and the limit is "
              + MAX_PATTERN_LENGTH
              + "; split it into several patterns");
      return Optional.empty();
    }
    try {
      return Optional.of(PythonPattern.compile(text));
    } catch (InvalidPatternException e) {
      if (Globs.isGlob(text)) {
        item.reject(
            Text.quote(text)
                + " is a glob, not a regular expression; write "
                + Text.quote(Globs.toRegex(text)));
      } else {
        item.reject(
            Text.quote(text)
                + " cannot be read as a regular expression: "
                + Text.brief(String.valueOf(e.getMessage())));
      }
      return Optional.empty();
    }
  }

  private static List<LabelRequirement> selector(Field selector) {
    if (!selector.isObjectOf("matchLabels", "matchExpressions")) {
      return List.of();
    }
    if (selector.node().valueStream().allMatch(SelectionRules::isEmpty)) {
      selector.reject(
          "is empty, which would select every namespace; give matchLabels or matchExpressions, or"
              + " leave it out");
    }
    List<LabelRequirement> requirements = new ArrayList<>();
    selector
        .get("matchLabels")
        .entries()
        .forEach(
            (key, entry) -> {
              Syntax.METADATA_KEY.checkKey(entry, key);
              Syntax.LABEL_VALUE
                  .read(entry)
                  .ifPresent(
                      value -> requirements.add(new LabelRequirement(key, Set.of(value), false)));
            });
    for (Field item : selector.get("matchExpressions").items(MAX_ITEMS)) {
      expression(item).ifPresent(requirements::add);
    }
    return List.copyOf(requirements);
  }

  private static boolean isEmpty(JsonNode node) {
    return node.isNull() || (node.isContainerNode() && node.isEmpty());
  }

  private static Optional<LabelRequirement> expression(Field item) {
    if (!item.isAbsentOrObjectOf("key", "operator", "values")) {
      return Optional.empty();
    }
    Optional<String> key = Syntax.METADATA_KEY.read(item.get("key"));
    Field list = item.get("values");
    Set<String> values =
        list.items(MAX_ITEMS).stream()
            .flatMap(value -> Syntax.LABEL_VALUE.read(value).stream())
            .collect(Collectors.toUnmodifiableSet());
    String choices = "write In, NotIn, Exists or DoesNotExist";
    Optional<String> written = item.get("operator").requiredText("is missing; " + choices);
    if (written.isEmpty()) {
      return Optional.empty();
    }
    String operator = written.get();
    boolean hasValues = list.isPresent() && !isEmpty(list.node());
    if (!OPERATORS.contains(operator)) {
      item.get("operator").reject(Text.quote(operator) + " is not an operator; " + choices);
    } else if (operator.endsWith("In") != hasValues) {
      list.reject(
          operator + (hasValues ? " takes no values; remove them" : " needs at least one value"));
    }
    return key.map(k -> new LabelRequirement(k, values, operator.contains("Not")));
  }
}
