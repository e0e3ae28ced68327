package io.clustersecret.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * Stands in for another cluster behind a proxy that adds nearly 16 KiB of headers, which no real
 * API server sends. It has a Secret of every name in the namespace {@code vault}. Those named
 * {@code large-*} hold 1 MiB, and the list of {@code large-0} has nearly 4 MiB. It needs only the
 * JDK, so that a Pod can run this one class file.
 */
public final class PaddingServer implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;

  public PaddingServer(byte[] keyStore, InetSocketAddress address)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(new ByteArrayInputStream(keyStore), new char[0]);
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, new char[0]);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    server = HttpsServer.create(address, 512);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.setExecutor(threads);
    server.createContext("/", PaddingServer::answer);
    server.start();
  }

  /** For a Pod. Takes the key store's file and the port. */
  public static void main(String[] arguments) throws Exception {
    var unused =
        new PaddingServer(
            Files.readAllBytes(Path.of(arguments[0])),
            new InetSocketAddress(Integer.parseInt(arguments[1])));
  }

  public int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private static void answer(HttpExchange exchange) throws IOException {
    String query = Objects.requireNonNullElse(exchange.getRequestURI().getQuery(), "");
    if (query.contains("watch=true")) {
      for (int i = 0; i < 4; i++) {
        exchange.getResponseHeaders().set("Padding-" + i, "x".repeat(4000));
      }
      stayOpen(exchange, Long.parseLong(query.replaceFirst(".*timeoutSeconds=(\\d+).*", "$1")));
      return;
    }
    String name = exchange.getRequestURI().getPath().replaceFirst(".*/", "");
    String secret =
        """
        {"metadata": {"namespace": "vault", "name": "%s", "resourceVersion": "7"}, "data": {"a": "%s"}}
        """
            .formatted(name, "eHh4".repeat(name.startsWith("large-") ? (1 << 20) / 3 : 1));
    String list =
        """
        {"metadata": {"resourceVersion": "7"}, "items": [{"metadata": {"resourceVersion": "7", "annotations": {"a": "%s"}}}]}
        """
            .formatted("x".repeat(query.contains("=large-0") ? (4 << 20) - 1000 : 1));
    try (exchange) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write((query.isEmpty() ? secret : list).getBytes(UTF_8));
    }
  }

  /** Ends the watch on time, as an API server does. One that outlives its time counts as silent. */
  private static void stayOpen(HttpExchange watch, long seconds) throws IOException {
    try (watch) {
      watch.sendResponseHeaders(200, 0);
      watch.getResponseBody().flush();
      TimeUnit.SECONDS.sleep(seconds);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }
}
