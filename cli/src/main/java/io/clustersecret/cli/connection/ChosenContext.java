package io.clustersecret.cli.connection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * What kubectl's proxy does not tell of the context that it uses.
 *
 * @param view the output of {@code kubectl config view}
 * @param serviceAccount the directory in which a Pod has its token
 */
record ChosenContext(
    JsonNode view, ConnectionFlags flags, Map<String, String> environment, Path serviceAccount) {

  /** Without a server, kubectl tries localhost:8080, and its error does not name the mistake. */
  void requireServer() throws IOException {
    if (!name().isEmpty() && context().isMissingNode()) {
      throw new IOException("the kubeconfig has no context " + Text.quote(name()));
    }
    String cluster =
        flags.cluster().isEmpty() ? context().path("cluster").asText("") : flags.cluster();
    if (item("cluster", cluster).path("server").asText("").isEmpty()
        && flags.server().isEmpty()
        && variable("KUBERNETES_MASTER").isEmpty()
        && !isInPod()) {
      throw new IOException(
          cluster.isEmpty()
              ? "no cluster is configured; run in a Pod, or set KUBECONFIG to a file with a current context"
              : "the kubeconfig has no server for the cluster " + Text.quote(cluster));
    }
  }

  /** The context's, or else the Pod's, as in client-go. */
  String namespace() {
    String namespace = context().path("namespace").asText("");
    if (namespace.isEmpty() && isInPod()) {
      namespace = podsNamespace();
    }
    return namespace.isEmpty() ? "default" : namespace;
  }

  private String name() {
    return flags.context().isEmpty() ? view.path("current-context").asText("") : flags.context();
  }

  private JsonNode context() {
    return item("context", name());
  }

  private JsonNode item(String what, String name) {
    return view.path(what + "s")
        .valueStream()
        .filter(item -> item.path("name").asText().equals(name))
        .map(item -> item.path(what))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  private boolean isInPod() {
    return !variable("KUBERNETES_SERVICE_HOST").isEmpty()
        && !variable("KUBERNETES_SERVICE_PORT").isEmpty()
        && Files.isRegularFile(serviceAccount.resolve("token"));
  }

  private String podsNamespace() {
    String given = variable("POD_NAMESPACE");
    try {
      return given.isEmpty()
          ? Files.readString(serviceAccount.resolve("namespace")).strip()
          : given;
    } catch (IOException notMounted) {
      return "";
    }
  }

  private String variable(String name) {
    return environment.getOrDefault(name, "");
  }
}
