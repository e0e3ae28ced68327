package io.clustersecret.common.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/** Manifests in JSON without most of its quotes. */
public final class Fixtures {
  private Fixtures() {}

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

  public static ParseResult parse(String fields) {
    return ClusterSecretParser.parse(json("metadata: {name: 'db'}, " + fields), Settings.DEFAULT);
  }

  public static ClusterSecret valid(String fields) {
    ParseResult parsed = parse(fields);
    assertThat(parsed.problems()).isEmpty();
    return parsed.valid();
  }

  /** From key, value, key, value. */
  public static SecretData data(String... entries) {
    Map<String, byte[]> values = new HashMap<>();
    for (int i = 0; i < entries.length; i += 2) {
      values.put(entries[i], entries[i + 1].getBytes(UTF_8));
    }
    return new SecretData(values);
  }
}
