package io.clustersecret.common.rules;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A place in a manifest, read with its type checked. A wrong type is noted as a problem and reads
 * as absent, so that one pass finds every problem. Null is absent too.
 */
final class Field {
  private final String path;
  private final JsonNode node;
  private final List<Problem> problems;

  Field(String path, JsonNode node, List<Problem> problems) {
    this.path = path;
    this.node = node;
    this.problems = problems;
  }

  String path() {
    return path;
  }

  JsonNode node() {
    return node;
  }

  boolean isPresent() {
    return !Json.isAbsent(node);
  }

  boolean isEmptyList() {
    return node.isArray() && node.isEmpty();
  }

  void reject(String message) {
    problems.add(new Problem(path, message));
  }

  Field get(String name) {
    return new Field((path.isEmpty() ? "" : path + ".") + shown(name), node.path(name), problems);
  }

  /** Whether this is an object. Refuses any field of it that is not among the known. */
  boolean isObjectOf(String... known) {
    if (!is(node.isObject(), "a map (" + String.join(", ", known) + ")")) {
      return false;
    }
    List<String> names = List.of(known);
    node.forEachEntry(
        (name, value) -> {
          if (!names.contains(name)) {
            get(name).reject(UnknownFields.explain(path, name, names));
          }
        });
    return true;
  }

  /**
   * As {@link #isObjectOf}, but also true if this is absent, so that the caller goes on to report
   * the fields that it lacks.
   */
  boolean isAbsentOrObjectOf(String... known) {
    return !isPresent() || isObjectOf(known);
  }

  Map<String, Field> entries() {
    Map<String, Field> entries = new TreeMap<>();
    if (is(node.isObject(), "a map of \"key: value\" lines")) {
      node.forEachEntry(
          (key, value) ->
              entries.put(key, new Field(path + "[" + shown(key) + "]", value, problems)));
    }
    return entries;
  }

  /** The items of a list that may hold no more than {@code limit}. */
  List<Field> items(int limit) {
    if (!is(node.isArray(), "a list (start each item with \"- \")")) {
      return List.of();
    }
    if (node.size() > limit) {
      reject("has " + node.size() + " items, and the limit is " + limit);
      return List.of();
    }
    return IntStream.range(0, node.size())
        .mapToObj(i -> new Field(path + "[" + i + "]", node.get(i), problems))
        .toList();
  }

  Optional<String> text() {
    if (node.isNumber() || node.isBoolean()) {
      reject("must be a string, but YAML read it as " + typeInWords() + "; put it in quotes");
      return Optional.empty();
    }
    return is(node.isTextual(), "a string") ? Optional.of(node.asText()) : Optional.empty();
  }

  Optional<String> requiredText(String advice) {
    if (!isPresent()) {
      reject(advice);
    }
    return text();
  }

  /** The value of an entry in a map of strings. It may be empty, but not null. */
  Optional<String> entryValue() {
    return requiredText("has no value; give one, or write \"\" for an empty one");
  }

  boolean flag() {
    return is(node.isBoolean(), "true or false (without quotes)") && node.asBoolean();
  }

  /** One of two words; true for the second. */
  boolean choice(String byDefault, String second) {
    return oneOf(List.of(byDefault, second), byDefault).equals(second);
  }

  /** The name of one of the enum's constants. */
  <E extends Enum<E>> E policy(E byDefault) {
    Class<E> type = byDefault.getDeclaringClass();
    List<String> names = Stream.of(type.getEnumConstants()).map(Enum::name).toList();
    return Enum.valueOf(type, oneOf(names, byDefault.name()));
  }

  private String oneOf(List<String> words, String byDefault) {
    String word = text().orElse(byDefault);
    if (words.contains(word)) {
      return word;
    }
    int last = words.size() - 1;
    reject(
        Text.quote(word)
            + " is not a policy; write "
            + String.join(", ", words.subList(0, last))
            + " or "
            + words.get(last));
    return byDefault;
  }

  private boolean is(boolean right, String expected) {
    if (!right && isPresent()) {
      reject("must be " + expected + ", not " + typeInWords());
    }
    return right;
  }

  String typeInWords() {
    return switch (node.getNodeType()) {
      case ARRAY -> "a list";
      case OBJECT -> "a map";
      case BOOLEAN -> "a boolean";
      case NUMBER -> "a number";
      default -> "a string";
    };
  }

  /**
   * A key as a message may show it. A typo such as {@code pin=1234}, {@code pin:1234} or {@code pin
   * 1234} makes the value part of the key, so whatever follows the separator is hidden.
   */
  private static String shown(String key) {
    return Text.brief(key.replaceFirst("(?sU)([=:\uff1a\\s]).+", "$1..."));
  }
}
