package io.clustersecret.webhook.server;

import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.http.Ciphers;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Serves the routes over TLS, with a certificate that can be swapped while it runs. */
public final class TlsServer {
  /** The key store never leaves memory; the API merely insists on a password. */
  private static final String PASSWORD = "unused";

  /** Longer than the API server keeps an idle connection, so that it is the one to close it. */
  private static final Duration IDLE = Duration.ofMinutes(2);

  private static final Duration IDLE_WHEN_FULL = Duration.ofSeconds(2);
  private static final Duration DRAIN = Duration.ofSeconds(10);
  static final int MAX_CONNECTIONS = 512;

  private final InetSocketAddress address;
  private final SslContextFactory.Server tls =
      new SslContextFactory.Server() {
        @Override
        public SSLParameters customize(SSLParameters given) {
          SSLParameters parameters = super.customize(given);
          Ciphers.preferChaCha(parameters);
          return parameters;
        }
      };
  private final Javalin javalin;

  public TlsServer(InetSocketAddress address, Routes routes) {
    this.address = address;
    tls.setIncludeProtocols("TLSv1.3", "TLSv1.2");
    tls.setRenegotiationAllowed(false);
    tls.setKeyStorePassword(PASSWORD);
    javalin =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.startup.startupWatcherEnabled = false;
              config.http.compressionStrategy = CompressionStrategy.NONE;
              config.http.prefer405over404 = true;
              config.jetty.threadPool = new QueuedThreadPool(16, 4);
              config.jetty.modifyServer(TlsServer::limit);
              config.jetty.addConnector(this::connector);
              routes.handlers().forEach(config.routes::post);
            });
  }

  /** Serves this certificate on new connections. */
  public void use(ServingCertificate certificate) throws GeneralSecurityException {
    KeyStore keys = certificate.keyStore(PASSWORD.toCharArray());
    if (!tls.isStarted()) {
      tls.setKeyStore(keys);
      return;
    }
    try {
      tls.reload(factory -> factory.setKeyStore(keys));
    } catch (Exception e) {
      throw new GeneralSecurityException(
          "TLS does not take it (" + e.getClass().getSimpleName() + ")", e);
    }
  }

  /** Call {@link #use} first. */
  public void start() throws IOException {
    try {
      javalin.start();
    } catch (RuntimeException e) {
      throw new IOException(
          "cannot listen on " + address + " (--listen-address): " + e.getMessage(), e);
    }
  }

  /** The port that it listens on, once started. */
  public int port() {
    return javalin.port();
  }

  /** Answers the requests that are under way, and then stops. */
  public void stop() {
    javalin.stop();
  }

  private static void limit(Server server) {
    server.setStopTimeout(DRAIN.toMillis());
    server.setHandler(new GracefulHandler());
    NetworkConnectionLimit connections = new NetworkConnectionLimit(MAX_CONNECTIONS, server);
    connections.setEndPointIdleTimeout(IDLE_WHEN_FULL.toMillis());
    server.addBean(connections);
  }

  private ServerConnector connector(Server server, HttpConfiguration http) {
    // Without this, a client that comes by IP address fails Jetty's check of the host name.
    http.addCustomizer(new SecureRequestCustomizer(false));
    http.setSendServerVersion(false);
    ServerConnector connector =
        new ServerConnector(
            server,
            1,
            1,
            new SslConnectionFactory(tls, "http/1.1"),
            new HttpConnectionFactory(http));
    if (address.isUnresolved() || !address.getAddress().isAnyLocalAddress()) {
      connector.setHost(address.getHostString());
    }
    connector.setPort(address.getPort());
    connector.setIdleTimeout(IDLE.toMillis());
    connector.setAcceptQueueSize(MAX_CONNECTIONS);
    return connector;
  }
}
