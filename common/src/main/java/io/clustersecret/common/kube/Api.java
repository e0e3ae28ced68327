package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.text.Json;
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
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends requests to the API server. fabric8 brings configuration, authentication and transport. Its
 * typed operations are not used for Secrets: they read before they write, hold whole lists in
 * memory, and put the server's text, values included, into exceptions.
 */
public final class Api {
  private static final Logger LOG = LoggerFactory.getLogger(Api.class);
  private static final int LONGEST_STATUS = 64 * 1024;
  private static final int LONGEST_JOINED_BODY = 64 * 1024;
  private static final long LONGEST_RETRY_AFTER_SECONDS = 300;

  /** Reads one JSON value; the parser stands on its first token. */
  public interface Reader<T> {
    T read(JsonParser json) throws IOException;
  }

  /** Sees each request just before it is sent, and may delay or refuse it. */
  public interface Gate {
    void admit(Request request) throws ApiFailure;
  }

  public static final Reader<JsonNode> TREE = Json.MAPPER::readTree;

  private final Config config;
  private final HttpClient http;
  private final String server;
  private final Duration timeout;
  private final Gate gate;

  /** Nothing that reads a reply blocks, so the client needs no threads to hand its work to. */
  private static final class InlineClientFactory extends JdkHttpClientFactory {
    @Override
    protected java.net.http.HttpClient.Builder createNewHttpClientBuilder() {
      return java.net.http.HttpClient.newBuilder().executor(Runnable::run);
    }
  }

  private Api(Config config, HttpClient http, Duration timeout, Gate gate) {
    this.config = config;
    this.http = http;
    this.server = config.getMasterUrl().replaceFirst("/+$", "");
    this.timeout = timeout;
    this.gate = gate;
  }

  /**
   * Prepares a client; nothing is sent yet.
   *
   * @param agent also our name as a field manager
   */
  public static Api connect(Config base, String agent, Duration timeout) {
    Config config =
        new ConfigBuilder(base)
            .withUserAgent(agent)
            .withRequestRetryBackoffLimit(0)
            // With HTTP/2, one silent connection would take every request with it.
            .withHttp2Disable(true)
            .build();
    return new Api(
        config, new InlineClientFactory().newBuilder(config).build(), timeout, request -> {});
  }

  /** The same connections, with one more gate after those that it has. */
  public Api behind(Gate next) {
    return new Api(
        config,
        http,
        timeout,
        request -> {
          gate.admit(request);
          next.admit(request);
        });
  }

  public Api withTimeout(Duration other) {
    return new Api(config, http, other, gate);
  }

  /**
   * fabric8's typed client on the same connections, for objects that hold no secret. No gate sees
   * it.
   */
  public KubernetesClient typed() {
    Config timed = new ConfigBuilder(config).withRequestTimeout((int) timeout.toMillis()).build();
    return new KubernetesClientImpl(http, timed);
  }

  public JsonNode send(Request request) throws ApiFailure {
    return send(request, TREE);
  }

  public <T> T send(Request request, Reader<T> reader) throws ApiFailure {
    try (InputStream reply = open(request, timeout);
        JsonParser json = Json.MAPPER.createParser(reply)) {
      json.nextToken();
      T result = reader.read(json);
      // Only a connection that was read to the end can be used again.
      json.nextToken();
      return result;
    } catch (IOException e) {
      throw ApiFailure.of(e);
    }
  }

  /** As {@link #send}, but an object that does not exist is an answer. */
  public <T> Optional<T> find(Request request, Reader<T> reader) throws ApiFailure {
    try {
      return Optional.of(send(request, reader));
    } catch (ApiFailure e) {
      if (e.reason() == ApiFailure.Reason.NotFound) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public Optional<JsonNode> find(Request request) throws ApiFailure {
    return find(request, TREE);
  }

  /** Hands over the items one by one, page by page, and returns the list's resourceVersion. */
  public <T> String list(Request request, int firstPage, Reader<T> reader, Consumer<T> items)
      throws ApiFailure {
    return Pages.read(this, request, firstPage, reader, items);
  }

  /** The body of a successful reply, whose reads wait no longer than {@code patience}. */
  InputStream open(Request request, Duration patience) throws IOException {
    gate.admit(request);
    ReplyStream body = new ReplyStream(patience);
    CompletableFuture<HttpResponse<AsyncBody>> pending = http.consumeBytes(build(request), body);
    HttpResponse<AsyncBody> response;
    try {
      response = pending.get();
    } catch (ExecutionException e) {
      throw ApiFailure.of(Objects.requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      pending.cancel(true);
      Thread.currentThread().interrupt();
      throw ApiFailure.of(e);
    }
    body.attach(response.body());
    LOG.trace("{} answered {}", request, response.code());
    if (response.isSuccessful()) {
      return body;
    }
    try (body) {
      throw ApiFailure.of(
          response.code(), status(body), retryAfter(response.header("Retry-After")));
    }
  }

  private HttpRequest build(Request request) {
    HttpRequest.Builder builder =
        http.newHttpRequestBuilder()
            .uri(URI.create(server + request.path()))
            .setHeader("Accept", request.accept())
            .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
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

  private static JsonNode status(InputStream body) {
    try {
      return Json.MAPPER.readTree(body.readNBytes(LONGEST_STATUS));
    } catch (IOException notAStatus) {
      return MissingNode.getInstance();
    }
  }

  private static Duration retryAfter(@Nullable String header) {
    if (header == null || !header.matches("\\d{1,9}")) {
      return Duration.ZERO;
    }
    return Duration.ofSeconds(Math.min(Long.parseLong(header), LONGEST_RETRY_AFTER_SECONDS));
  }
}
