package io.clustersecret.common.http;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolReusePolicy;
import org.apache.hc.core5.pool.PoolStats;
import org.apache.hc.core5.pool.StrictConnPool;
import org.apache.hc.core5.util.TimeValue;
import org.jspecify.annotations.Nullable;

/** Keeps connections for a while. It closes them by itself, so it can simply be dropped. */
final class ConnectionPool extends PoolingHttpClientConnectionManager {
  /** An idle connection is closed early, because it may have died without our noticing. */
  static final Duration LONGEST_IDLE = Duration.ofSeconds(30);

  /** A connection that was idle for longer is checked first, which costs a millisecond. */
  private static final Duration TRUSTED_IDLE = Duration.ofMillis(500);

  /**
   * A reply's headers stay in memory for as long as a watch lasts.
   *
   * @param bytes of all the headers before the body
   * @param trailers how many may follow it; Kubernetes sends none
   */
  record HeaderLimits(int bytes, int trailers) {}

  private final AtomicBoolean sweeping = new AtomicBoolean();

  ConnectionPool(
      SSLContext tls, @Nullable String serverName, HeaderLimits headers, int bufferBytes) {
    super(
        new Connector(tls, serverName),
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
                    .setBufferSize(bufferBytes)
                    // Puts a small request's head and body into one TLS record.
                    .setChunkSizeHint(bufferBytes)
                    .setMaxLineLength(headers.bytes())
                    .setMaxHeaderCount(headers.trailers() + 1)
                    .build())
            .responseParserFactory(config -> new HeadParser(headers.bytes()))
            .build());

    setDefaultConnectionConfig(
        ConnectionConfig.custom().setValidateAfterInactivity(TimeValue.of(TRUSTED_IDLE)).build());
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
}
