package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A YAML value, with its tags, aliases and merges resolved. An alias shares its anchor's node. */
sealed interface YamlNode {
  int line();

  record Scalar(int line, JsonNode value) implements YamlNode {}

  record Sequence(int line, List<YamlNode> items) implements YamlNode {}

  /** {@code flow} says that it is written between braces. */
  record Mapping(int line, boolean flow, Map<String, Entry> entries) implements YamlNode {}

  /** {@code line} is that of the key. */
  record Entry(int line, YamlNode value) {}

  /** A value that has no JSON form. It matters only in a ClusterSecret. */
  record Faulty(int line, String message) implements YamlNode {}

  default @Nullable YamlNode field(String name) {
    Entry entry = this instanceof Mapping map ? map.entries().get(name) : null;
    return entry == null ? null : entry.value();
  }

  /** Empty unless the field is a scalar. */
  default String text(String name) {
    return field(name) instanceof Scalar scalar ? scalar.value().asText("") : "";
  }

  /** Empty unless the field is a list. */
  default List<YamlNode> list(String name) {
    return field(name) instanceof Sequence list ? list.items() : List.of();
  }

  /**
   * A slightly wrong apiVersion or kind counts too, so that the mistake is reported. Another
   * project's kind of the same name does not count.
   */
  default boolean isClusterSecret() {
    String apiVersion = text("apiVersion");
    return apiVersion.matches("clustersecrets?\\.io.*")
        || (text("kind").equalsIgnoreCase("ClusterSecret") && !apiVersion.contains("."));
  }
}
