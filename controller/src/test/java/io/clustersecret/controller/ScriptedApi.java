package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.kube.Transport;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Answers the controller's requests from a map, for tests of its logic. It checks little that an
 * API server would: what we assume of Kubernetes is tested in the module e2e.
 */
final class ScriptedApi implements Transport {
  /** Runs while a request is under way, and may fail it. */
  interface Interference {
    void run() throws ApiFailure;
  }

  private record Rule(String start, Interference interference, boolean once) {}

  /** By path. */
  final Map<String, ObjectNode> objects = new HashMap<>();

  final List<Request> requests = new ArrayList<>();
  private final List<Rule> rules = new ArrayList<>();

  /** Runs after each change of an object. */
  Runnable afterEachWrite = () -> {};

  private long version;
  private final InstantSource serverClock;

  ScriptedApi(InstantSource serverClock) {
    this.serverClock = serverClock;
  }

  @Override
  public InstantSource serverClock() {
    return serverClock;
  }

  /** For the next request whose method and path start so. */
  void once(String start, Interference interference) {
    rules.add(new Rule(start, interference, true));
  }

  void always(String start, ApiFailure.Reason reason) {
    rules.add(new Rule(start, () -> fail(reason), false));
  }

  void endFaults() {
    rules.clear();
  }

  static void fail(ApiFailure.Reason reason) throws ApiFailure {
    throw new ApiFailure(reason, "scripted " + reason);
  }

  ObjectNode store(String path, ObjectNode object) {
    object.withObjectProperty("metadata").put("resourceVersion", Long.toString(++version));
    objects.put(path, object);
    afterEachWrite.run();
    return object;
  }

  static JsonNode body(Request request) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    request.body().forEach(body::writeBytes);
    try {
      return Json.MAPPER.readTree(body.toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    requests.add(request);
    for (Rule rule : List.copyOf(rules)) {
      if (request.toString().startsWith(rule.start()) && (!rule.once() || rules.remove(rule))) {
        rule.interference().run();
      }
    }
    return new ByteArrayInputStream(Json.bytes(answer(request)));
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    throw new UnsupportedOperationException();
  }

  private JsonNode answer(Request request) throws ApiFailure {
    String path = request.path().replaceFirst("(/status|\\?.*)$", "");
    if (path.endsWith("/eviction")) {
      return Json.object();
    }
    if (request.method().equals("POST")) {
      return create(path, (ObjectNode) body(request), request.path().contains("dryRun"));
    }
    if (path.equals(Paths.NAMESPACES) || path.endsWith("/pods")) {
      return list(path, object -> true);
    }
    if (request.path().contains("labelSelector=")) {
      String selector = request.path().replaceFirst(".*labelSelector=([^&]*).*", "$1");
      List<String> terms = List.of(URLDecoder.decode(selector, UTF_8).split(",", -1));
      return list(
          path, object -> terms.stream().allMatch(term -> hasLabel(object, term.split("=", 2))));
    }
    ObjectNode stored = objects.get(path);
    if (stored == null) {
      fail(ApiFailure.Reason.NotFound);
    }
    // No webhook runs here to remove this annotation, whose name no API server accepts.
    if (request.method().equals("PATCH")
        && body(request).at("/metadata/annotations").has(PullSecretEntries.WANTED)) {
      fail(ApiFailure.Reason.Invalid);
    }
    if (request.path().endsWith("/status")) {
      return store(path, stored.set("status", body(request).at("/1/value")));
    }
    if (request.method().equals("DELETE")
        && !body(request)
            .at("/preconditions/resourceVersion")
            .equals(stored.at("/metadata/resourceVersion"))) {
      fail(ApiFailure.Reason.Conflict);
    }
    return switch (request.method()) {
      case "DELETE" -> objects.remove(path);
      case "PATCH" -> store(path, merge(stored, body(request)));
      default -> stored;
    };
  }

  private static boolean hasLabel(JsonNode object, String[] term) {
    JsonNode value = object.at("/metadata/labels").path(term[0]);
    return term.length == 1 ? value.isTextual() : value.asText().equals(term[1]);
  }

  private JsonNode list(String collection, Predicate<JsonNode> wanted) {
    ObjectNode list = Manifests.json("metadata: {resourceVersion: '" + version + "'}");
    ArrayNode items = list.putArray("items");
    objects.forEach(
        (path, object) -> {
          if (path.substring(0, path.lastIndexOf('/')).equals(collection) && wanted.test(object)) {
            items.add(object);
          }
        });
    return list;
  }

  private JsonNode create(String collection, ObjectNode object, boolean dryRun) throws ApiFailure {
    ObjectNode metadata = object.withObjectProperty("metadata");
    metadata.put("namespace", collection.split("/", -1)[4]);
    metadata.put("name", metadata.path("name").asText("generated-" + version));
    metadata
        .put("uid", "uid-" + version)
        .put("creationTimestamp", serverClock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
    String path = collection + "/" + metadata.path("name").asText();
    if (objects.containsKey(path)) {
      fail(ApiFailure.Reason.AlreadyExists);
    }
    return dryRun ? object : store(path, object);
  }

  private static ObjectNode merge(ObjectNode into, JsonNode patch) {
    if (patch.has("$patch")) {
      into.removeAll();
    }
    patch.forEachEntry(
        (field, value) -> {
          if (value.isNull() || field.equals("$patch")) {
            into.remove(field);
          } else if (value.isObject()) {
            merge(into.withObjectProperty(field), value);
          } else {
            into.set(field, value);
          }
        });
    if (into.path("ownerReferences") instanceof ArrayNode owners) {
      owners.removeIf(owner -> owner.has("$patch"));
    }
    return into;
  }
}
