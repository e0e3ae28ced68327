package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.clustersecret.common.http.Connections;
import io.clustersecret.common.http.Reply;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.http.MessageConstraintException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another cluster's reply must not hold a job for long, nor fill our memory after its body. */
@Timeout(120)
class RemoteTransportTest {
  @Test
  void aReplyThatTricklesForEverTimesOut() throws Exception {
    try (ScriptedServer server =
        new ScriptedServer(
            ServerSocketFactory.getDefault(),
            connection -> {
              ScriptedServer.readHead(connection);
              ScriptedServer.write(connection, "HTTP/1.1 200 OK\r\n\r\n{");
              while (!connection.isClosed()) {
                ScriptedServer.write(connection, " ");
                Thread.sleep(20);
              }
            })) {
      Api api =
          Api.connectRemote(
              URI.create("http://127.0.0.1:" + server.port()),
              Connections.toRemote(SSLContext.getDefault(), null),
              null,
              "test",
              Duration.ofMillis(500));

      assertThatThrownBy(() -> api.send(Request.get(Paths.NAMESPACES)))
          .isInstanceOf(ApiFailure.class)
          .hasMessageContaining("Timeout");
    }
  }

  @Test
  void twoLongTrailersPass() throws Exception {
    assertThat(bodyBefore(2, 16_000)).isEqualTo("{}");
  }

  @ParameterizedTest
  @CsvSource({"3, 1", "1, 17000"})
  void moreOrLongerTrailersEndTheReply(int count, int bytes) {
    assertThatThrownBy(() -> bodyBefore(count, bytes))
        .isInstanceOf(MessageConstraintException.class);
  }

  private static String bodyBefore(int trailers, int bytesEach) throws Exception {
    String text =
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n"
            + ("Padding: " + "x".repeat(bytesEach) + "\r\n").repeat(trailers)
            + "\r\n";
    try (ScriptedServer server =
        new ScriptedServer(
            ServerSocketFactory.getDefault(),
            connection -> {
              ScriptedServer.readHead(connection);
              ScriptedServer.write(connection, text);
            })) {
      URI uri = URI.create("http://127.0.0.1:" + server.port());
      Connections connections = Connections.toRemote(SSLContext.getDefault(), null);
      try (Reply reply = connections.send("GET", uri, Map.of(), null, Duration.ofMinutes(1))) {
        return new String(reply.readAllBytes(), UTF_8);
      }
    }
  }
}
