package io.clustersecret.webhook.server;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.common.text.Json;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import io.prometheus.client.CollectorRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The server with reviewers that the test can hold up. */
@Timeout(120)
class TlsServerTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final Semaphore entered = new Semaphore(0);
  private final CountDownLatch released = new CountDownLatch(1);
  private TlsServer server;
  private HttpClient client;
  private int port;

  @BeforeEach
  void start() throws Exception {
    Routes routes = new Routes(new CollectorRegistry(), InstantSource.fixed(Instant.EPOCH));
    routes.addQuick("quick", 1, MINUTE, review -> Verdict.allow());
    routes.addQuick(
        "broken",
        1,
        MINUTE,
        review -> {
          throw new IllegalStateException("hunter2");
        });
    Reviewer held =
        review -> {
          entered.release();
          released.await();
          return Verdict.allow();
        };
    routes.addWaiting("held", 1, MINUTE, held);
    routes.addWaiting("impatient", 1, Duration.ofMillis(100), held);
    Duration day = Duration.ofDays(1);
    CertificateAuthority ca = CertificateAuthority.create("CA", Instant.now(), day);
    server = new TlsServer(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), routes);
    server.use(ca.issue(List.of("127.0.0.1"), Instant.now(), day));
    server.start();
    port = server.port();

    KeyStore roots = KeyStore.getInstance("JKS");
    roots.load(null, null);
    roots.setCertificateEntry("ca", ca.certificate());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    client = HttpClient.newBuilder().sslContext(tls).build();
  }

  @AfterEach
  void stop() {
    released.countDown();
    server.stop();
  }

  @Test
  void aReviewThatIsUnderWayIsAnsweredBeforeTheServerStops() throws Exception {
    var underWay = post("held", "{}");
    entered.acquire();

    CompletableFuture<Void> stopped =
        CompletableFuture.runAsync(server::stop, task -> new Thread(task).start());
    while (post("quick", "{}")
        .handle((reply, error) -> error == null && reply.statusCode() == 200)
        .get()) {
      Thread.onSpinWait();
    }
    released.countDown();

    assertThat(underWay.get().body()).contains("\"allowed\":true");
    stopped.get();
  }

  @Test
  void largeRequestsToOneReviewerLeaveRoomForSmallOnesAndForOtherReviewers() throws Exception {
    String padding = " ".repeat(Body.MAX_BYTES - 1000);
    var filling = post("impatient", "{}" + padding);
    entered.acquire();

    assertThat(post("impatient", "{}" + " ".repeat(70_000)).get().body())
        .isEqualTo("too many large requests at once; try again\n");
    assertThat(post("quick", "{}" + padding).get().statusCode()).isEqualTo(200);
    var small = post("impatient", "{}");
    entered.acquire();

    released.countDown();
    assertThat(List.of(filling.get(), small.get())).allMatch(reply -> reply.statusCode() == 200);
    assertThat(post("impatient", "{}" + padding).get().statusCode())
        .as("the room is given back")
        .isEqualTo(200);
  }

  @Test
  void largeRequestsThatFindNoRoomWaitTheirTurn() throws Exception {
    String large = "{}" + " ".repeat(Body.MAX_BYTES / 2);
    var all = Stream.generate(() -> post("held", large)).limit(5).toList();
    entered.acquire();
    assertThat(post("quick", large).get().statusCode()).isEqualTo(200);
    assertThat(all).noneMatch(CompletableFuture::isDone);

    released.countDown();

    assertThat(all).allMatch(reply -> reply.join().statusCode() == 200);
  }

  @Test
  void largeReviewsThatWaitHoldUpNoOtherReviewersLargeOnes() throws Exception {
    String large = "{}" + " ".repeat(70_000);
    var held = Stream.generate(() -> post("held", large)).limit(4).toList();
    entered.acquire();

    for (int i = 0; i < held.size(); i++) {
      assertThat(post("quick", large).get().statusCode()).isEqualTo(200);
    }

    released.countDown();
    assertThat(held).allMatch(reply -> reply.join().statusCode() == 200);
  }

  @Test
  void anOptionalReviewerLetsThroughWhatIsTooComplexToRead() throws Exception {
    String deep = "{\"a\":".repeat(100) + "1" + "}".repeat(100);

    assertThat(Json.MAPPER.readTree(post("broken", deep).get().body()).get("response"))
        .isEqualTo(json("uid: '7', allowed: true"));
  }

  @Test
  void aBugInAReviewerIsAnErrorThatQuotesNothing() throws Exception {
    HttpResponse<String> reply = post("broken", "{}").get();

    assertThat(reply.statusCode() + " " + reply.body())
        .isEqualTo("500 the webhook met a bug; see its log\n");
  }

  @Test
  void itChoosesChaChaThoughTheClientPrefersAes() throws Exception {
    assertThat(post("quick", "{}").get().sslSession().orElseThrow().getCipherSuite())
        .isEqualTo("TLS_CHACHA20_POLY1305_SHA256");
  }

  private CompletableFuture<HttpResponse<String>> post(String route, String object) {
    String review =
        "{\"apiVersion\":\"admission.k8s.io/v1\",\"request\":{\"uid\":\"7\",\"object\":"
            + object
            + "}}";
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + "/" + route))
            .POST(HttpRequest.BodyPublishers.ofString(review))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
