package io.clustersecret.cli.migrate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Translates the {@code match} and {@code exclude} of a rule that namespaces trigger. No I/O. */
final class KyvernoMatch {
  /** Each exclusion by labels multiplies the terms. This is well above what a manifest may have. */
  private static final int MOST_TERMS = 256;

  private KyvernoMatch() {}

  static ReplicatedNamespaces of(JsonNode rule) throws Untranslatable {
    List<SelectionTerm> terms = matched(rule.path("match"));
    List<String> avoided = new ArrayList<>();
    for (SelectionTerm term : excluded(rule.path("exclude"))) {
      if (term.labels().isEmpty() && term.patterns() != null) {
        avoided.addAll(term.patterns());
      } else {
        terms = SelectionTerm.both(terms, term.opposite());
      }
      if (terms.size() > MOST_TERMS) {
        throw new Untranslatable("its exclude has too many selectors for anyOf");
      }
    }
    if (terms.stream().anyMatch(term -> !term.labels().isEmpty())
        && rule.path("match").findValues("operations").stream()
            .anyMatch(each -> !each.isEmpty() && !Json.strings(each).contains("UPDATE"))) {
      throw new Untranslatable(
          "it reads a namespace's labels only on CREATE, and a ClusterSecret would also serve one that is labelled later");
    }
    return new ReplicatedNamespaces(terms, avoided.stream().distinct().toList());
  }

  private static List<SelectionTerm> matched(JsonNode match) throws Untranslatable {
    List<SelectionTerm> terms = new ArrayList<>();
    for (List<JsonNode> filters : alternatives(match, "match")) {
      List<String> kinds = filters.stream().flatMap(filter -> kinds(filter).stream()).toList();
      if (kinds.isEmpty() || !kinds.stream().allMatch("Namespace"::equals)) {
        throw new Untranslatable(
            "it is triggered by "
                + (kinds.isEmpty() ? "any kind" : Text.some(kinds))
                + ", and a ClusterSecret only by namespaces");
      }
      if (filters.stream().anyMatch(KyvernoMatch::isEmpty)) {
        throw new Untranslatable("its match has an empty entry, which matches nothing");
      }
      terms.add(allOf(filters, "match", Set.of("CREATE")));
    }
    // "a or b" by name reads better as one list than as anyOf.
    if (terms.stream().allMatch(term -> term.labels().isEmpty() && term.patterns() != null)) {
      return List.of(
          new SelectionTerm(
              terms.stream()
                  .flatMap(term -> requireNonNull(term.patterns()).stream())
                  .distinct()
                  .toList(),
              List.of()));
    }
    return terms.stream().distinct().toList();
  }

  private static List<SelectionTerm> excluded(JsonNode exclude) throws Untranslatable {
    List<SelectionTerm> terms = new ArrayList<>();
    for (List<JsonNode> filters : alternatives(exclude, "exclude")) {
      boolean applies = true;
      for (JsonNode filter : filters) {
        applies &= !isEmpty(filter) && coversNamespaces(kinds(filter));
      }
      if (applies) {
        terms.add(allOf(filters, "exclude", Set.of("CREATE", "UPDATE")));
      }
    }
    return terms;
  }

  /** Lists of filters. The block applies if every filter of one list does. */
  private static List<List<JsonNode>> alternatives(JsonNode block, String path)
      throws Untranslatable {
    if (PolicyFields.isSet(block.path("any"))) {
      PolicyFields.allowOnly(block, path + ".", "any");
      return block.path("any").valueStream().map(filter -> List.of(filter)).toList();
    }
    if (PolicyFields.isSet(block.path("all"))) {
      PolicyFields.allowOnly(block, path + ".", "all");
      return List.of(block.path("all").valueStream().toList());
    }
    return List.of(List.of(block));
  }

  /** {@code needed} are the operations that a filter must cover, if it lists any. */
  private static SelectionTerm allOf(List<JsonNode> filters, String path, Set<String> needed)
      throws Untranslatable {
    SelectionTerm term = SelectionTerm.ALL;
    for (JsonNode filter : filters) {
      JsonNode resources = filter.path("resources");
      if (resources.hasNonNull("namespaceSelector")) {
        throw new Untranslatable(
            "its "
                + path
                + " has a namespaceSelector, which Kyverno does not apply to a Namespace itself; selector does that");
      }
      PolicyFields.allowOnly(filter, path + ".", "resources");
      PolicyFields.allowOnly(
          resources,
          path + ".resources.",
          "kinds",
          "name",
          "names",
          "namespaces",
          "selector",
          "operations");
      List<String> operations = Json.strings(resources.path("operations"));
      if (!operations.isEmpty() && !operations.containsAll(needed)) {
        throw new Untranslatable("its " + path + " applies only on " + Text.some(operations));
      }
      String name = resources.path("name").asText("");
      term =
          term.and(named(name.isEmpty() ? List.of() : List.of(name)))
              .and(named(Json.strings(resources.path("names"))))
              // For a Namespace, Kyverno compares "namespaces" with its name.
              .and(named(Json.strings(resources.path("namespaces"))))
              .and(
                  new SelectionTerm(
                      null,
                      PolicyFields.selector(
                          resources.path("selector"), path + ".resources.selector")));
    }
    return term;
  }

  private static SelectionTerm named(List<String> globs) throws Untranslatable {
    List<String> patterns = new ArrayList<>();
    for (String glob : globs) {
      patterns.add(PolicyFields.pattern(glob));
    }
    return globs.isEmpty() ? SelectionTerm.ALL : new SelectionTerm(patterns, List.of());
  }

  /** An empty selector is not nothing: it matches every namespace. */
  private static boolean isEmpty(JsonNode filter) {
    JsonNode resources = filter.path("resources");
    return !PolicyFields.isSet(filter)
        && !resources.hasNonNull("selector")
        && !resources.hasNonNull("namespaceSelector");
  }

  private static boolean coversNamespaces(List<String> kinds) throws Untranslatable {
    if (kinds.isEmpty() || kinds.contains("Namespace") || kinds.contains("*")) {
      return true;
    }
    for (String kind : kinds) {
      if (kind.matches(".*(\\W|Namespace).*")) {
        throw new Untranslatable(
            "the kind " + Text.quote(kind) + " in its exclude may or may not cover namespaces");
      }
    }
    return false;
  }

  private static List<String> kinds(JsonNode filter) {
    return Json.strings(filter.at("/resources/kinds")).stream()
        .map(PolicyFields::coreKind)
        .toList();
  }
}
