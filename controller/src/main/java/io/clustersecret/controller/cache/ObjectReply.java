package io.clustersecret.controller.cache;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Section;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A Secret or a ConfigMap from the API server, without its values.
 *
 * @param content null if the reply held metadata alone
 */
public record ObjectReply(Kind kind, JsonNode metadata, @Nullable Content content) {
  /** Reads a whole object. Its values stream through the digest, so none is kept. */
  public static Api.Reader<ObjectReply> reader(Kind kind) {
    return json -> read(kind, json);
  }

  private static ObjectReply read(Kind kind, JsonParser json) throws IOException {
    JsonNode metadata = MissingNode.getInstance();
    String type = "";
    boolean immutable = false;
    Content.Builder content = new Content.Builder();
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      json.nextToken();
      switch (field) {
        case "metadata" -> metadata = Api.TREE.read(json);
        case "type" -> type = json.getText();
        case "immutable" -> immutable = json.getValueAsBoolean();
        default -> digest(kind.section(field), json, content);
      }
    }
    return new ObjectReply(kind, metadata, content.build(type, immutable));
  }

  private static void digest(@Nullable Section section, JsonParser json, Content.Builder content)
      throws IOException {
    if (section == null || !json.isExpectedStartObjectToken()) {
      json.skipChildren();
      return;
    }
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      json.nextToken();
      try (OutputStream value = content.open(section, key)) {
        section.read(json, value);
      }
    }
  }

  public Place place() {
    return Place.of(kind, metadata);
  }

  public ResourceVersion version() {
    return ResourceVersion.ofMetadata(metadata);
  }
}
