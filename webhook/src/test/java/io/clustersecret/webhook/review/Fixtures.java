package io.clustersecret.webhook.review;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Objects in JSON without most of its quotes. */
public final class Fixtures {
  private Fixtures() {}

  /** The response as the API server gets it, for the request "7". */
  public static JsonNode response(Verdict verdict) {
    return Json.MAPPER.valueToTree(verdict.answering("7")).get("response");
  }

  /** The JSON patch of a verdict that has one. */
  public static JsonNode patch(Verdict verdict) throws IOException {
    return Json.MAPPER.readTree(response(verdict).path("patch").binaryValue());
  }

  public static JsonNode json(String fields) {
    try {
      return Json.MAPPER
          .reader()
          .withFeatures(
              JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .readTree("{" + fields + "}");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
