package io.clustersecret.webhook.review;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;

/** The request in an AdmissionReview. It holds values, so it has no {@code toString}. */
public final class Review {
  private final JsonNode request;

  public Review(JsonNode request) {
    this.request = request;
  }

  public String uid() {
    return request.path("uid").asText();
  }

  public String namespace() {
    return request.path("namespace").asText("");
  }

  public JsonNode object() {
    return request.path("object");
  }

  /** Absent for a create. */
  public JsonNode oldObject() {
    return request.path("oldObject");
  }

  /** The request's DeleteOptions, CreateOptions or UpdateOptions. */
  public JsonNode options() {
    return request.path("options");
  }

  public boolean isUpdate() {
    return oldObject().isObject();
  }

  public boolean isDryRun() {
    return request.path("dryRun").asBoolean();
  }

  /** The author's username, UID, groups and extras. */
  public UserInfo userInfo() {
    return Json.MAPPER.convertValue(request.path("userInfo"), UserInfo.class);
  }

  public String username() {
    return request.path("userInfo").path("username").asText();
  }
}
