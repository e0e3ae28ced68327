package io.clustersecret.common.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A reply's body, read as it arrives. It holds only a few buffers however long the reply is, and a
 * read gives up when the connection has been silent for too long.
 */
final class ReplyStream extends InputStream implements AsyncBody.Consumer<List<ByteBuffer>> {
  private static final int READ_AHEAD = 8;

  /** Gives the deadline for a read that begins now, by {@link System#nanoTime}. */
  private final LongSupplier deadline;

  private final Deque<ByteBuffer> buffers = new ArrayDeque<>();
  private @Nullable AsyncBody body;
  private boolean paused;
  private boolean ended;
  private @Nullable Throwable failure;

  private ReplyStream(LongSupplier deadline) {
    this.deadline = deadline;
  }

  static ReplyStream withLimitOnEachRead(Duration patience) {
    return new ReplyStream(() -> System.nanoTime() + patience.toNanos());
  }

  /** For a server that might send its reply a byte at a time. */
  static ReplyStream withLimitOnTheWhole(Duration patience) {
    long end = System.nanoTime() + patience.toNanos();
    return new ReplyStream(() -> end);
  }

  void attach(AsyncBody source) {
    synchronized (this) {
      body = source;
    }
    var unused = source.done().whenComplete((done, error) -> end(error));
    source.consume();
  }

  @Override
  public void consume(List<ByteBuffer> chunk, AsyncBody source) {
    boolean room;
    synchronized (this) {
      buffers.addAll(chunk);
      room = buffers.size() < READ_AHEAD;
      paused = !room;
      notifyAll();
    }
    if (room) {
      source.consume();
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    AsyncBody resume = null;
    int count;
    synchronized (this) {
      ByteBuffer buffer = nextBuffer();
      if (buffer == null) {
        return -1;
      }
      count = Math.min(length, buffer.remaining());
      buffer.get(into, offset, count);
      if (!buffer.hasRemaining()) {
        buffers.remove();
      }
      if (paused && buffers.size() < READ_AHEAD / 2) {
        paused = false;
        resume = body;
      }
    }
    if (resume != null) {
      resume.consume();
    }
    return count == 0 && length > 0 ? read(into, offset, length) : count;
  }

  /** Any thread may close it; a reader then fails, once it has had what was buffered. */
  @Override
  public void close() {
    AsyncBody unfinished;
    synchronized (this) {
      if (ended) {
        return;
      }
      unfinished = body;
      end(new InterruptedIOException());
    }
    if (unfinished != null) {
      unfinished.cancel();
    }
  }

  private synchronized void end(@Nullable Throwable error) {
    if (!ended) {
      ended = true;
      failure = error;
      notifyAll();
    }
  }

  private @Nullable ByteBuffer nextBuffer() throws IOException {
    long end = deadline.getAsLong();
    while (buffers.isEmpty() && !ended) {
      long left = end - System.nanoTime();
      if (left <= 0) {
        throw new ApiFailure(ApiFailure.Reason.Unreachable, "the connection went silent");
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    if (buffers.isEmpty() && failure != null) {
      throw ApiFailure.of(failure);
    }
    return buffers.peek();
  }
}
