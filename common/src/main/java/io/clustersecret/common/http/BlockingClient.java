package io.clustersecret.common.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.jspecify.annotations.Nullable;

/**
 * fabric8's HTTP client, on our {@link Connections}. fabric8 adds credentials and renews tokens.
 * Each request runs on its caller's thread, so every future is complete when it is returned.
 */
public final class BlockingClient
    extends StandardHttpClient<BlockingClient, HttpClient.Factory, BlockingClient.ClientBuilder> {
  /** For the one request that fabric8 sends without a timeout: the renewal of an OIDC token. */
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  private static final HttpClient.Factory FACTORY = ClientBuilder::new;

  private final Connections connections;

  private BlockingClient(ClientBuilder builder, Connections connections) {
    super(builder, new AtomicBoolean());
    this.connections = connections;
  }

  public static BlockingClient of(Config config) {
    return (BlockingClient) FACTORY.newBuilder(config).build();
  }

  /** The caller reads the reply's body, and closes it. */
  public Reply open(HttpRequest request) throws IOException {
    try {
      return ((BlockingResponse) consumeBytes(request, (bytes, body) -> {}).join()).reply();
    } catch (CompletionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }

  @Override
  public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(
      StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    Duration timeout = Objects.requireNonNullElse(request.getTimeout(), DEFAULT_TIMEOUT);
    try {
      Reply reply =
          connections.send(
              request.method(), request.uri(), request.headers(), entityOf(request), timeout);
      return CompletableFuture.completedFuture(
          new BlockingResponse(request, reply.limitTheWhole(timeout), consumer));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public CompletableFuture<WebSocketResponse> buildWebSocketDirect(
      StandardWebSocketBuilder socket, WebSocket.Listener listener) {
    throw new UnsupportedOperationException("our watches are plain HTTP requests");
  }

  @Override
  protected void doClose() {
    // Connections close themselves once they are idle.
  }

  private static @Nullable HttpEntity entityOf(StandardHttpRequest request) {
    StandardHttpRequest.BodyContent body = request.body();
    if (body == null) {
      return null;
    }
    ContentType type = ContentType.parse(request.getContentType());
    if (body instanceof StandardHttpRequest.InputStreamBodyContent stream) {
      return new EntityTemplate(
          stream.getLength(), type, ((BodyParts) stream.getContent())::writeTo);
    }
    return new ByteArrayEntity(
        body instanceof StandardHttpRequest.ByteArrayBodyContent bytes
            ? bytes.getContent()
            : request.bodyString().getBytes(UTF_8),
        type);
  }

  /** fabric8 fills this from the kubeconfig, and copies it to derive a client. */
  static final class ClientBuilder
      extends StandardHttpClientBuilder<BlockingClient, HttpClient.Factory, ClientBuilder> {
    ClientBuilder() {
      super(FACTORY);
    }

    @Override
    public BlockingClient build() {
      if (client != null) {
        return new BlockingClient(this, client.connections);
      }
      Connections.Proxy proxy =
          proxyAddress == null ? null : new Connections.Proxy(proxyAddress, proxyAuthorization);
      return new BlockingClient(this, Connections.toLocal(requireNonNull(sslContext), proxy));
    }

    @Override
    protected ClientBuilder newInstance(HttpClient.Factory factory) {
      return new ClientBuilder();
    }
  }
}
