package io.clustersecret.webhook.server;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.clustersecret.common.text.Json;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** One AdmissionReview: its UID, and the verdict on it. */
record Exchange(String uid, Verdict verdict) {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_TOKENS = 200_000;
  private static final int MAX_STRING = 3 << 20;
  private static final int MAX_NAME = 50_000;

  private static final ObjectMapper MAPPER = newMapper();

  /** Each mapper hashes keys with its own seed, so a test makes several to try different seeds. */
  static ObjectMapper newMapper() {
    return new ObjectMapper(
            Json.forUsersKeys()
                .streamReadConstraints(
                    StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .maxTokenCount(MAX_TOKENS)
                        .maxStringLength(MAX_STRING)
                        .maxNameLength(MAX_NAME)
                        .build())
                .build())
        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  }

  /** Reads the review, and has it judged. */
  static Exchange of(Supplier<InputStream> body, Reviewer reviewer)
      throws HttpError, InterruptedException {
    JsonNode root;
    try {
      root = MAPPER.readTree(body.get());
    } catch (StreamConstraintsException e) {
      return pastLimits(body, reviewer);
    } catch (IOException e) {
      throw new HttpError(400, "the request is not valid JSON");
    }
    JsonNode request = root.path("request");
    if (!root.path("apiVersion").asText().equals("admission.k8s.io/v1")
        || !request.path("uid").isTextual()) {
      throw new HttpError(
          400, "the request is not an admission.k8s.io/v1 AdmissionReview with a request.uid");
    }
    Review review = new Review(request);
    // A review without an object is a deletion.
    return new Exchange(
        review.uid(),
        review.object().isObject() ? reviewer.review(review) : reviewer.reviewDeletion(review));
  }

  /**
   * Answers a request that exceeds the parser's limits. It gives a verdict if it can find the UID,
   * because the author sees a verdict's message but not an HTTP error's.
   */
  private static Exchange pastLimits(Supplier<InputStream> body, Reviewer reviewer)
      throws HttpError {
    String limits =
        "the limits are "
            + MAX_DEPTH
            + " levels of nesting, "
            + MAX_TOKENS
            + " JSON tokens, "
            + MAX_NAME
            + " characters for a key and "
            + MAX_STRING
            + " for a string";
    Map<String, String> strings = requestStrings(body);
    String uid = strings.get("uid");
    if (uid == null) {
      throw new HttpError(400, "the request is too complex to read: " + limits);
    }
    return new Exchange(uid, reviewer.tooComplex(strings.getOrDefault("name", ""), limits));
  }

  /**
   * The string fields directly under {@code request}, up to where the parser gives up. The API
   * server sends {@code uid} and {@code name} before the objects.
   */
  private static Map<String, String> requestStrings(Supplier<InputStream> body) {
    Map<String, String> strings = new HashMap<>();
    try (JsonParser json = MAPPER.createParser(body.get())) {
      while (json.nextToken() != null) {
        JsonStreamContext at = json.getParsingContext();
        if (json.hasToken(JsonToken.VALUE_STRING)
            && at.getNestingDepth() == 2
            && at.inObject()
            && "request".equals(at.getParent().getCurrentName())) {
          strings.put(json.currentName(), json.getText());
        }
      }
      return strings;
    } catch (IOException atTheLimit) {
      return strings;
    }
  }
}
