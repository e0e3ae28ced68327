package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.kube.Paths;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.cert.Certificate;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What a server that is not a well-behaved API server can do to a ClusterSecret that reads from it.
 */
class RemoteRepliesTest extends TermRig {
  private static final String CREDENTIAL = "canary-credential";
  private static final String METADATA =
      "'metadata':{'namespace':'certs','name':'wildcard','resourceVersion':'7'}";
  private static final String SECRET = "{" + METADATA + ",'data':{'token':'b25l'}}";
  private static final String SOURCE =
      "sources: [{secretRef: {cluster: '%s', namespace: 'certs', name: 'wildcard'}, optional: true}], missingSourcePolicy: 'Delete'";

  private final CertificateAuthority authority =
      CertificateAuthority.create("hub", Instant.now(), Duration.ofDays(1));

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountDownLatch testIsOver = new CountDownLatch(1);
  private final List<String> paths = new CopyOnWriteArrayList<>();
  private volatile HttpHandler onRead = exchange -> reply(exchange, 200, SECRET);
  private volatile String list =
      "{'metadata':{'resourceVersion':'7'},'items':[{" + METADATA + "}]}";
  private volatile HttpHandler onWatch = this::stayOpen;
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

  static Stream<Arguments> badReplies() {
    return Stream.of(
        Arguments.of("a redirect", 302, "", "a redirect, which is not followed"),
        Arguments.of("a proxy's 404", 404, "not found", "not the object that its watch shows"),
        Arguments.of("an empty object", 200, "{}", "not the object that its watch shows"),
        Arguments.of("a login page", 200, "<html>" + CREDENTIAL, "JsonParseException"),
        Arguments.of(
            "an echo",
            422,
            "{'message':'admission webhook \\'spec.clustersecret.io\\' denied the request: "
                + CREDENTIAL
                + "'}",
            "answered 422"),
        Arguments.of(
            "a key that is JSON",
            200,
            SECRET.replace("token", "a\\':\\'"),
            "a key that no Secret can have"),
        Arguments.of(
            "too many bytes",
            200,
            SECRET.replace("b25l", "AAAA".repeat(1_100_000)),
            "reply is too large"),
        Arguments.of(
            "too many values",
            200,
            "{'metadata':[" + "[],".repeat(110_000) + "[]]}",
            "reply is too large"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badReplies")
  void aBadReplyIsNeitherDataNorAMissingSource(String what, int code, String body, String words) {
    apply("db", SOURCE.formatted("hub"));
    awaitReady("Synced");

    onRead = exchange -> reply(exchange, code, body);
    apply("db", SOURCE.formatted("hub") + ", stringData: {more: 'x'}");
    awaitReady("SourceUnreachable", words);
    runFor(Duration.ofSeconds(5));

    assertThat(token("team", "db")).as(what).isEqualTo("one");
    assertThat(secret("team", "db").path("data").size()).isOne();
    assertThat(ready("db")).doesNotContain(CREDENTIAL);
    assertThat(paths).allMatch(path -> path.startsWith("/api/v1/namespaces/certs/secrets"));

    onRead = exchange -> reply(exchange, 200, SECRET);
    awaitReady("Synced");
  }

  static Stream<Arguments> badWatches() {
    String modified = "{'type':'MODIFIED','object':{'metadata':{'resourceVersion':%s}}}";
    return Stream.of(
        Arguments.of("the watch ended at once", ""),
        Arguments.of(
            "answered 429",
            "{'type':'ERROR','object':{'code':429,'details':{'retryAfterSeconds':86400}}}"),
        Arguments.of("has no resourceVersion", modified.formatted("'soon'")),
        Arguments.of("is too large", modified.formatted("'" + "7".repeat(100_000) + "'")),
        Arguments.of("is too large", modified.formatted("[" + "[],".repeat(1000) + "[]]")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badWatches")
  void aWatchThatOpensAndCarriesNothingUsefulIsAFailure(String words, String events) {
    onWatch = exchange -> reply(exchange, 200, events);
    apply("db", SOURCE.formatted("hub"));

    awaitReady("SourceUnreachable", words);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 16000, Synced",
    "100, 100, Synced",
    "1, 17000, the headers of the API server's reply are too large",
    "5, 4000, the headers of the API server's reply are too large"
  })
  void theHeadersTogetherAreLimitedSinceEachWatchHoldsThem(int count, int bytes, String words) {
    onWatch =
        exchange -> {
          for (int i = 0; i < count; i++) {
            exchange.getResponseHeaders().set("Padding-" + i, "x".repeat(bytes));
          }
          stayOpen(exchange);
        };
    apply("db", SOURCE.formatted("hub"));

    awaitReady(words);
  }

  @Test
  void largeMetadataInAListIsSkipped() {
    list =
        list.replace("'name':", "'annotations':{'applied':'" + "x".repeat(250_000) + "'},'name':");
    apply("db", SOURCE.formatted("hub"));

    awaitReady("Synced");
  }

  @Test
  void aListThatNeverEndsIsGivenUp() {
    list = "{'metadata':{'resourceVersion':'7','continue':'more'},'items':[]}";
    apply("db", SOURCE.formatted("hub"));

    awaitReady("SourceUnreachable", "has a second page");
  }

  @Test
  void theServersCertificateMustHaveItsAddressOrTheGivenName() {
    apply("db", SOURCE.formatted("hub"));
    for (String name : List.of("", "other.example")) {
      register("hub.example", "token: " + CREDENTIAL);
      awaitReady("Synced");
      register(name, "token: " + CREDENTIAL);
      awaitReady("SourceUnreachable", "the TLS handshake");
    }
  }

  @Test
  void aClientCertificateIsPresentedInPlaceOfAToken() {
    ServingCertificate client = issue("spoke");
    String certificate = "client-certificate-data: " + base64(Pem.of(client.chain()));
    onRead =
        exchange -> {
          Certificate presented =
              ((HttpsExchange) exchange).getSSLSession().getPeerCertificates()[0];
          boolean right =
              presented.equals(client.chain().get(0))
                  && !exchange.getRequestHeaders().containsKey("Authorization");
          reply(exchange, right ? 200 : 401, SECRET);
        };
    register("hub.example", certificate + ", client-key-data: " + base64(Pem.of(client.key())));
    apply("db", SOURCE.formatted("hub"));
    awaitReady("Synced");

    register("hub.example", certificate + ", client-key-data: " + base64("none"));
    awaitReady("SourceUnreachable", "client-key-data, there is no private key");
  }

  @Test
  void whileItsClusterIsUnregisteredAClusterSecretStillRevokesWhatItNoLongerSelects() {
    namespaces("other");
    apply("db", SOURCE.formatted("hub"));
    awaitReady("Synced: 2 of 2");

    apply("db", SOURCE.formatted("elsewhere") + ", matchNamespace: ['team']");
    awaitReady("SourceUnreachable: the cluster elsewhere is not registered");
    runFor(Duration.ofSeconds(5));

    assertThat(token("team", "db")).isEqualTo("one");
    assertThat(token("other", "db")).isNull();
  }

  @Test
  void aRegistrationForWhichTheOthersLeaveNoRoomWaitsUntilOneIsNoLongerUsed() {
    String root = Pem.of(authority.certificate());
    String authorities = root.repeat(190_000 / root.length());
    List<String> others = IntStream.range(0, 11).mapToObj(i -> "other-" + i).toList();
    for (String other : others) {
      register(other, authorities, "hub.example", "token: " + CREDENTIAL);
      apply(other, SOURCE.formatted(other));
      awaitReadyOf(other, "Synced");
    }

    register("hub", authorities, "hub.example", "token: " + CREDENTIAL);
    apply("db", SOURCE.formatted("hub"));
    awaitReady("SourceUnreachable", "the registrations in use would come to more than 2 MiB");

    // A renewal takes the room of the registration that it replaces.
    register("other-0", authorities, "hub.example", "token: renewed");
    runFor(Duration.ofMinutes(1));
    awaitReadyOf("other-0", "Synced");
    awaitReady("SourceUnreachable");

    others.forEach(this::deleteClusterSecret);
    awaitReady("Synced");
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

  private void stayOpen(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().flush();
      testIsOver.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Single quotes stand for double. */
  private static void reply(HttpExchange exchange, int code, String body) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set("Location", "/elsewhere");
      exchange.sendResponseHeaders(code, 0);
      exchange.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
    }
  }

  private void register(String serverName, String user) {
    register("hub", Pem.of(authority.certificate()), serverName, user);
  }

  private void register(String cluster, String authorities, String serverName, String user) {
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

  private void awaitReady(String... parts) {
    awaitReadyOf("db", parts);
  }

  /** The watch runs on a thread of its own, and the jobs on this one. */
  private void awaitReadyOf(String clusterSecret, String... parts) {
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

  private ServingCertificate issue(String host) {
    return authority.issue(List.of(host), Instant.now(), Duration.ofHours(1));
  }

  private static String base64(String text) {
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
