package io.clustersecret.e2e.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Writes the CRD's schema from the JSON Schema. Outside status it keeps only the descriptions, so
 * that every mistake reaches the webhook.
 */
public final class CrdGenerator {
  static final Path CRD = Project.chart().resolve("crds/clustersecrets.yaml");

  private static final String LAST_KEPT_LINE = "        openAPIV3Schema:\n";
  private static final int INDENT = 10;
  private static final String KEEP_UNKNOWN = "x-kubernetes-preserve-unknown-fields";
  private static final YAMLMapper YAML =
      YAMLMapper.builder()
          .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
          .enable(YAMLGenerator.Feature.ALWAYS_QUOTE_NUMBERS_AS_STRINGS)
          .disable(YAMLGenerator.Feature.SPLIT_LINES)
          .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER)
          .build();

  private CrdGenerator() {}

  public static void main(String[] arguments) throws IOException {
    Disk.write(CRD, generate());
  }

  /** The text that the CRD's file should have. */
  static String generate() throws IOException {
    SchemaNode schema = SchemaNode.read();
    ObjectNode root = Json.object().put("type", "object");
    root.setAll(untyped(schema, schema.description()));
    ObjectNode status = schema.json().requiredAt("/properties/status").deepCopy();
    root.withObjectProperty("properties")
        .remove(ClusterSecretParser.ENVELOPE)
        .set("status", status.put(KEEP_UNKNOWN, true));
    String head = Disk.read(CRD).split(LAST_KEPT_LINE, 2)[0];
    return head + LAST_KEPT_LINE + YAML.writeValueAsString(root).indent(INDENT);
  }

  private static ObjectNode untyped(SchemaNode node, String description) {
    ObjectNode result = Json.object().put("description", description).put(KEEP_UNKNOWN, true);
    node.items().ifPresent(items -> result.set("items", untyped(items, items.description())));
    node.values()
        .filter(values -> !values.fields().isEmpty())
        .ifPresent(
            values -> result.set("additionalProperties", untyped(values, values.description())));
    for (Map.Entry<String, SchemaNode> field : node.fields().entrySet()) {
      result
          .withObjectProperty("properties")
          .set(field.getKey(), untyped(field.getValue(), withType(field.getValue())));
    }
    return result;
  }

  /** Such as "List of strings; default: none. …", since kubectl explain can show no type. */
  private static String withType(SchemaNode field) {
    String description = field.description();
    if (description.isEmpty()) {
      throw new IllegalArgumentException("This field needs a description: " + field.json());
    }
    String type = typeInWords(field);
    return Character.toUpperCase(type.charAt(0))
        + type.substring(1)
        + "; "
        + Character.toLowerCase(description.charAt(0))
        + description.substring(1);
  }

  private static String typeInWords(SchemaNode field) {
    return field
        .items()
        .map(items -> "list of " + items.types().get(0) + "s")
        .or(() -> field.values().map(values -> "map of " + values.types().get(0) + "s"))
        .orElseGet(
            () ->
                field.types().contains("object")
                    ? "object"
                    : String.join(
                        " or ",
                        field.types().stream().filter(type -> !type.equals("null")).toList()));
  }
}
