package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.kube.Paths;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A term with one registered cluster, {@code hub}, whose replies each test may script. */
abstract class RemoteRig extends TermRig {
  static final String CREDENTIAL = "canary-credential";
  private static final String METADATA =
      "'metadata':{'namespace':'certs','name':'wildcard','resourceVersion':'7'}";
  static final String SECRET = "{" + METADATA + ",'data':{'token':'b25l'}}";
  static final String SOURCE =
      "sources: [{secretRef: {cluster: '%s', namespace: 'certs', name: 'wildcard'}, optional: true}], missingSourcePolicy: 'Delete'";

  final CertificateAuthority authority =
      CertificateAuthority.create("hub", Instant.now(), Duration.ofDays(1));

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountDownLatch testIsOver = new CountDownLatch(1);
  final List<String> paths = new CopyOnWriteArrayList<>();
  volatile HttpHandler onRead = exchange -> reply(exchange, 200, SECRET);
  volatile String list = "{'metadata':{'resourceVersion':'7'},'items':[{" + METADATA + "}]}";
  volatile HttpHandler onWatch = this::stayOpen;
  private HttpsServer server;

  @BeforeEach
  void serve() throws Exception {

    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(issue("hub.example").keyStore(new char[0]), new char[0]);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), new TrustManager[] {new TrustingAnyClient()}, null);
    server =
        HttpsServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls) {
          @Override
          public void configure(HttpsParameters parameters) {
            SSLParameters asking = tls.getDefaultSSLParameters();
            asking.setWantClientAuth(true);
            parameters.setSSLParameters(asking);
          }
        });
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
    namespaces("team");
    register("hub.example", "token: " + CREDENTIAL);
  }

  @AfterEach
  void stop() {
    deleteClusterSecret("db");
    testIsOver.countDown();
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    paths.add(exchange.getRequestURI().getPath());
    String query = Objects.requireNonNullElse(exchange.getRequestURI().getQuery(), "");
    if (query.contains("watch=true")) {
      onWatch.handle(exchange);
    } else if (query.isEmpty()) {
      onRead.handle(exchange);
    } else {
      reply(exchange, 200, list);
    }
  }

  void stayOpen(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().flush();
      testIsOver.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Single quotes stand for double. */
  static void reply(HttpExchange exchange, int code, String body) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set("Location", "/elsewhere");
      exchange.sendResponseHeaders(code, 0);
      exchange.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
    }
  }

  void register(String serverName, String user) {
    register("hub", Pem.of(authority.certificate()), serverName, user);
  }

  void register(String cluster, String authorities, String serverName, String user) {
    String kubeconfig =
        """
        contexts: [{name: c, context: {cluster: c, user: u}}]
        clusters: [{name: c, cluster: {server: 'https://127.0.0.1:%d', tls-server-name: '%s', certificate-authority-data: %s}}]
        users: [{name: u, user: {%s}}]
        """
            .formatted(server.getAddress().getPort(), serverName, base64(authorities), user);
    ObjectNode secret =
        Manifests.json(
            "metadata: {namespace: 'home', name: '%s', labels: {'clustersecret.io/cluster': 'true'}}"
                .formatted(cluster));
    secret.putObject("data").put("value", base64(kubeconfig));
    caches
        .registrations()
        .put(api.store(Paths.of(caches.registrations().placeOf(cluster)), secret));
  }

  void awaitReady(String... parts) {
    awaitReadyOf("db", parts);
  }

  /** The watch runs on a thread of its own, and the jobs on this one. */
  void awaitReadyOf(String clusterSecret, String... parts) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              settle();
              assertThat(ready(clusterSecret)).contains(parts);
            });
  }

  ServingCertificate issue(String host) {
    return authority.issue(List.of(host), Instant.now(), Duration.ofHours(1));
  }

  static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  /** The test compares the client's certificate itself. */
  private final class TrustingAnyClient implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[] {authority.certificate()};
    }
  }
}
