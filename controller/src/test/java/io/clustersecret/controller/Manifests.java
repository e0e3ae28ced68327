package io.clustersecret.controller;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Objects in JSON without most of its quotes. */
public final class Manifests {
  private Manifests() {}

  public static ObjectNode json(String fields) {
    try {
      return (ObjectNode)
          Json.MAPPER
              .reader()
              .withFeatures(
                  JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
              .readTree("{" + fields + "}");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ObjectNode clusterSecret(String name, String fields) {
    return json(
        "metadata: {name: '%s', uid: 'uid-%s', generation: 1}, %s".formatted(name, name, fields));
  }

  public static String source(String namespace, String name) {
    return "sources: [{secretRef: {namespace: '%s', name: '%s'}}]".formatted(namespace, name);
  }
}
