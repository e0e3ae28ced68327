package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.clustersecret.common.computed.KeyUse;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A manifest from a file, parts of which another tool has yet to decrypt, fill in or patch.
 * Admission's rules judge it with a stand-in for each unknown part, and what they say of the
 * stand-ins is dropped.
 */
final class Draft {
  private static final Pattern MAP =
      Pattern.compile("data|stringData|computed|.*\\.(labels|annotations|matchLabels|rename)");
  private static final Pattern INLINE_VALUE = Pattern.compile("(data|stringData)\\[[^]]*]");
  private static final Pattern SHOWN_KEY = Pattern.compile("[-\\w./]{1,120}");

  /** Any text is valid in these, and the rules on templates must see a {@code ${key}}. */
  private static final Pattern FREE_TEXT =
      Pattern.compile("status.*|(metadata|target)\\.annotations\\[.*|computed\\[.*\\..*");

  /** The fields that say which keys there are. */
  private static final Pattern NAMES_KEYS =
      Pattern.compile("data|stringData|sources(\\[\\d+])?|computed.*|.*(keys|Keys|rename)(\\[.*)?");

  private static final Pattern PLACES_COPIES =
      Pattern.compile(
          "(matchNamespace|avoidNamespaces|namespaceSelector|anyOf).*|target(\\.name|\\.kind)?");

  private final JsonNode manifest;
  private final boolean hasVaultPath;
  private final boolean patched;
  private final Map<Placeholder, Set<String>> unknownFields = new EnumMap<>(Placeholder.class);
  private final Set<String> unknownPaths = new HashSet<>();
  private final Set<String> unknownValues = new HashSet<>();
  private final Map<String, String> standIns = new HashMap<>();
  private final JsonNode filled;

  /** {@code patched} says that a kustomize patch may add to it. */
  Draft(JsonNode manifest, boolean patched) {
    ObjectNode own = manifest.deepCopy();
    if (own.path("sops").has("mac")) {
      own.remove("sops");
    }
    this.manifest = own;
    this.patched = patched;
    hasVaultPath = own.at("/metadata/annotations").has("avp.kubernetes.io/path");
    filled = fill(own, "", "", Set.of());
  }

  /** The fields that cannot be checked, for each reason. */
  Map<Placeholder, Set<String>> unknownFields() {
    return unknownFields;
  }

  boolean hasKnownName() {
    return !isUnknown("metadata.name"::equals);
  }

  /** Whether it is known where the copies go. */
  boolean hasKnownPlaces() {
    return hasKnownName() && !patched && !isUnknown(PLACES_COPIES.asMatchPredicate());
  }

  OfflineReview judge(Instant now) {
    OfflineReview first = OfflineReview.of(withUnknownKeys(filled), now);
    Set<String> refused = new HashSet<>();
    first.problems().forEach(problem -> refused.add(Document.pathOf(problem.field())));
    refused.retainAll(unknownPaths);
    if (refused.isEmpty()) {
      return withoutGuesses(first, first);
    }
    // Many rules apply only to a manifest that parses. So judge it again without the stand-ins
    // that do not fit their fields. A problem that both find, such as an unknown field, is real.
    OfflineReview second = OfflineReview.of(withUnknownKeys(fill(manifest, "", "", refused)), now);
    List<Problem> problems = new ArrayList<>(first.problems());
    problems.removeIf(
        problem ->
            refused.contains(Document.pathOf(problem.field()))
                && !second.problems().contains(problem));
    return withoutGuesses(
        problems.isEmpty() && second.valid() != null
            ? second
            : new OfflineReview(problems, List.of(), null),
        second);
  }

  private OfflineReview withoutGuesses(OfflineReview review, OfflineReview parsed) {
    Set<String> guesses = new HashSet<>();
    if (isUnknown("type"::equals)) {
      guesses.add("serviceAccounts");
    }
    if (isUnknown(field -> field.startsWith("target.keys["))) {
      guesses.add("target.keys");
    }
    ClusterSecret valid = parsed.valid();
    Set<String> values = new HashSet<>(unknownValues);
    if (valid != null) {
      valid
          .computed()
          .forEach(
              (key, recipe) -> {
                if (recipe.uses().stream().map(KeyUse::key).anyMatch(unknownValues::contains)) {
                  values.add(key);
                  guesses.add("data[" + key + "]");
                  // A recipe with no template parses its inputs as certificates.
                  if (recipe.templates().isEmpty()) {
                    recipe.uses().forEach(use -> guesses.add(use.field()));
                  }
                }
              });
    }
    if (values.contains("tls.crt") || values.contains("tls.key")) {
      guesses.add("safeguards.validCertificate");
    }
    if (valid == null) {
      // The parser's problems are all about what is written.
      guesses.retainAll(Set.of("target.keys"));
    }
    return new OfflineReview(
        review.problems().stream().filter(each -> !guesses.contains(each.field())).toList(),
        review.warnings().stream()
            .filter(each -> !(each.field().startsWith("computed") && hasUnknownKeys()))
            .toList(),
        review.valid());
  }

