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

  /** Each one hashes keys with a seed of its own. */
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
      throws Refusal, InterruptedException {
    JsonNode root;
    try {
      root = MAPPER.readTree(body.get());
    } catch (StreamConstraintsException e) {
      return pastLimits(body, reviewer);
    } catch (IOException e) {
      throw new Refusal(400, "the request is not valid JSON");
    }
    JsonNode request = root.path("request");
    if (!root.path("apiVersion").asText().equals("admission.k8s.io/v1")
        || !request.path("uid").isTextual()) {
      throw new Refusal(
          400, "the request is not an admission.k8s.io/v1 AdmissionReview with a request.uid");
    }
    Review review = new Review(request);
    // None of our webhooks has anything to say to a deletion.
    return new Exchange(
        review.uid(), review.object().isObject() ? reviewer.review(review) : Verdict.allow());
  }

  /** A verdict reaches the author, where an HTTP error would not. */
  private static Exchange pastLimits(Supplier<InputStream> body, Reviewer reviewer) throws Refusal {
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
    Map<String, String> head = head(body);
    String uid = head.get("uid");
    if (uid == null) {
      throw new Refusal(400, "the request is too complex to read: " + limits);
    }
    return new Exchange(uid, reviewer.tooComplex(head.getOrDefault("name", ""), limits));
  }

  /** The request's own strings, as far as they can be read. They come before its objects. */
  private static Map<String, String> head(Supplier<InputStream> body) {
    Map<String, String> head = new HashMap<>();
    try (JsonParser json = MAPPER.createParser(body.get())) {
      while (json.nextToken() != null) {
        JsonStreamContext at = json.getParsingContext();
        if (json.hasToken(JsonToken.VALUE_STRING)
            && at.getNestingDepth() == 2
            && at.inObject()
            && "request".equals(at.getParent().getCurrentName())) {
          head.put(json.currentName(), json.getText());
        }
      }
      return head;
    } catch (IOException atTheLimit) {
      return head;
    }
  }
}
