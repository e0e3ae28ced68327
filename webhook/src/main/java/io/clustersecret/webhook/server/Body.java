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
 * A request's body. It is collected without blocking, so a slow client holds no thread. A large one
 * takes {@link Room} for all of itself once it proves large, so no two can each hold half and wait.
 */
final class Body implements ReadListener, AutoCloseable {
  /** Room for the API server's largest request, 3 MiB, and for the object that it replaces. */
  static final int MAX_BYTES = 6 << 20;

  /** So much is always to be had, so that large requests cannot keep out ordinary ones. */
  private static final int FREE_BYTES = 32 * 1024;

  private static final int CHUNK = 16 * 1024;
  private static final Duration ARRIVAL = Duration.ofSeconds(5);

  private final Room shared;
  private final Duration longestWait;
  private final CompletableFuture<Body> complete = new CompletableFuture<>();
  private final List<byte[]> chunks = new ArrayList<>();

  /** Completes with true when the time is up, and with false when the clock is stopped. */
  private CompletableFuture<Boolean> deadline = CompletableFuture.completedFuture(false);

  private @Nullable ServletInputStream input;
  private Room.@Nullable Ticket ticket;
  private long declared = -1;
  private int length;
  private int unfilled;

  /** {@code longestWait} for room does not count against the time to arrive. */
  Body(Room shared, Duration longestWait) {
    this.shared = shared;
    this.longestWait = longestWait;
  }

  /** Completes when all of it has arrived, or fails with a {@link Refusal}. */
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
    } catch (Refusal refusal) {
      complete.completeExceptionally(refusal);
    }
  }

  @Override
  public void onAllDataRead() {
    stopClock();
    complete.complete(this);
  }

  @Override
  public void onError(Throwable error) {
    complete.completeExceptionally(new Refusal(400, "the request's body broke off"));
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
    Room.Ticket held;
    synchronized (this) {
      stopClock();
      chunks.clear();
      held = ticket;
    }
    if (held != null) {
      held.close();
    }
  }

  private synchronized void fill(ServletInputStream stream) throws IOException, Refusal {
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

  /** False if it must wait. Nothing is read meanwhile, so the sender waits too. */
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
    // Not on the caller's thread, which has an answer of its own to send.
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
  private synchronized void refuseAfter(Duration limit, Supplier<Refusal> refusal) {
    stopClock();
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

  private synchronized void stopClock() {
    deadline.complete(false);
  }

  private static Refusal tooSlow() {
    return new Refusal(
        408, "the request's body took more than " + ARRIVAL.toSeconds() + " seconds to arrive");
  }

  private static Refusal tooMany() {
    return new Refusal(503, "too many large requests at once; try again");
  }

  private static Refusal tooLarge() {
    return new Refusal(413, "the request is larger than " + (MAX_BYTES >> 20) + " MiB");
  }
}
