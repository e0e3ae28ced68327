package io.clustersecret.controller.cache;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.Digest;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A Secret from the API server, without its values.
 *
 * @param content null if the reply held metadata alone
 */
public record SecretReply(JsonNode metadata, @Nullable Content content) {

  /** Reads a whole Secret. Its values stream through the digest, so none is ever held. */
  public static SecretReply read(JsonParser json) throws IOException {
    JsonNode metadata = MissingNode.getInstance();
    String type = "";
    boolean immutable = false;
    Digest data = new Digest();
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      json.nextToken();
      switch (field) {
        case "metadata" -> metadata = Api.TREE.read(json);
        case "type" -> type = json.getText();
        case "immutable" -> immutable = json.getValueAsBoolean();
        case "data" -> digest(json, data);
        default -> json.skipChildren();
      }
    }
    return new SecretReply(metadata, Content.of(type, immutable, data));
  }

  private static void digest(JsonParser json, Digest data) throws IOException {
    if (!json.isExpectedStartObjectToken()) {
      return;
    }
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      try (OutputStream value = data.open(key)) {
        if (json.nextToken() == JsonToken.VALUE_STRING) {
          json.readBinaryValue(value);
        }
      }
    }
  }

  public Place place() {
    return new Place(metadata.path("namespace").asText(), metadata.path("name").asText());
  }

  public ResourceVersion version() {
    return ResourceVersion.ofMetadata(metadata);
  }
}
