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
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A request's body. It is collected without blocking, so a slow client holds no thread, and only as
 * much memory as it has sent.
 */
final class Body implements ReadListener, AutoCloseable {
  /** Room for the API server's largest request, 3 MiB, and for the object that it replaces. */
  static final int MAX_BYTES = 6 << 20;

  /** So much is always to be had, so that large requests cannot keep out ordinary ones. */
  private static final int FREE_BYTES = 32 * 1024;

  private static final int CHUNK = 16 * 1024;
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  private final Semaphore shared;
  private final CompletableFuture<Body> complete = new CompletableFuture<>();
  private final List<byte[]> chunks = new ArrayList<>();
  private @Nullable ServletInputStream input;
  private long declared = -1;
  private int length;
  private int room;
  private int capacity;
  private int borrowed;

  Body(Semaphore shared) {
    this.shared = shared;
  }

  /** Completes when all of it has arrived, or fails with a {@link Refusal} or a timeout. */
  CompletableFuture<Body> collect(HttpServletRequest request) {
    declared = request.getContentLengthLong();
    if (declared > MAX_BYTES) {
      return CompletableFuture.failedFuture(tooLarge());
    }
    try {
      ServletInputStream stream = request.getInputStream();
      input = stream;
      stream.setReadListener(this);
    } catch (IOException e) {
      onError(e);
    }
    return complete.isDone()
        ? complete
        : complete.orTimeout(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
  }

  static Refusal tooSlow() {
    return new Refusal(
        408, "the request's body took more than " + DEADLINE.toSeconds() + " seconds to arrive");
  }

  @Override
  public void onDataAvailable() throws IOException {
    try {
      fill(requireNonNull(input));
    } catch (Refusal refusal) {
      complete.completeExceptionally(refusal);
    }
  }

  private synchronized void fill(ServletInputStream stream) throws IOException, Refusal {
    while (!complete.isDone() && !stream.isFinished() && stream.isReady()) {
      if (room == 0) {
        grow();
      }
      byte[] chunk = chunks.get(chunks.size() - 1);
      int count = Math.max(0, stream.read(chunk, chunk.length - room, room));
      room -= count;
      length += count;
      if (length > MAX_BYTES) {
        throw tooLarge();
      }
    }
  }

  private void grow() throws Refusal {
    int size = declared < 0 ? CHUNK : (int) Math.min(CHUNK, declared - length + 1);
    if (capacity + size > FREE_BYTES) {
      if (!shared.tryAcquire(size)) {
        throw new Refusal(503, "too many large requests at once; try again");
      }
      borrowed += size;
    }
    chunks.add(new byte[size]);
    capacity += size;
    room = size;
  }

  @Override
  public void onAllDataRead() {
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
    return borrowed > 0;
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
  public synchronized void close() {
    chunks.clear();
    shared.release(borrowed);
    borrowed = 0;
  }

  private static Refusal tooLarge() {
    return new Refusal(413, "the request is larger than " + (MAX_BYTES >> 20) + " MiB");
  }
}