  private boolean hasUnknownKeys() {
    return patched || isUnknown(NAMES_KEYS.asMatchPredicate());
  }

  /** If not all keys are known, adds a source. The rules then allow that it may give any key. */
  private JsonNode withUnknownKeys(JsonNode known) {
    if (!hasUnknownKeys()) {
      return known;
    }
    ObjectNode result = known.deepCopy();
    JsonNode sources = result.path("sources");
    if (result.at("/data/valueFrom/secretKeyRef") instanceof ObjectNode reference) {
      reference.remove("keys");
    } else if (sources.isArray() || Json.isAbsent(sources)) {
      result
          .withArrayProperty("sources")
          .addObject()
          .putObject("configMapRef")
          .put("name", "unknown")
          .put("namespace", "unknown");
    }
    return result;
  }

  /** A copy with stand-ins, or with null at the paths in {@code leftOut}. */
  private JsonNode fill(JsonNode node, String field, String key, Set<String> leftOut) {
    if (node.isObject()) {
      ObjectNode object = Json.object();
      node.forEachEntry(
          (written, value) -> {
            String name = written;
            if (MAP.matcher(field).matches() && Placeholder.in(written, hasVaultPath) != null) {
              name = standIn(written);
              note(Placeholder.UNFILLED, field);
            }
            object.set(name, fill(value, child(field, name), name, leftOut));
          });
      return object;
    }
    if (node.isArray()) {
      ArrayNode array = Json.array();
      node.forEach(item -> array.add(fill(item, field + "[" + array.size() + "]", "", leftOut)));
      return array;
    }
    String text = node.asText();
    Placeholder placeholder = Placeholder.in(text, hasVaultPath);
    if (placeholder == null
        || (placeholder == Placeholder.UNFILLED && FREE_TEXT.matcher(field).matches())) {
      return node;
    }
    note(placeholder, field);
    if (INLINE_VALUE.matcher(field).matches()) {
      unknownValues.add(key);
      return inlineStandIn(field, key, text, placeholder);
    }
    unknownPaths.add(Document.pathOf(field));
    return leftOut.contains(Document.pathOf(field))
        ? NullNode.getInstance()
        : TextNode.valueOf(standIn(text));
  }

  /** An empty JSON object suits every type of Secret. */
  private static JsonNode inlineStandIn(
      String field, String key, String text, Placeholder placeholder) {
    boolean encrypted = placeholder == Placeholder.ENCRYPTED;
    if (encrypted && (text.endsWith(",type:int]") || text.endsWith(",type:float]"))) {
      return IntNode.valueOf(0);
    }
    if (encrypted && text.endsWith(",type:bool]")) {
      return BooleanNode.TRUE;
    }
    if (field.startsWith("data")) {
      return TextNode.valueOf("e30=");
    }
    // The text around a variable still counts: it may be too long, or hold a private key.
    return TextNode.valueOf(encrypted || key.startsWith(".docker") ? "{}" : text);
  }

  /** A valid name, key and pattern, which is the same wherever the same text stands. */
  private String standIn(String text) {
    return standIns.computeIfAbsent(text, unused -> "unknown-" + standIns.size());
  }

  private static String child(String field, String key) {
    // A mistyped key can hold a value.
    String shown = SHOWN_KEY.matcher(key).matches() ? key : "...";
    if (MAP.matcher(field).matches() && !key.equals("valueFrom")) {
      return field + "[" + shown + "]";
    }
    return field.isEmpty() ? shown : field + "." + shown;
  }

  private void note(Placeholder placeholder, String field) {
    unknownFields.computeIfAbsent(placeholder, unused -> new LinkedHashSet<>()).add(field);
  }

  private boolean isUnknown(Predicate<String> field) {
    return unknownFields.values().stream().flatMap(Set::stream).anyMatch(field);
  }
}
