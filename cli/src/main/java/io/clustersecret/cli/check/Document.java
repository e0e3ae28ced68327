package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** One manifest as kubectl would send it, with the line of each of its fields. */
final class Document {
  /** These follow the webhook's limits. They also stop YAML aliases that expand without end. */
  private static final int MOST_LEVELS = 64;

  private static final int MOST_VALUES = 200_000;

  /**
   * kubectl reads YAML 1.1, which has more booleans and numbers than YAML 1.2, such as {@code on}.
   */
  private static final Pattern TRUE = Pattern.compile("[yY]|[yY]es|YES|[tT]rue|TRUE|[oO]n|ON");

  private static final Pattern FALSE = Pattern.compile("[nN]|[nN]o|NO|[fF]alse|FALSE|[oO]ff|OFF");
  private static final Pattern NULL = Pattern.compile("|~|[nN]ull|NULL");
  private static final Pattern INTEGER =
      Pattern.compile("[-+]?(0[xX]\\p{XDigit}{1,15}|0[0-7]{0,20}|[1-9]\\d{0,17})");
  private static final Pattern OTHER_NUMBER =
      Pattern.compile(
          "[-+]?(0[bB][01]+|0[oO][0-7]+|0[xX]\\p{XDigit}{16}|(\\.\\d+|\\d+(\\.\\d*)?)([eE][-+]?\\d{1,2})?)");

  private final Map<String, Integer> lines = new HashMap<>();
  private final int firstLine;
  private final JsonNode manifest;
  private int values;

  private Document(Node root) throws Documents.Unreadable {
    firstLine = lineOf(root);
    manifest = convert(root, "", 0);
  }

  static Document of(Node root) throws Documents.Unreadable {
    return new Document(root);
  }

  static int lineOf(Node node) {
    return node.getStartMark().map(mark -> mark.getLine() + 1).orElse(0);
  }

  JsonNode manifest() {
    return manifest;
  }

  /**
   * The line of a field such as {@code sources[0].keys}, or of its nearest parent if the field is
   * missing.
   */
  int lineOf(String field) {
    String path = "." + field.replace('[', '.').replace("]", "");
    while (!path.isEmpty() && !lines.containsKey(path)) {
      path = path.substring(0, path.lastIndexOf('.'));
    }
    return lines.getOrDefault(path, firstLine);
  }

  private JsonNode convert(Node node, String path, int level) throws Documents.Unreadable {
    if (level > MOST_LEVELS || ++values > MOST_VALUES) {
      throw new Documents.Unreadable(
          firstLine,
          "is too complex; the limits are "
              + MOST_LEVELS
              + " levels of nesting and "
              + MOST_VALUES
              + " values");
    }
    if (node instanceof MappingNode map) {
      ObjectNode object = Json.object();
      for (NodeTuple entry : map.getValue()) {
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
          throw new Documents.Unreadable(
              lineOf(entry.getKeyNode()),
              "has a key that is not text; if this is a template, render it first");
        }
        if (map.getFlowStyle() == FlowStyle.FLOW
            && path.matches("\\.(data|stringData)")
            && entry.getValueNode() instanceof ScalarNode value
            && scalar(value).isNull()) {
          // In {password: a,b}, YAML reads b as a key. It is part of a value, so the message must
          // not name it.
          throw new Documents.Unreadable(
              lineOf(key),
              "has a key with no value; between braces, a value with a comma needs quotes");
        }
        String name = scalar(key).isBoolean() ? scalar(key).asText() : key.getValue();
        String inner = path + "." + Text.brief(name);
        lines.put(inner, lineOf(key));
        object.set(name, convert(entry.getValueNode(), inner, level + 1));
      }
      return object;
    }
    if (node instanceof SequenceNode list) {
      ArrayNode array = Json.array();
      for (Node item : list.getValue()) {
        String inner = path + "." + array.size();
        lines.put(inner, lineOf(item));
        array.add(convert(item, inner, level + 1));
      }
      return array;
    }
    return scalar((ScalarNode) node);
  }

  private static JsonNode scalar(ScalarNode node) {
    JsonNodeFactory json = JsonNodeFactory.instance;
    String text = node.getValue();
    if (!node.isPlain() || hasStringTag(node)) {
      return json.textNode(text);
    }
    if (NULL.matcher(text).matches()) {
      return json.nullNode();
    }
    if (TRUE.matcher(text).matches() || FALSE.matcher(text).matches()) {
      return json.booleanNode(TRUE.matcher(text).matches());
    }
    String digits = text.startsWith("_") ? text : text.replace("_", "");
    if (INTEGER.matcher(digits).matches()) {
      long number = Long.decode(digits);
      return number == (int) number ? json.numberNode((int) number) : json.numberNode(number);
    }
    return OTHER_NUMBER.matcher(digits).matches() ? otherNumber(digits) : json.textNode(text);
  }

  /** kubectl sends a whole number as one, however it is spelt. */
  private static JsonNode otherNumber(String digits) {
    String text = digits.toLowerCase(Locale.ROOT);
    int radix = text.contains("0x") ? 16 : text.contains("0o") ? 8 : text.contains("0b") ? 2 : 10;
    double number =
        radix == 10
            ? Double.parseDouble(text)
            : new BigInteger(text.replaceFirst("0[xob]", ""), radix).doubleValue();
    return number == (int) number
        ? JsonNodeFactory.instance.numberNode((int) number)
        : JsonNodeFactory.instance.numberNode(number);
  }

  /**
   * Whether the scalar has an explicit tag, as in {@code !!str 123}. The parser does not say so,
   * but the tag makes the node wider than its value.
   */
  private static boolean hasStringTag(ScalarNode node) {
    int width =
        node.getEndMark().orElseThrow().getIndex() - node.getStartMark().orElseThrow().getIndex();
    return node.getTag().equals(Tag.STR)
        && node.getAnchor().isEmpty()
        && width > node.getValue().length();
  }
}
