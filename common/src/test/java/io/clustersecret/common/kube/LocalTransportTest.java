package io.clustersecret.common.kube;

import static io.clustersecret.common.kube.ScriptedServer.readHead;
import static io.clustersecret.common.kube.ScriptedServer.reply;
import static io.clustersecret.common.kube.ScriptedServer.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Timeouts, tokens and proxies, against servers that misbehave on cue. */
@Timeout(120)
class LocalTransportTest {
  private static final Duration LONG = Duration.ofHours(1);
  private static final Duration SHORT = Duration.ofMillis(500);
  private static final Request GET = Request.get(Paths.NAMESPACES);
  private static final String WATCH_HEAD = "HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n";

  private final CertificateAuthority authority =
      CertificateAuthority.create("CA", Instant.now(), Duration.ofDays(1));

  private final Config config = Config.empty();
  private final List<ScriptedServer> servers = new ArrayList<>();
  private final List<String> heads = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() throws IOException {
    for (ScriptedServer server : servers) {
      server.close();
    }
  }

  @Test
  void requestsAndTheirErrorsShareOneConnection() throws Exception {
    ScriptedServer server =
        serve(
            connection -> {
              for (int code : List.of(200, 404, 200)) {
                readHead(connection);
                reply(connection, code, "{}");
              }
            });
    Api api = api(LONG);

    assertThat(api.find(GET)).isPresent();
    assertThat(api.find(GET)).isEmpty();
    assertThat(api.find(GET)).isPresent();
    assertThat(server.connections).hasSize(1);
  }

