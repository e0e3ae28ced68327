package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.HashMap;
import java.util.Map;

/** One manifest as kubectl would send it, with the line of each of its fields. */
final class Document {
  /** These follow the webhook's limits. They also stop YAML aliases that expand without end. */
  private static final int MOST_LEVELS = 64;

  static final int MOST_VALUES = 200_000;
  static final String TOO_COMPLEX =
      "is too complex; the limits are %d levels of nesting, %d values and 16 MiB"
          .formatted(MOST_LEVELS, MOST_VALUES);

  private final Map<String, Integer> lines = new HashMap<>();
  private final int firstLine;
  private final JsonNode manifest;
  private int values;

  Document(YamlNode root) {
    firstLine = root.line();
    manifest = convert(root, "", 0);
  }

  /** One spelling for a field, whether it is written {@code data[a]} or {@code data.a}. */
  static String pathOf(String field) {
    return "." + field.replace('[', '.').replace("]", "");
  }

  JsonNode manifest() {
    return manifest;
  }

  /**
   * The line of a field such as {@code sources[0].keys}, or of its nearest parent if the field is
   * missing.
   */
  int lineOf(String field) {
    String path = pathOf(field);
    while (!path.isEmpty() && !lines.containsKey(path)) {
      path = path.substring(0, path.lastIndexOf('.'));
    }
    return lines.getOrDefault(path, firstLine);
  }

  private JsonNode convert(YamlNode node, String path, int level) {
    if (level > MOST_LEVELS || ++values > MOST_VALUES) {
      throw new UnreadableDocument(firstLine, TOO_COMPLEX);
    }
    if (node instanceof YamlNode.Faulty fault) {
      throw new UnreadableDocument(fault.line(), fault.message());
    }
    if (node instanceof YamlNode.Mapping map) {
      ObjectNode object = Json.object();
      map.entries()
          .forEach(
              (name, entry) -> {
                if (map.flow()
                    && path.matches("\\.(data|stringData)")
                    && entry.value() instanceof YamlNode.Scalar scalar
                    && scalar.value().isNull()) {
                  // In {password: a,b}, YAML reads b as a key. It is part of a value, so the
                  // message must not name it.
                  throw new UnreadableDocument(
                      entry.line(),
                      "has a key with no value; between braces, a value with a comma needs quotes");
                }
                String inner = path + "." + Text.brief(name);
                lines.put(inner, entry.line());
                object.set(name, convert(entry.value(), inner, level + 1));
              });
      return object;
    }
    if (node instanceof YamlNode.Sequence list) {
      ArrayNode array = Json.array();
      for (YamlNode item : list.items()) {
        String inner = path + "." + array.size();
        lines.put(inner, item.line());
        array.add(convert(item, inner, level + 1));
      }
      return array;
    }
    return ((YamlNode.Scalar) node).value();
  }
}
