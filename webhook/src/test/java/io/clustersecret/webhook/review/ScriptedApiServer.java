package io.clustersecret.webhook.review;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.kube.Transport;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Answers a reviewer's requests from objects and permissions that the test gives. */
public final class ScriptedApiServer implements Transport {
  public final Map<String, JsonNode> objects = new ConcurrentHashMap<>();

  /** Such as "get secrets". The author may do all else. */
  public final Set<String> forbidden = ConcurrentHashMap.newKeySet();

  public final List<String> requests = new CopyOnWriteArrayList<>();
  public volatile Predicate<Request> failing = request -> false;

  public Api api() {
    return Api.over(this, Duration.ofMinutes(1));
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    requests.add(request.toString());
    if (failing.test(request)) {
      throw new ApiFailure(ApiFailure.Reason.ServerError, "down");
    }
    return new ByteArrayInputStream(Json.bytes(answer(request)));
  }

  private JsonNode answer(Request request) throws IOException {
    if (request.path().endsWith("/subjectaccessreviews")) {
      JsonNode asked = Json.MAPPER.readTree(request.body().get(0)).at("/spec/resourceAttributes");
      boolean allowed =
          !forbidden.contains(asked.path("verb").asText() + " " + asked.path("resource").asText());
      return Fixtures.json("status: {allowed: " + allowed + "}");
    }
    if (request.path().contains("limit=")) {
      return Fixtures.json("metadata: {resourceVersion: '1'}, items: []");
    }
    JsonNode object = objects.get(request.path());
    if (object == null) {
      throw new ApiFailure(ApiFailure.Reason.NotFound, "not found");
    }
    return object;
  }

  @Override
  public InstantSource serverClock() {
    return InstantSource.fixed(Instant.EPOCH);
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    throw new UnsupportedOperationException();
  }
}
