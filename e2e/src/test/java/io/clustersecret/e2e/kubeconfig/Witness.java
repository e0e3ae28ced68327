package io.clustersecret.e2e.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/**
 * Stands in for API servers, and notes who called which. Each first segment of the path is a
 * cluster of its own. It answers discovery, and forbids everything else.
 */
final class Witness implements AutoCloseable {
  /** This cluster never answers. */
  static final String SILENT = "silent";

  private static final Pattern NAMESPACE = Pattern.compile("/namespaces/([^/]+)");
  private static final Map<String, String> DISCOVERY =
      Map.of(
          "api",
          "{\"kind\": \"APIVersions\", \"versions\": [\"v1\"]}",
          "apis",
          "{\"kind\": \"APIGroupList\", \"apiVersion\": \"v1\", \"groups\": []}",
          "api/v1",
          """
          {"kind": "APIResourceList", "groupVersion": "v1",
           "resources": [{"name": "pods", "kind": "Pod", "namespaced": true, "verbs": ["list"]}]}
          """);

  /** {@code callers} are such as "one: Bearer abc". */
  record Visits(Set<String> callers, Set<String> namespaces) {
    static final Visits NONE = new Visits(Set.of(), Set.of());
  }

  private final Set<String> callers = ConcurrentHashMap.newKeySet();
  private final Set<String> namespaces = ConcurrentHashMap.newKeySet();
  private final CertificateAuthority authority;
  private final HttpsServer server;

  /** Its certificate has this name alone. */
  Witness(String name) throws IOException, GeneralSecurityException {
    Instant now = Instant.now();
    Duration day = Duration.ofDays(1);
    char[] password = "unused".toCharArray();
    authority = CertificateAuthority.create("witness", now, day);
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(authority.issue(List.of(name), now, day).keyStore(password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), new TrustManager[] {new AnyClient()}, null);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = tls.getDefaultSSLParameters();
            parameters.setWantClientAuth(true);
            connection.setSSLParameters(parameters);
          }
        });
    server.createContext("/", this::answer);
    server.start();
  }

  String url(String cluster) {
    return "https://127.0.0.1:" + server.getAddress().getPort() + "/" + cluster;
  }

  /** The fields of a kubeconfig's cluster, in YAML's flow style. */
  String fields(String cluster) {
    return "server: '%s', certificate-authority-data: %s"
        .formatted(
            url(cluster),
            Base64.getEncoder().encodeToString(Pem.of(authority.certificate()).getBytes(UTF_8)));
  }

  /** What it has seen since it was last asked. */
  synchronized Visits takeVisits() {
    Visits visits = new Visits(Set.copyOf(callers), Set.copyOf(namespaces));
    callers.clear();
    namespaces.clear();
    return visits;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private synchronized void answer(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", 3);
    callers.add(path[1] + ": " + identity((HttpsExchange) exchange));
    Matcher namespace = NAMESPACE.matcher(path[2]);
    if (namespace.find()) {
      namespaces.add(namespace.group(1));
    }
    if (path[1].equals(SILENT)) {
      return;
    }
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      byte[] body = DISCOVERY.getOrDefault(path[2], "{}").getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(DISCOVERY.containsKey(path[2]) ? 200 : 403, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static String identity(HttpsExchange exchange) {
    List<String> parts = new ArrayList<>();
    for (String header :
        List.of("Authorization", "Impersonate-User", "Impersonate-Group", "Impersonate-Uid")) {
      parts.addAll(exchange.getRequestHeaders().getOrDefault(header, List.of()));
    }
    try {
      parts.add(exchange.getSSLSession().getPeerPrincipal().getName());
    } catch (SSLPeerUnverifiedException noCertificate) {
      // The headers are all that there is.
    }
    return parts.isEmpty() ? "anonymous" : String.join(", ", parts);
  }

  /** The handshake proves that a client has its certificate's key, which is all that matters. */
  private static final class AnyClient implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {
      throw new UnsupportedOperationException();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
