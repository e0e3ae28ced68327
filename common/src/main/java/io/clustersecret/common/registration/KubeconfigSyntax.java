package io.clustersecret.common.registration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.clustersecret.common.text.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Turns a kubeconfig's text into a tree, as kubectl does: JSON, or the first document of YAML 1.1
 * with its aliases and merge keys. Jackson's YAML reader takes an alias for its own name.
 */
final class KubeconfigSyntax {
  private static final int MOST_NODES = 50_000;
  private static final int DEEPEST = 50;
  private static final ObjectMapper JSON =
      new ObjectMapper(Json.forUsersKeys().build())
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  /** The message quotes nothing. */
  static final class Malformed extends Exception {
    private Malformed(String why) {
      super(why, null, false, false);
    }
  }

  private int nodes;

  private KubeconfigSyntax() {}

  static JsonNode read(byte[] text) throws Malformed {
    try {
      // JSON may have tabs and escapes that the YAML reader refuses.
      if (JSON.readTree(text) instanceof ObjectNode object) {
        return object;
      }
    } catch (IOException notJson) {
      // It may be YAML.
    }
    try {
      // Aliases are counted as they are expanded.
      LoaderOptions options = new LoaderOptions();
      options.setMaxAliasesForCollections(MOST_NODES);
      Iterator<Node> documents =
          new Yaml(options)
              .composeAll(new UnicodeReader(new ByteArrayInputStream(text)))
              .iterator();
      return documents.hasNext()
          ? new KubeconfigSyntax().tree(documents.next(), 0)
          : MissingNode.getInstance();
    } catch (RuntimeException quotesTheText) {
      throw invalid();
    }
  }

  private JsonNode tree(Node node, int depth) throws Malformed {
    // A long scalar counts for more, because each use of a binary one is decoded afresh.
    nodes += node instanceof ScalarNode scalar ? 1 + scalar.getValue().length() / 64 : 1;
    if (nodes > MOST_NODES || depth > DEEPEST) {
      throw new Malformed("it has too many values, or its aliases make it too large");
    }
    if (node instanceof MappingNode mapping) {
      return object(mapping, depth + 1);
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = Json.array();
      for (Node item : sequence.getValue()) {
        array.add(tree(item, depth + 1));
      }
      return array;
    }
    return scalar((ScalarNode) node);
  }

  /** As in kubectl, a merge replaces the fields before it, and the first of its mappings wins. */
  private ObjectNode object(MappingNode mapping, int depth) throws Malformed {
    ObjectNode object = Json.object();
    Set<String> names = new HashSet<>();
    for (NodeTuple field : mapping.getValue()) {
      JsonNode value = tree(field.getValueNode(), depth);
      if (field.getKeyNode().getTag().equals(Tag.MERGE)) {
        object.setAll(merged(value));
      } else if (field.getKeyNode() instanceof ScalarNode name && names.add(name.getValue())) {
        object.set(name.getValue(), value);
      } else {
        throw invalid();
      }
    }
    return object;
  }

  private static ObjectNode merged(JsonNode value) throws Malformed {
    ObjectNode merged = Json.object();
    for (JsonNode mapping : value.isArray() ? value : List.of(value)) {
      if (!mapping.isObject()) {
        throw invalid();
      }
      mapping.forEachEntry(merged::putIfAbsent);
    }
    return merged;
  }

  private static JsonNode scalar(ScalarNode scalar) {
    String text = scalar.getValue();
    if (scalar.getTag().equals(Tag.NULL)) {
      return NullNode.getInstance();
    }
    if (scalar.getTag().equals(Tag.BOOL)) {
      return BooleanNode.valueOf(text.matches("(?i)true|yes|on"));
    }
    return TextNode.valueOf(
        scalar.getTag().equals(Tag.BINARY)
            ? new String(Base64.getMimeDecoder().decode(text), UTF_8)
            : text);
  }

  private static Malformed invalid() {
    return new Malformed("it is not valid YAML or JSON in UTF-8, or it repeats a field");
  }
}
