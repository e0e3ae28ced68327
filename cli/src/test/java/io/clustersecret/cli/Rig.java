package io.clustersecret.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.kube.Transport;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Runs the plugin in this JVM, against objects that the test gives. For logic, not for Kubernetes'
 * behaviour.
 */
final class Rig implements Transport {
  static final String CANARY = "canary-5ecre7-v";
  static final String CANARY_BASE64 = Base64.getEncoder().encodeToString(CANARY.getBytes(UTF_8));

  record Result(int exitCode, String out, String err) {}

  final List<Request> requests = new ArrayList<>();
  private final Map<String, ObjectNode> objects = new TreeMap<>();
  private final Set<String> forbidden = new HashSet<>();
  private byte[] input = {};

  /** Stores the object at that path. Its name and namespace are filled in. */
  ObjectNode put(String path, String yaml) {
    ObjectNode object = yaml(yaml);
    String[] parts = path.split("/", -1);
    ObjectNode metadata =
        object
            .withObjectProperty("metadata")
            .put("name", parts[parts.length - 1])
            .put("uid", "uid")
            .put("generation", 1);
    metadata.putIfAbsent("creationTimestamp", metadata.textNode("2026-01-01T00:00:00Z"));
    if (parts.length > 5 && parts[parts.length - 4].equals("namespaces")) {
      metadata.put("namespace", parts[parts.length - 3]);
    }
    objects.put(path, object);
    return object;
  }

  ObjectNode get(String path) {
    return objects.get(path);
  }

  ObjectNode clusterSecret(String name, String yaml) {
    return put(Paths.clusterSecret(name), yaml);
  }

  ObjectNode namespace(String name, String yaml) {
    return put(Paths.namespace(name), yaml);
  }

  /** An Opaque Secret that holds the canary, unless {@code yaml} says otherwise. */
  ObjectNode secret(String namespace, String name, String yaml) {
    ObjectNode secret = put(Paths.of(new Place(Kind.SECRET, namespace, name)), yaml);
    secret.putIfAbsent("type", secret.textNode("Opaque"));
    secret.putIfAbsent("data", Json.object().put("token", CANARY_BASE64));
    return secret;
  }

  /** A copy of the ClusterSecret db. */
  ObjectNode copy(String namespace, String name) {
    return secret(
        namespace,
        name,
        """
        metadata:
          labels: {clustersecret.io: "true"}
          annotations: {clustersecret.io/created-by: ClusterSecrets, clustersecret.io/owner: db,
            clustersecret.io/place: %s/%s, clustersecret.io/changed-at: "2026-01-02T00:00:00.5Z"}
          ownerReferences: [{apiVersion: clustersecret.io/v1, kind: ClusterSecret, name: db, uid: uid, controller: true}]
        """
            .formatted(namespace, name));
  }

  /** Every path that holds this text is answered with 403. */
  void forbid(String part) {
    forbidden.add(part);
  }

  Rig withInput(byte[] bytes) {
    input = bytes;
    return this;
  }

  /** Also asserts that no value is printed. */
  Result run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Console console =
        new Console(
            new ByteArrayInputStream(input),
            new PrintWriter(out),
            new PrintWriter(err),
            false,
            false);
    int exitCode =
        PluginCommand.run(new Kubectl(console, Api.over(this, Duration.ofSeconds(1))), arguments);
    assertThat(out + " " + err).doesNotContain(CANARY, CANARY_BASE64);
    return new Result(exitCode, out.toString(), err.toString());
  }

  static ObjectNode yaml(String text) {
    try {
      return new YAMLMapper().readTree(text) instanceof ObjectNode object ? object : Json.object();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    requests.add(request);
    String path = request.path().replaceFirst("\\?.*", "");
    if (forbidden.stream().anyMatch(path::contains)) {
      throw new ApiFailure(ApiFailure.Reason.Forbidden, "the API server answered 403 (Forbidden)");
    }
    JsonNode reply =
        request.path().contains("limit=") ? list(path, request.path()) : objects.get(path);
    if (reply == null) {
      throw new ApiFailure(ApiFailure.Reason.NotFound, "the API server answered 404 (NotFound)");
    }
    return new ByteArrayInputStream(Json.bytes(reply));
  }

  @Override
  public InstantSource serverClock() {
    return InstantSource.fixed(Instant.parse("2026-02-01T00:00:00Z"));
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    throw new UnsupportedOperationException();
  }

  private JsonNode list(String collection, String query) {
    ObjectNode list = yaml("metadata: {resourceVersion: '1'}");
    ArrayNode items = list.putArray("items");
    objects.forEach(
        (path, object) -> {
          String parent = path.substring(0, path.lastIndexOf('/'));
          boolean named =
              !query.contains("metadata.name")
                  || query.contains("%3D" + object.at("/metadata/name").asText() + "&");
          if (named
              && (parent.equals(collection)
                  || parent.replaceFirst("/namespaces/[^/]+/", "/").equals(collection))) {
            items.add(object);
          }
        });
    return list;
  }
}
