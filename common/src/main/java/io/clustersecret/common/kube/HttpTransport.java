package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.time.Uptime;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** fabric8's configuration, authentication and HTTP client, with none of its retries. */
class HttpTransport implements Transport {
  private static final Logger LOG = LoggerFactory.getLogger(HttpTransport.class);
  private static final int LONGEST_STATUS = 64 * 1024;
  private static final int LONGEST_JOINED_BODY = 64 * 1024;
  private static final long LONGEST_RETRY_AFTER_SECONDS = 300;

  /**
   * Runs the HTTP client's callbacks on its own thread. None of ours blocks, so it needs no thread
   * pool.
   */
  static class InlineClientFactory extends JdkHttpClientFactory {
    @Override
    protected java.net.http.HttpClient.Builder createNewHttpClientBuilder() {
      return java.net.http.HttpClient.newBuilder().executor(Runnable::run);
    }
  }

  private final Config config;
  private final HttpClient http;
  private final String server;
  private final ServerClock clock = new ServerClock(Uptime.CLOCK);

  HttpTransport(Config config, String agent) {
    this(config, clientFor(config, agent), config.getMasterUrl());
  }

  HttpTransport(Config config, HttpClient http, String server) {
    this.config = config;
    this.http = http;
    this.server = server.replaceFirst("/+$", "");
  }

  private static HttpClient clientFor(Config config, String agent) {
    // Change the config in place, because a ConfigBuilder would read the proxy from the environment
    // again.
    config.setUserAgent(agent);
    config.setRequestRetryBackoffLimit(0);
    // HTTP/2 shares one connection, so if that went silent, every request would hang.
    config.setHttp2Disable(true);
    return new InlineClientFactory().newBuilder(config).build();
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    Config timed = new ConfigBuilder(config).withRequestTimeout((int) timeout.toMillis()).build();
    return new KubernetesClientImpl(http, timed);
  }

  @Override
  public InstantSource serverClock() {
    return clock;
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    ReplyStream body = newBody(patience);
    Instant sentAt = Uptime.CLOCK.instant();
    CompletableFuture<HttpResponse<AsyncBody>> pending =
        http.consumeBytes(build(request, timeout, patience), body);
    HttpResponse<AsyncBody> response;
    try {
      response = pending.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      pending.cancel(true);
      throw ApiFailure.of(new HttpTimeoutException("no reply"));
    } catch (ExecutionException e) {
      throw ApiFailure.of(Objects.requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      pending.cancel(true);
      Thread.currentThread().interrupt();
      throw ApiFailure.of(e);
    }
    body.attach(response.body());
    clock.observe(response.header("Date"), sentAt);
    LOG.trace("{} answered {}", request, response.code());
    if (response.isSuccessful()) {
      return body;
    }
    try (body) {
      throw ApiFailure.of(
          response.code(), status(body), retryAfter(response.header("Retry-After")));
    }
  }

  HttpRequest build(Request request, Duration timeout, Duration patience) {
    // Newer JDKs apply the request's timeout to the body too, so it must not cut a watch short. For
    // a watch, patience is longer than the whole watch lasts.
    long limit = Math.max(timeout.toMillis(), patience.toMillis());
    HttpRequest.Builder builder =
        http.newHttpRequestBuilder()
            .uri(URI.create(server + request.path()))
            .setHeader("Accept", request.accept())
            .timeout(limit, TimeUnit.MILLISECONDS);
    long length = request.length();
    if (length > LONGEST_JOINED_BODY) {
      List<ByteArrayInputStream> parts =
          request.body().stream().map(ByteArrayInputStream::new).toList();
      InputStream body = new SequenceInputStream(Collections.enumeration(parts));
      builder.method(request.method(), request.contentType(), body, length);
    } else if (request.isWrite()) {
      ByteBuffer body = ByteBuffer.allocate((int) length);
      request.body().forEach(body::put);
      builder.method(request.method(), request.contentType(), new String(body.array(), UTF_8));
    }
    return builder.build();
  }

  ReplyStream newBody(Duration patience) {
    return ReplyStream.withLimitOnEachRead(patience);
  }

  /** The Status object of a failed request. */
  JsonNode status(InputStream body) {
    return readStatus(body);
  }

  static JsonNode readStatus(InputStream body) {
    try {
      return Json.MAPPER.readTree(body.readNBytes(LONGEST_STATUS));
    } catch (IOException notAStatus) {
      return MissingNode.getInstance();
    }
  }

  static Duration retryAfter(@Nullable String header) {
    if (header == null || !header.matches("\\d{1,9}")) {
      return Duration.ZERO;
    }
    return Duration.ofSeconds(Math.min(Long.parseLong(header), LONGEST_RETRY_AFTER_SECONDS));
  }
}
