package io.clustersecret.common.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reading and building JSON trees. */
public final class Json {
  /**
   * Its limits admit whatever the API server can store. Otherwise one unusual object would fail a
   * whole list. It ignores unknown fields, since a later release may have stored what it reads.
   */
  public static final ObjectMapper MAPPER =
      new ObjectMapper(
              forUsersKeys()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(20_000)
                          .maxNameLength(4 << 20)
                          .build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private Json() {}

  /**
   * For parsers of objects whose keys come from users. Those are not interned, and it is no error
   * that thousands of similar ones collide in the parser's table of names.
   */
  public static JsonFactoryBuilder forUsersKeys() {
    return new JsonFactoryBuilder()
        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
        .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW);
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  /** One operation of a JSON patch. The value is a tree, a string or a record. */
  public static ObjectNode patchOperation(String operation, String path, Object value) {
    return object().put("op", operation).put("path", path).putPOJO("value", value);
  }

  public static byte[] bytes(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static boolean isAbsent(JsonNode node) {
    return node.isMissingNode() || node.isNull();
  }

  public static List<String> strings(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  public static Map<String, String> stringMap(JsonNode object) {
    Map<String, String> map = new HashMap<>();
    object.forEachEntry((key, value) -> map.put(key, value.asText("")));
    return Map.copyOf(map);
  }
}
