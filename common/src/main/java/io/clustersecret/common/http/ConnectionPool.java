package io.clustersecret.common.http;

import java.io.IOException;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolReusePolicy;
import org.apache.hc.core5.pool.PoolStats;
import org.apache.hc.core5.pool.StrictConnPool;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections, and keeps them for a while. It closes them by itself, so it can simply be
 * dropped.
 */
final class ConnectionPool extends PoolingHttpClientConnectionManager {
  /** An idle connection is closed early, because it may have died without our noticing. */
  static final Duration LONGEST_IDLE = Duration.ofSeconds(30);

  /** A connection that was idle for longer is checked first, which costs a millisecond. */
  private static final Duration TRUSTED_IDLE = Duration.ofMillis(500);

  private static final Duration CONNECTING = Duration.ofSeconds(10);
  private static final int BUFFER_BYTES = 8 * 1024;

  /** The limits on a reply's headers, which stay in memory for as long as a watch lasts. */
  record HeaderLimits(int count, int bytesEach) {}

  private final AtomicBoolean sweeping = new AtomicBoolean();

  ConnectionPool(SSLContext tls, @Nullable String serverName, HeaderLimits headers) {
    super(
        new Connector(
            (socket, host, port, attachment, context) ->
                handshake(tls, socket, Objects.requireNonNullElse(serverName, host), port)),
        // The callers' threads limit the number of connections.
        new StrictConnPool<>(
            Integer.MAX_VALUE,
            Integer.MAX_VALUE,
            TimeValue.NEG_ONE_MILLISECOND,
            PoolReusePolicy.LIFO,
            // A graceful close writes to the server, and so could block.
            (connection, mode) -> connection.close(CloseMode.IMMEDIATE),
            null),
        ManagedHttpClientConnectionFactory.builder()
            .http1Config(
                Http1Config.custom()
                    .setBufferSize(BUFFER_BYTES)
                    // Puts a small request's head and body into one TLS record.
                    .setChunkSizeHint(BUFFER_BYTES)
                    .setMaxLineLength(headers.bytesEach())
                    .setMaxHeaderCount(headers.count())
                    .build())
            .build());
    setDefaultSocketConfig(
        SocketConfig.custom().setSoTimeout(Timeout.DISABLED).setSoKeepAlive(false).build());
    setDefaultConnectionConfig(
        ConnectionConfig.custom()
            .setConnectTimeout(Timeout.of(CONNECTING))
            .setValidateAfterInactivity(TimeValue.of(TRUSTED_IDLE))
            .build());
  }

  /** Closes connections as they expire, until none is left. */
  void sweepLater() {
    if (!sweeping.getAndSet(true)) {
      var unused = Alarms.after(LONGEST_IDLE, this::sweep);
    }
  }

  private void sweep() {
    closeExpired();
    sweeping.set(false);
    PoolStats left = getTotalStats();
    if (left.getLeased() + left.getAvailable() > 0) {
      sweepLater();
    }
  }

  private static SSLSocket handshake(SSLContext tls, Socket plain, String serverName, int port)
      throws IOException {
    SSLSocket socket =
        (SSLSocket) tls.getSocketFactory().createSocket(plain, serverName, port, true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  /**
   * Gives up once the request is aborted. The library would go on after a slow DNS lookup, or to
   * the host's next address, and nothing would close that connection.
   */
  private static final class Connector extends DefaultHttpClientConnectionOperator {
    Connector(TlsSocketStrategy tls) {
      super(
          // Unlike a plain socket, a channel's lets an interrupt end a wait.
          socksProxy -> SocketChannel.open().socket(),
          null,
          null,
          scheme -> scheme.equals("https") ? tls : null);
    }

    @Override
    protected void onBeforeSocketConnect(HttpContext context, HttpHost host) {
      requireNotAborted(context);
    }

    @Override
    protected void onAfterSocketConnect(HttpContext context, HttpHost host) {
      requireNotAborted(context);
    }

    private static void requireNotAborted(HttpContext context) {
      if (Watchdog.of(context).hasAborted()) {
        throw new CancellationException();
      }
    }
  }
}
