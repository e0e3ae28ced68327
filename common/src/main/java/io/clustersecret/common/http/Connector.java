package io.clustersecret.common.http;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.io.HttpClientConnectionOperator;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.TimeValue;
import org.jspecify.annotations.Nullable;

/**
 * Opens a connection. The library's own connector needs the module jdk.net, which a small base
 * image lacks. It also goes on after its request is aborted, and then leaks the socket.
 */
final class Connector implements HttpClientConnectionOperator {
  private static final int CONNECT_MILLIS = 10_000;

  private final SSLContext tls;
  private final @Nullable String serverName;

  /** {@code serverName} is the name that the certificate must have; null for the URL's host. */
  Connector(SSLContext tls, @Nullable String serverName) {
    this.tls = tls;
    this.serverName = serverName;
  }

  @Override
  public void connect(
      ManagedHttpClientConnection connection,
      HttpHost host,
      @Nullable InetSocketAddress unusedLocalAddress,
      @Nullable TimeValue unusedTimeout,
      SocketConfig unusedConfig,
      HttpContext context)
      throws IOException {
    InetAddress address = InetAddress.getByName(host.getHostName());
    // Unlike a plain socket, a channel's lets an interrupt end a wait.
    Socket socket = SocketChannel.open().socket();
    try {
      // From here on an abort closes the socket. One may have come during the DNS lookup.
      connection.bind(socket);
      if (Watchdog.of(context).hasAborted()) {
        throw new SocketTimeoutException();
      }
      socket.setTcpNoDelay(true);
      socket.connect(new InetSocketAddress(address, host.getPort()), CONNECT_MILLIS);
      if (host.getSchemeName().equals("https")) {
        upgrade(connection, host, context);
      }
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /** Starts TLS, on a connection to the server or through a proxy's tunnel. */
  @Override
  public void upgrade(ManagedHttpClientConnection connection, HttpHost host, HttpContext context)
      throws IOException {
    Socket plain = connection.getSocket();
    String name = Objects.requireNonNullElse(serverName, host.getHostName());
    SSLSocket socket =
        (SSLSocket) tls.getSocketFactory().createSocket(plain, name, host.getPort(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    Ciphers.preferChaCha(parameters);
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    connection.bind(socket, plain);
  }
}
