package io.clustersecret.e2e.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the JSON Schema says of one place in a manifest, with its shared definitions filled in. */
record SchemaNode(JsonNode json, JsonNode root) {
  static final Path FILE = Project.root().resolve("schemas/clustersecret.io/clustersecret_v1.json");

  static SchemaNode read() throws IOException {
    JsonNode root = Json.MAPPER.readTree(FILE.toFile());
    return new SchemaNode(root, root);
  }

  String description() {
    return json.path("description").asText();
  }

  List<String> types() {
    JsonNode type = json.path("type");
    return type.isArray() ? Json.strings(type) : List.of(type.asText());
  }

  Map<String, SchemaNode> fields() {
    Map<String, SchemaNode> fields = new LinkedHashMap<>();
    json.path("properties").forEachEntry((name, field) -> fields.put(name, resolve(field)));
    return fields;
  }

  /** Empty unless this is a list. */
  Optional<SchemaNode> items() {
    return child("items");
  }

  /** Empty unless this is a map, whose keys the user chooses. */
  Optional<SchemaNode> values() {
    return child("additionalProperties");
  }

  private Optional<SchemaNode> child(String keyword) {
    return Optional.of(json.path(keyword)).filter(JsonNode::isObject).map(this::resolve);
  }

  /** A reference stands in an {@code allOf}, because draft 7 ignores a description beside one. */
  private SchemaNode resolve(JsonNode node) {
    ObjectNode merged = node.deepCopy();
    for (JsonNode reference : node.path("allOf")) {
      merged.setAll((ObjectNode) root.requiredAt(reference.required("$ref").asText().substring(1)));
    }
    return new SchemaNode(merged, root);
  }
}
