package io.clustersecret.common.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.ServerSocketChannel;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.io.ConnectionEndpoint;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.util.Timeout;
import org.junit.jupiter.api.Test;

class ConnectionPoolTest {
  @Test
  void aRequestThatWasAbortedDuringItsDnsLookupOpensNoConnection() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocketChannel server =
            ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0));
        ConnectionPool pool =
            new ConnectionPool(
                SSLContext.getDefault(), null, new ConnectionPool.HeaderLimits(100, 0), 1024)) {
      server.configureBlocking(false);
      HttpRoute route = new HttpRoute(new HttpHost(loopback, server.socket().getLocalPort()));
      ConnectionEndpoint endpoint = pool.lease("test", route, null).get(Timeout.ofMinutes(1));
      HttpClientContext context = HttpClientContext.create();
      new Watchdog(() -> true, context).abort();

      assertThatThrownBy(() -> pool.connect(endpoint, null, context))
          .isInstanceOf(SocketTimeoutException.class);
      assertThat(server.accept()).isNull();
    }
  }
}
