package io.clustersecret.e2e.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/** Somebody else's admission webhook, for the Secrets of one namespace. */
final class OtherWebhook implements AutoCloseable {
  static final String NAME = "other.example.com";

  private final TestCluster cluster;
  private final HttpsServer server;
  private final String kind;

  /** {@code answer} fills in the response to a request. */
  OtherWebhook(
      TestCluster cluster,
      String kind,
      String namespace,
      String operations,
      BiConsumer<JsonNode, ObjectNode> answer)
      throws IOException {
    this(cluster, kind, namespace, cluster.kind().resource(), operations, answer);
  }

  private OtherWebhook(
      TestCluster cluster,
      String kind,
      String namespace,
      String resources,
      String operations,
      BiConsumer<JsonNode, ObjectNode> answer)
      throws IOException {
    this.cluster = cluster;
    this.kind = kind + "WebhookConfiguration";
    AtomicBoolean called = new AtomicBoolean();
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(cluster.controlPlane().proxyTls()));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            ObjectNode review = (ObjectNode) Json.MAPPER.readTree(exchange.getRequestBody());
            JsonNode request = review.remove("request");
            answer.accept(
                request,
                review
                    .putObject("response")
                    .put("uid", request.path("uid").asText())
                    .put("allowed", true));
            called.set(true);
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(Json.bytes(review));
          }
        });
    server.start();
    cluster.apply(
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: %s
        metadata: {name: "${test}-other"}
        webhooks:
          - name: %s
            admissionReviewVersions: [v1]
            sideEffects: None
            timeoutSeconds: 30
            clientConfig: {url: "https://127.0.0.1:%d/", caBundle: %s}
            namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
            rules: [{apiGroups: [""], apiVersions: [v1], resources: [%s], operations: [%s]}]
        """
            .formatted(
                this.kind,
                NAME,
                server.getAddress().getPort(),
                TestCluster.base64(Files.readString(cluster.controlPlane().caFile())),
                namespace,
                resources,
                operations));
    await("the API server calls the other webhook")
        .until(
            () -> {
              String probe =
                  "{apiVersion: v1, kind: " + cluster.kind() + ", metadata: {name: probe}}";
              cluster.kubectlWithInput(
                  "---\n" + probe, "-n", namespace, "create", "-f", "-", "--dry-run=server");
              return called.get();
            });
  }

  /** Denies, and quotes the whole Secret as it does. */
  static OtherWebhook denying(TestCluster cluster, String namespace, String operations)
      throws IOException {
    return new OtherWebhook(
        cluster,
        "Validating",
        namespace,
        operations,
        (request, response) ->
            response
                .put("allowed", false)
                .putObject("status")
                .put("message", "no: " + request.path("object"))
                .put("reason", request.at("/object/data/token").asText()));
  }

  /** Puts data of its own into every Secret. */
  static OtherWebhook altering(TestCluster cluster, String namespace) throws IOException {
    byte[] patch =
        "[{\"op\":\"add\",\"path\":\"/data\",\"value\":{\"token\":\"eA==\"}}]".getBytes(UTF_8);
    return new OtherWebhook(
        cluster,
        "Mutating",
        namespace,
        "CREATE, UPDATE",
        (request, response) -> response.put("patchType", "JSONPatch").put("patch", patch));
  }

  /** Empties the {@code imagePullSecrets} of every ServiceAccount. */
  static OtherWebhook clearingPullSecrets(TestCluster cluster, String namespace)
      throws IOException {
    byte[] patch = "[{\"op\":\"add\",\"path\":\"/imagePullSecrets\",\"value\":[]}]".getBytes(UTF_8);
    return new OtherWebhook(
        cluster,
        "Mutating",
        namespace,
        "secrets, serviceaccounts",
        "CREATE, UPDATE",
        (request, response) -> {
          if (request.at("/kind/kind").asText().equals("ServiceAccount")) {
            response.put("patchType", "JSONPatch").put("patch", patch);
          }
        });
  }

  @Override
  public void close() {
    cluster.kubectl("delete", kind, "${test}-other").orThrow();
    server.stop(0);
  }
}
