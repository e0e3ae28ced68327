package io.clustersecret.common.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.auth.BasicScheme;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.util.TimeValue;
import org.jspecify.annotations.Nullable;

/**
 * HTTP/1.1 connections, on which each request blocks its caller. Nothing is retried, and no
 * redirect is followed. With HTTP/2, one silent connection would hang every request.
 */
public final class Connections {
  /** An API server can send many long warnings. */
  private static final ConnectionPool.HeaderLimits TRUSTED =
      new ConnectionPool.HeaderLimits(1024 * 1024, 255);

  private static final ConnectionPool.HeaderLimits UNTRUSTED =
      new ConnectionPool.HeaderLimits(16 * 1024, 2);

  /** Small, because each watch holds a connection with three such buffers. A body bypasses them. */
  private static final int READ_BUFFER_BYTES = 1024;

  private static final int WRITE_BUFFER_BYTES = 8 * 1024;

  /** An HTTP proxy. {@code authorization} is the value of a Basic header. */
  record Proxy(InetSocketAddress address, @Nullable String authorization) {
    HttpHost host() {
      return new HttpHost(address.getHostString(), address.getPort());
    }

    @Override
    public String toString() {
      return host().toString();
    }
  }

  /** A pool, and the client that draws on it. */
  private record Client(ConnectionPool pool, CloseableHttpClient http) {}

  private final Client forReads;
  private final Client forWrites;
  private final @Nullable Proxy proxy;

  /**
   * For a server that we do not trust. No proxy is used.
   *
   * @param serverName the name that the server's certificate must have; null for the URL's host
   */
  public static Connections toRemote(SSLContext tls, @Nullable String serverName) {
    return new Connections(tls, serverName, UNTRUSTED, null);
  }

  static Connections toLocal(SSLContext tls, @Nullable Proxy proxy) {
    return new Connections(tls, null, TRUSTED, proxy);
  }

  private Connections(
      SSLContext tls,
      @Nullable String serverName,
      ConnectionPool.HeaderLimits limits,
      @Nullable Proxy proxy) {
    this.proxy = proxy;
    forReads = clientOn(new ConnectionPool(tls, serverName, limits, READ_BUFFER_BYTES), proxy);
    forWrites = clientOn(new ConnectionPool(tls, serverName, limits, WRITE_BUFFER_BYTES), proxy);
  }

  private static Client clientOn(ConnectionPool pool, @Nullable Proxy proxy) {
    CloseableHttpClient http =
        HttpClients.custom()
            .setConnectionManager(pool)
            .setProxy(proxy == null ? null : proxy.host())
            .setKeepAliveStrategy((response, context) -> TimeValue.of(ConnectionPool.LONGEST_IDLE))
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setAuthenticationEnabled(false)
                    .setProtocolUpgradeEnabled(false)
                    .build())
            // Or a connection with a client certificate would serve only one request.
            .disableConnectionState()
            .disableAuthCaching()
            .disableAutomaticRetries()
            .disableContentCompression()
            .disableCookieManagement()
            .disableDefaultUserAgent()
            .disableRedirectHandling()
            .build();
    return new Client(pool, http);
  }

  /**
   * {@code timeout} limits the time until the reply begins, and by default each read of its body.
   */
  public Reply send(
      String method,
      URI uri,
      Map<String, List<String>> headers,
      @Nullable HttpEntity body,
      Duration timeout)
      throws IOException {
    HttpUriRequestBase request = new HttpUriRequestBase(method, uri);
    headers.forEach((name, values) -> values.forEach(value -> request.addHeader(name, value)));
    request.setEntity(body);
    Client client = method.equals("GET") ? forReads : forWrites;
    HttpClientContext context = newContext();
    Watchdog watchdog = new Watchdog(request, context);
    ClassicHttpResponse response =
        watchdog.within(timeout, () -> client.http().executeOpen(null, request, context));
    client.pool().sweepLater();
    if ("https".equalsIgnoreCase(uri.getScheme()) && context.getSSLSession() == null) {
      // This is the proxy's own reply. Its 403 or 404 must not pass for the server's.
      watchdog.abort();
      throw new TunnelRefusedException(response.getCode());
    }
    return new Reply(response, watchdog, timeout);
  }

  private HttpClientContext newContext() {
    HttpClientContext context = HttpClientContext.create();
    if (proxy != null && proxy.authorization() != null) {
      byte[] login = Base64.getDecoder().decode(proxy.authorization().replaceFirst("Basic ", ""));
      String[] parts = new String(login, UTF_8).split(":", 2);
      BasicScheme basic = new BasicScheme();
      basic.initPreemptive(
          new UsernamePasswordCredentials(
              parts[0], (parts.length > 1 ? parts[1] : "").toCharArray()));
      context.resetAuthExchange(proxy.host(), basic);
    }
    return context;
  }
}
