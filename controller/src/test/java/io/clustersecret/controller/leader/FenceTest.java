package io.clustersecret.controller.leader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The fence must close by the clock alone. Here the election's thread is stuck, as in a frozen
 * process, so nothing else can stop the writes.
 */
@Timeout(120)
class FenceTest {
  private static final Request READ = Request.get(Paths.NAMESPACES);
  private static final Request WRITE = Request.post(Paths.NAMESPACES, Map.of());

  private final AtomicInteger writes = new AtomicInteger();
  private final CompletableFuture<Void> testIsOver = new CompletableFuture<>();
  private volatile byte[] lease = {};
  private volatile boolean renewing = true;

  @Test
  void writesPassOnlyWhileTheLeaseIsBeingRenewedAndReadsAlways() throws Exception {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.createContext("/apis/coordination.k8s.io", this::answerForTheLease);
    server.createContext(Paths.NAMESPACES, this::answerForTheWork);
    server.start();
    Config config = Config.empty();
    config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort());
    Api api = Api.connect(config, "test", Duration.ofMinutes(1));
    Election election = new Election(api, "home", "lease", "me", Duration.ofSeconds(9));
    Api fenced = api.behind(election.fence());
    FutureTask<Void> running =
        new FutureTask<>(
            () -> {
              election.run(StuckWork::new);
              return null;
            });
    try {
      assertFenced(() -> fenced.send(WRITE));
      assertThat(writes).hasValue(0);

      new Thread(running).start();
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreException(ApiFailure.class)
          .until(() -> fenced.send(WRITE).isObject());

      renewing = false;
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertFenced(() -> fenced.send(WRITE)));
      int before = writes.get();
      assertFenced(() -> fenced.send(WRITE));
      assertThat(fenced.send(READ).isObject()).isTrue();
      assertThat(writes).hasValue(before);
    } finally {
      election.resign();
      testIsOver.complete(null);
      server.stop(0);
    }
    running.get();
  }

  private static void assertFenced(ThrowingCallable write) {
    assertThatThrownBy(write)
        .isInstanceOfSatisfying(
            ApiFailure.class,
            failure -> assertThat(failure.reason()).isEqualTo(ApiFailure.Reason.NotLeader));
  }

  private void answerForTheLease(HttpExchange exchange) throws IOException {
    if (exchange.getRequestMethod().equals("POST")) {
      lease = exchange.getRequestBody().readAllBytes();
    }
    int code = lease.length == 0 ? 404 : 200;
    reply(exchange, renewing ? code : 503, lease);
  }

  private void answerForTheWork(HttpExchange exchange) throws IOException {
    if (!exchange.getRequestMethod().equals("GET")) {
      writes.incrementAndGet();
    }
    reply(exchange, 200, new byte[] {'{', '}'});
  }

  private static void reply(HttpExchange exchange, int code, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(code, 0);
      exchange.getResponseBody().write(body);
    }
  }

  private final class StuckWork implements Election.Work {
    @Override
    public void start() {
      testIsOver.join();
    }

    @Override
    public void stop(Duration grace) {}
  }
}
