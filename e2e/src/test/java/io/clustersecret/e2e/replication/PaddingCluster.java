package io.clustersecret.e2e.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.e2e.harness.ClusterAccess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * Stands in for another cluster behind a proxy that adds nearly 16 KiB of headers, which no real
 * API server sends. It has a Secret of every name in the namespace {@code vault}.
 */
final class PaddingCluster implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final CertificateAuthority authority =
      CertificateAuthority.create("hub", Instant.now(), Duration.ofDays(1));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;

  PaddingCluster() throws IOException, GeneralSecurityException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        authority.issue(List.of(HOST), Instant.now(), Duration.ofHours(1)).keyStore(new char[0]),
        new char[0]);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    server =
        HttpsServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 512);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  String kubeconfig() {
    return """
        contexts: [{name: hub, context: {cluster: hub, user: hub}}]
        clusters: [{name: hub, cluster: {server: "https://%s:%d", certificate-authority-data: %s}}]
        users: [{name: hub, user: {token: any}}]
        """
        .formatted(
            HOST,
            server.getAddress().getPort(),
            ClusterAccess.base64(Pem.of(authority.certificate())));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String query = Objects.requireNonNullElse(exchange.getRequestURI().getQuery(), "");
    if (query.contains("watch=true")) {
      for (int i = 0; i < 4; i++) {
        exchange.getResponseHeaders().set("Padding-" + i, "x".repeat(4000));
      }
      // It stays open until the server stops.
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().flush();
      return;
    }
    String secret =
        """
        {"metadata": {"namespace": "vault", "name": "%s", "resourceVersion": "7"}, "data": {"a": "Yg=="}}
        """
            .formatted(exchange.getRequestURI().getPath().replaceFirst(".*/", ""));
    String list = "{\"metadata\": {\"resourceVersion\": \"7\"}, \"items\": [" + secret + "]}";
    try (exchange) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write((query.isEmpty() ? secret : list).getBytes(UTF_8));
    }
  }
}
