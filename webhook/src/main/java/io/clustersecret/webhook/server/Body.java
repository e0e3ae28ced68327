package io.clustersecret.webhook.server;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request's body. It is collected without blocking, so a slow client holds no thread. A large
 * body reserves its whole size from {@link BodyBudget} at once, so that two half-read bodies cannot
 * wait for each other's memory.
 */
final class Body implements ReadListener, AutoCloseable {
  /** Room for the API server's largest request, 3 MiB, and for the object that it replaces. */
  static final int MAX_BYTES = 6 << 20;

  /**
   * A body up to this size needs no reservation, so that large requests cannot keep out ordinary
   * ones.
   */
  private static final int FREE_BYTES = 32 * 1024;

  private static final int CHUNK = 16 * 1024;
  private static final Duration ARRIVAL = Duration.ofSeconds(5);

  private final BodyBudget shared;
  private final Duration longestWait;
  private final CompletableFuture<Body> complete = new CompletableFuture<>();
  private final List<byte[]> chunks = new ArrayList<>();

  /** Completes with true when the time is up, and with false when the deadline is cancelled. */
  private CompletableFuture<Boolean> deadline = CompletableFuture.completedFuture(false);

  private @Nullable ServletInputStream input;
  private BodyBudget.@Nullable Ticket ticket;
  private long declared = -1;
  private int length;
  private int unfilled;

  /**
   * The body may wait {@code longestWait} for its reservation. That wait does not count against
   * {@link #ARRIVAL}.
   */
  Body(BodyBudget shared, Duration longestWait) {
    this.shared = shared;
    this.longestWait = longestWait;
  }

  /** Completes when all of it has arrived, or fails with a {@link HttpError}. */
  CompletableFuture<Body> collect(HttpServletRequest request) {
    declared = request.getContentLengthLong();
    if (declared > MAX_BYTES) {
      return CompletableFuture.failedFuture(tooLarge());
    }
    try {
      input = request.getInputStream();
      refuseAfter(ARRIVAL, Body::tooSlow);
      input.setReadListener(this);
    } catch (IOException e) {
      onError(e);
    }
    return complete;
  }

  @Override
  public void onDataAvailable() throws IOException {
    try {
      fill(requireNonNull(input));
    } catch (HttpError refusal) {
      complete.completeExceptionally(refusal);
    }
  }

  @Override
  public void onAllDataRead() {
    cancelDeadline();
    complete.complete(this);
  }

  @Override
  public void onError(Throwable error) {
    complete.completeExceptionally(new HttpError(400, "the request's body broke off"));
  }

  synchronized int length() {
    return length;
  }

  synchronized boolean isLarge() {
    return ticket != null;
  }

  synchronized InputStream open() {
    List<InputStream> parts = new ArrayList<>();
    int left = length;
    for (byte[] chunk : chunks) {
      parts.add(new ByteArrayInputStream(chunk, 0, Math.min(left, chunk.length)));
      left -= Math.min(left, chunk.length);
    }
    return new SequenceInputStream(Collections.enumeration(parts));
  }

  @Override
  public void close() {
    BodyBudget.Ticket held;
    synchronized (this) {
      cancelDeadline();
      chunks.clear();
      held = ticket;
    }
    if (held != null) {
      held.close();
    }
  }

  private synchronized void fill(ServletInputStream stream) throws IOException, HttpError {
    while (!complete.isDone() && !stream.isFinished() && hasRoom() && stream.isReady()) {
      byte[] chunk = chunks.get(chunks.size() - 1);
      int count = Math.max(0, stream.read(chunk, chunk.length - unfilled, unfilled));
      unfilled -= count;
      length += count;
      if (length > MAX_BYTES) {
        throw tooLarge();
      }
    }
  }

  /**
   * Makes sure that the last chunk has space, or returns false while the body waits for its
   * reservation. Nothing is read meanwhile, so the sender waits too.
   */
  private boolean hasRoom() {
    if (unfilled > 0) {
      return true;
    }
    int size = declared < 0 ? CHUNK : (int) Math.min(CHUNK, declared - length + 1);
    if (length + size > FREE_BYTES) {
      if (ticket == null) {
        ticket = shared.ask(declared < 0 ? MAX_BYTES : (int) declared, this::resume);
        if (!ticket.isGranted()) {
          refuseAfter(longestWait, Body::tooMany);
        }
      }
      if (!ticket.isGranted()) {
        return false;
      }
    }
    chunks.add(new byte[size]);
    unfilled = size;
    return true;
  }

  private void resume() {
    // The caller is the thread of another request, which still has its own reply to send.
    var unused =
        CompletableFuture.runAsync(
            () -> {
              refuseAfter(ARRIVAL, Body::tooSlow);
              try {
                onDataAvailable();
              } catch (IOException e) {
                onError(e);
              }
            });
  }

  /** Replaces the last deadline. */
  private synchronized void refuseAfter(Duration limit, Supplier<HttpError> refusal) {
    cancelDeadline();
    deadline = new CompletableFuture<>();
    var unused =
        deadline
            .completeOnTimeout(true, limit.toMillis(), TimeUnit.MILLISECONDS)
            .thenAccept(
                expired -> {
                  if (expired) {
                    complete.completeExceptionally(refusal.get());
                  }
                });
  }

  private synchronized void cancelDeadline() {
    deadline.complete(false);
  }

  private static HttpError tooSlow() {
    return new HttpError(
        408, "the request's body took more than " + ARRIVAL.toSeconds() + " seconds to arrive");
  }

  private static HttpError tooMany() {
    return new HttpError(503, "too many large requests at once; try again");
  }

  private static HttpError tooLarge() {
    return new HttpError(413, "the request is larger than " + (MAX_BYTES >> 20) + " MiB");
  }
}
