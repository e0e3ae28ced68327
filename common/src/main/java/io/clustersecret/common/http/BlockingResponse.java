package io.clustersecret.common.http;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpHeaders;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link Reply} as fabric8 wants it. It hands over its whole body at once, so it suits no watch.
 */
final class BlockingResponse extends StandardHttpHeaders
    implements HttpResponse<AsyncBody>, AsyncBody {
  private final HttpRequest request;
  private final Reply reply;
  private final AsyncBody.Consumer<List<ByteBuffer>> consumer;
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private boolean consumed;

  BlockingResponse(
      HttpRequest request, Reply reply, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    super(reply.headers());
    this.request = request;
    this.reply = reply;
    this.consumer = consumer;
  }

  Reply reply() {
    return reply;
  }

  @Override
  public int code() {
    return reply.code();
  }

  @Override
  public AsyncBody body() {
    return this;
  }

  @Override
  public HttpRequest request() {
    return request;
  }

  @Override
  public Optional<HttpResponse<?>> previousResponse() {
    return Optional.empty();
  }

  @Override
  public void consume() {
    // The consumer calls this again, to ask for more.
    if (consumed) {
      return;
    }
    consumed = true;
    try (reply) {
      consumer.consume(List.of(ByteBuffer.wrap(reply.readAllBytes())), this);
      done.complete(null);
    } catch (Exception e) {
      done.completeExceptionally(e);
    }
  }

  @Override
  public CompletableFuture<Void> done() {
    return done;
  }

  @Override
  public void cancel() {
    reply.close();
    done.cancel(false);
  }
}
