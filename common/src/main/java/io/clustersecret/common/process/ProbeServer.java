package io.clustersecret.common.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.clustersecret.common.kube.Informer;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Gauge;
import io.prometheus.client.exporter.common.TextFormat;
import io.prometheus.client.hotspot.DefaultExports;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Serves /healthz, /readyz and /metrics. */
public final class ProbeServer {
  private static final String PLAIN = "text/plain; charset=utf-8";

  private interface ReplyText {
    void writeTo(Writer body) throws IOException;
  }

  private ProbeServer() {}

  /**
   * Starts serving, for the life of the process.
   *
   * @param notReady why the process is not ready; empty when it is
   */
  public static void start(
      InetSocketAddress address,
      CollectorRegistry registry,
      List<Informer> informers,
      Supplier<Optional<String>> notReady)
      throws IOException {
    DefaultExports.register(registry);
    Gauge.build("clustersecret_build_info", "Always 1.")
        .labelNames("version", "commit")
        .register(registry)
        .labels(Version.NUMBER, Version.COMMIT)
        .set(1);
    Gauge age =
        Gauge.build(
                "clustersecret_watch_age_seconds", "Time since the watch last gave a sign of life.")
            .labelNames("resource")
            .register(registry);
    Gauge up =
        Gauge.build("clustersecret_watch_up", "1 while the watch is following changes.")
            .labelNames("resource")
            .register(registry);

    // A client that never finishes its request must not keep the kubelet's probe waiting.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
    HttpServer server;
    try {
      server = HttpServer.create(address, 0);
    } catch (IOException e) {
      throw new IOException(
          "cannot listen on " + address + " (--metrics-address): " + e.getMessage(), e);
    }
    server.setExecutor(
        new ThreadPoolExecutor(0, 64, 30, TimeUnit.SECONDS, new SynchronousQueue<>()));
    server.createContext(
        "/healthz", exchange -> reply(exchange, 200, PLAIN, body -> body.write("ok\n")));
    server.createContext(
        "/readyz",
        exchange -> {
          Optional<String> reason = notReady.get();
          reply(
              exchange,
              reason.isEmpty() ? 200 : 503,
              PLAIN,
              body -> body.write(reason.orElse("ok") + "\n"));
        });
    server.createContext(
        "/metrics",
        exchange -> {
          // A confined installation has one watch for each namespace. Report the worst of each
          // resource.
          informers.stream()
              .filter(informer -> !informer.isExcused())
              .collect(Collectors.groupingBy(Informer::resource))
              .forEach(
                  (resource, watches) -> {
                    age.labels(resource)
                        .set(
                            watches.stream()
                                    .mapToLong(watch -> watch.age().toMillis())
                                    .max()
                                    .orElseThrow()
                                / 1000.0);
                    up.labels(resource).set(watches.stream().allMatch(Informer::isUp) ? 1 : 0);
                  });
          // Streamed, because the text for thousands of ClusterSecrets has several MiB.
          reply(
              exchange,
              200,
              TextFormat.CONTENT_TYPE_004,
              body -> TextFormat.write004(body, registry.metricFamilySamples()));
        });
    server.start();
  }

  private static void reply(HttpExchange exchange, int code, String type, ReplyText text)
      throws IOException {
    try (exchange) {

      boolean head = exchange.getRequestMethod().equals("HEAD");
      exchange.getResponseHeaders().set("Content-Type", type);
      exchange.sendResponseHeaders(code, head ? -1 : 0);
      if (!head) {
        Writer body = new BufferedWriter(new OutputStreamWriter(exchange.getResponseBody(), UTF_8));
        text.writeTo(body);
        body.flush();
      }
    }
  }
}
