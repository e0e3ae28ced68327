package io.clustersecret.cli.check;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Finds the ClusterSecrets in a file of YAML or JSON. */
final class Documents {
  static final int MOST_MEBIBYTES = 32;
  private static final int MOST_BYTES = MOST_MEBIBYTES << 20;

  /**
   * The buffer is large because the parser copies all that it has read of a long value at each
   * refill.
   */
  private static final int BUFFER = 64 << 10;

  private static final LoadSettings SETTINGS =
      LoadSettings.builder()
          .setSchema(new CoreSchema())
          .setAllowNonScalarKeys(true)
          .setCodePointLimit(MOST_BYTES)
          .setBufferSize(BUFFER)
          // The class Document limits what the aliases expand to.
          .setMaxAliasesForCollections(Integer.MAX_VALUE)
          .build();

  /**
   * kubectl reads a file as JSON if it starts with a brace. This pattern skips white space and a
   * byte-order mark before the brace.
   */
  private static final Pattern JSON = Pattern.compile("[^!-~]*+\\{");

  private static final Pattern TAB_AFTER_TEXT = Pattern.compile("(?<=\\S)[ \\t]*\\t");

  /**
   * Maps the start of a parser's message to our own message, because the parser's can quote a
   * value.
   */
  private static final Map<String, String> CAUSES =
      Map.of(
          "found character '\\t", "a tab cannot indent; use spaces",
          "found character", "a value cannot start with this character; put it in quotes",
          "found undefined alias", "a value that starts with * names an anchor; put it in quotes",
          "mapping values are not allowed",
              "a colon is out of place; check the indentation, or put the value in quotes",
          "could not find expected ':'", "the line before has no colon after its key",
          "found unexpected end of stream", "a quote is not closed",
          "found unknown escape",
              "a backslash in double quotes starts an escape; use single quotes");

  /** The file cannot be read as manifests. {@code line} is 0 if no single line is at fault. */
  static final class Unreadable extends Exception {
    final int line;

    Unreadable(int line, String message) {
      super(message);
      this.line = line;
    }
  }

  private Documents() {}

  /** Returns whether the file has anything but white space. */
  static boolean read(InputStream file, Consumer<Document> clusterSecrets)
      throws IOException, Unreadable {
    byte[] bytes = file.readNBytes(MOST_BYTES + 1);
    if (bytes.length > MOST_BYTES) {
      throw new Unreadable(
          0, "is larger than " + MOST_MEBIBYTES + " MiB, which is the limit; split it");
    }
    try {
      for (Node root : new Compose(SETTINGS).composeAllFromInputStream(asYaml(bytes))) {
        for (Node object : objectsIn(root)) {
          if (isClusterSecret(object)) {
            clusterSecrets.accept(Document.of(object));
          }
        }
      }
      return !new String(bytes, StandardCharsets.ISO_8859_1).isBlank();
    } catch (MarkedYamlEngineException e) {
      String cause =
          CAUSES.keySet().stream()
              .filter(String.valueOf(e.getProblem())::startsWith)
              .max(Comparator.comparing(String::length))
              .map(CAUSES::get)
              .orElse("check the indentation, the quotes and the brackets here and just above");
      throw new Unreadable(
          e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(0),
          "is not valid YAML or JSON: " + cause);
    } catch (YamlEngineException e) {
      throw new Unreadable(
          0, "is not YAML or JSON text; save it as UTF-8, without control characters");
    } catch (StackOverflowError e) {
      throw new Unreadable(0, "is nested too deeply to read");
    }
  }

  /**
   * Rewrites two things that kubectl accepts and the parser does not: tabs between tokens, and
   * several JSON objects in a row. Line numbers stay the same. A tab inside a value may become a
   * space too, which makes no difference to our rules.
   */
  private static InputStream asYaml(byte[] file) {
    String bytes = new String(file, StandardCharsets.ISO_8859_1);
    String yaml =
        JSON.matcher(bytes).lookingAt()
            ? bytes.replace('\t', ' ').replaceAll("(}\\s*+)(?<=\\n)\\{", "$1--- {")
            : TAB_AFTER_TEXT.matcher(bytes).replaceAll(" ");
    return new ByteArrayInputStream(yaml.getBytes(StandardCharsets.ISO_8859_1));
  }

  /** The items of a {@code List}, or else the object itself. */
  private static List<Node> objectsIn(Node root) throws Unreadable {
    if (!(root instanceof MappingNode) && !root.getTag().equals(Tag.NULL)) {
      throw new Unreadable(
          Document.lineOf(root),
          "is not a Kubernetes object, which is a map with apiVersion and kind");
    }
    return field(root, "items") instanceof SequenceNode items && text(root, "kind").endsWith("List")
        ? items.getValue()
        : List.of(root);
  }

  /**
   * A slightly wrong apiVersion or kind counts too, so that the mistake is reported. Another
   * project's kind of the same name does not count.
   */
  private static boolean isClusterSecret(Node object) {
    String apiVersion = text(object, "apiVersion");
    return apiVersion.matches("clustersecrets?\\.io.*")
        || (text(object, "kind").equalsIgnoreCase("ClusterSecret") && !apiVersion.contains("."));
  }

  private static String text(Node object, String name) {
    return field(object, name) instanceof ScalarNode scalar ? scalar.getValue() : "";
  }

  private static @Nullable Node field(Node object, String name) {
    if (object instanceof MappingNode map) {
      for (NodeTuple entry : map.getValue()) {
        if (entry.getKeyNode() instanceof ScalarNode key && key.getValue().equals(name)) {
          return entry.getValueNode();
        }
      }
    }
    return null;
  }
}