  @Test
  void aCertificateForAnotherNameIsRefused() throws Exception {
    serve("other.example", this::answer);

    assertUnreachable(() -> api(LONG).send(GET), "the TLS handshake");
    assertThat(heads).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"true, TLS_CHACHA20_POLY1305_SHA256", "false, TLS_AES_128_GCM_SHA256"})
  void chaChaIsPreferredAndNotRequired(boolean offered, String chosen) throws Exception {
    ScriptedServer server =
        serve(
            connection -> {
              SSLSocket socket = (SSLSocket) connection;
              SSLParameters parameters =
                  new SSLParameters(
                      Stream.of("TLS_AES_128_GCM_SHA256", "TLS_CHACHA20_POLY1305_SHA256")
                          .limit(offered ? 2 : 1)
                          .toArray(String[]::new));
              parameters.setUseCipherSuitesOrder(false);
              socket.setSSLParameters(parameters);
              answer(socket);
            });

    api(LONG).send(GET);

    assertThat(((SSLSocket) server.connections.get(0)).getSession().getCipherSuite())
        .isEqualTo(chosen);
  }

  @Test
  void aRedirectIsNotFollowed() throws Exception {
    serve(
        connection -> {
          readHead(connection);
          write(connection, "HTTP/1.1 307 X\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n");
          answer(connection);
        });

    assertThatThrownBy(() -> api(LONG).send(GET)).hasMessageContaining("a redirect");
    assertThat(heads).isEmpty();
  }

  @Test
  void aServerThatSaysNothingTimesOutForTheLeaseToo() throws Exception {
    serve(ScriptedServer::readHead);

    assertUnreachable(() -> api(SHORT).send(GET), "Timeout");
    assertThatThrownBy(() -> api(SHORT).typed().leases().inNamespace("a").withName("b").get())
        .isInstanceOf(KubernetesClientException.class)
        .hasMessageContaining("failed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"HTTP/1.1 000 X", "HTTP/-1.1 200 X", "HTTP/1.1 200 X\r\nContent-Length: many"})
  void aMalformedReplyIsAFailureThatCanBeRetriedForTheLeaseToo(String head) throws Exception {
    serve(
        connection -> {
          readHead(connection);
          write(connection, head + "\r\n\r\n");
          connection.close();
        });

    assertUnreachable(() -> api(LONG).send(GET), "no answer");
    assertThatThrownBy(() -> api(LONG).typed().leases().inNamespace("a").withName("b").get())
        .isInstanceOf(KubernetesClientException.class);
  }

  @Test
  void aUserInTheServersUrlIsIgnored() throws Exception {
    serve(this::answer);
    config.setMasterUrl(config.getMasterUrl().replace("://", "://me@"));

    assertThat(api(LONG).find(GET)).isPresent();
  }

  @Test
  void aServerThatTakesNoBodyTimesOut() throws Exception {
    serve(ScriptedServer::readHead);
    List<byte[]> moreThanSocketsBuffer = List.of(new byte[64 << 20]);

    assertUnreachable(
        () ->
            api(SHORT)
                .send(new Request("POST", "/", Request.JSON, Request.JSON, moreThanSocketsBuffer)),
        "Timeout");
  }

  @Test
  void aReplyThatStopsHalfWayTimesOut() throws Exception {
    serve(
        connection -> {
          readHead(connection);
          write(connection, "HTTP/1.1 200 X\r\nContent-Length: 2\r\n\r\n{");
        });

    assertUnreachable(() -> api(SHORT).send(GET), "Timeout");
  }

  @Test
  void aWatchGoesByItsPatienceAndNotByTheTimeout() throws Exception {
    serve(
        connection -> {
          readHead(connection);
          write(connection, WATCH_HEAD + "1\r\na\r\n");
        });

    try (InputStream watch = api(LONG).open(GET, SHORT)) {
      assertThatThrownBy(watch::readAllBytes).isInstanceOf(SocketTimeoutException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherThreadEndsAWatchByClosingItOrByAnInterrupt(boolean interrupt) throws Exception {
    CountDownLatch reading = new CountDownLatch(1);
    serve(
        connection -> {
          readHead(connection);
          write(connection, WATCH_HEAD + "1\r\na\r\n");
        });
    InputStream watch = api(LONG).open(GET, LONG);
    FutureTask<Integer> reader =
        new FutureTask<>(
            () -> {
              watch.skipNBytes(1);
              reading.countDown();
              return watch.read();
            });
    Thread thread = new Thread(reader);
    thread.start();
    reading.await();

    if (interrupt) {
      thread.interrupt();
    } else {
      watch.close();
    }

    assertThatThrownBy(reader::get).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void aThreadThatWasInterruptedSendsNothing() throws Exception {
    serve(this::answer);
    Api api = api(LONG);

    Thread.currentThread().interrupt();
    assertUnreachable(() -> api.send(GET), "no answer");

    assertThat(Thread.interrupted()).isTrue();
    assertThat(heads).isEmpty();
  }

  @Test
  void anExpiredTokenIsRenewedAndALargeBodyIsSentAgainWhole() throws Exception {
    AtomicReference<String> token = new AtomicReference<>("old");
    config.setOauthTokenProvider(token::get);
    Request large = Request.post("/", Map.of("value", "x".repeat(200_000)));
    serve(
        connection -> {
          String head = readHead(connection);
          heads.add(head);
          byte[] body = connection.getInputStream().readNBytes((int) large.length());
          token.set("new");
          reply(connection, head.contains("Bearer new") ? 200 : 401, new String(body, UTF_8));
        });

    assertThat(api(LONG).send(large).path("value").asText()).hasSize(200_000);
    assertThat(heads).hasSize(2).first().asString().contains("Authorization: Bearer old");
  }

  @Test
  void aPodsTokenFileIsReadAgainOnceItsTokenHasExpired(@TempDir Path dir) throws Exception {
    Path file = Files.writeString(dir.resolve("token"), "old");
    ScriptedServer server =
        serve(
            connection -> {
              String head = readHead(connection);
              heads.add(head);
              Files.writeString(file, "new");
              reply(connection, head.contains("Bearer new") ? 200 : 401, "{}");
            });
    Map<String, String> properties =
        Map.of(
            "kubeconfig", dir.resolve("none").toString(),
            "kubernetes.auth.serviceAccount.token", file.toString());
    properties.forEach(System::setProperty);
    try {
      Config pod =
          ClusterConfig.load(
              Map.of(
                  "KUBERNETES_SERVICE_HOST", "127.0.0.1",
                  "KUBERNETES_SERVICE_PORT", Integer.toString(server.port()),
                  "NO_PROXY", "*"));
      pod.setCaCertData(config.getCaCertData());

      assertThat(Api.connect(pod, "test", LONG).find(GET)).isPresent();
      assertThat(heads).hasSize(2).first().asString().contains("Authorization: Bearer old");
    } finally {
      properties.keySet().forEach(System::clearProperty);
    }
  }

  @Test
  void aProxyGetsItsLoginAndTheServerItsTokenAndNeitherGetsTheOthers() throws Exception {
    ScriptedServer server = serve(this::answer);
    config.setOauthToken("for-the-server");
    CompletableFuture<String> connect = new CompletableFuture<>();
    useProxy(
        "me:pass:word@",
        connection -> {
          connect.complete(readHead(connection));
          write(connection, "HTTP/1.1 200 X\r\n\r\n");
          try (Socket onward =
              new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), server.port())) {
            FutureTask<Long> back =
                new FutureTask<>(
                    () -> onward.getInputStream().transferTo(connection.getOutputStream()));
            new Thread(back).start();
            connection.getInputStream().transferTo(onward.getOutputStream());
          }
        });

    assertThat(api(LONG).find(GET)).isPresent();
    assertThat(connect.getNow(""))
        .startsWith("CONNECT 127.0.0.1:" + server.port())
        .contains("Proxy-Authorization: Basic " + base64("me:pass:word"))
        .doesNotContain("for-the-server");
    assertThat(heads)
        .singleElement()
        .asString()
        .contains("Bearer for-the-server")
        .doesNotContain("Proxy-");
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 404, 407, 503})
  void aProxysRefusalIsNotTakenForTheServersAnswer(int code) throws Exception {
    serve(this::answer);
    useProxy(
        "",
        connection -> {
          readHead(connection);
          reply(connection, code, "{}");
        });

    assertUnreachable(() -> api(LONG).find(GET), "the proxy answered " + code);
  }

  private void answer(Socket connection) throws IOException {
    heads.add(readHead(connection));
    reply(connection, 200, "{}");
  }

  private ScriptedServer serve(ScriptedServer.Script script) throws Exception {
    return serve("127.0.0.1", script);
  }

  private ScriptedServer serve(String name, ScriptedServer.Script script) throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        authority.issue(List.of(name), Instant.now(), LONG).keyStore(new char[0]), new char[0]);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    ScriptedServer server = new ScriptedServer(tls.getServerSocketFactory(), script);
    servers.add(server);
    config.setMasterUrl("https://127.0.0.1:" + server.port());
    config.setCaCertData(base64(Pem.of(authority.certificate())));
    Proxies.choose(config, null, Map.of("NO_PROXY", "*"));
    return server;
  }

  private void useProxy(String login, ScriptedServer.Script script) throws IOException {
    ScriptedServer proxy = new ScriptedServer(ServerSocketFactory.getDefault(), script);
    servers.add(proxy);
    Proxies.choose(config, "http://" + login + "127.0.0.1:" + proxy.port(), Map.of());
  }

  private Api api(Duration timeout) {
    return Api.connect(config, "test", timeout);
  }

  private static void assertUnreachable(ThrowingCallable call, String words) {
    assertThatThrownBy(call)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            ApiFailure.class,
            failure -> assertThat(failure.reason()).isEqualTo(ApiFailure.Reason.Unreachable));
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
