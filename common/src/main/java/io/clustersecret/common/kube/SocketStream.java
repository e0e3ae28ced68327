package io.clustersecret.common.kube;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A connection to a Unix socket, on which no read or write waits for ever. */
final class SocketStream extends InputStream {
  /** How often a wait asks whether it is excused. */
  private static final long SLICE_MILLIS = 200;

  private final SocketChannel channel;
  private final Selector selector;
  private final BooleanSupplier excused;
  private Duration patience;

  private SocketStream(SocketChannel channel, Duration patience, BooleanSupplier excused)
      throws IOException {
    this.channel = channel;
    this.selector = Selector.open();
    this.patience = patience;
    this.excused = excused;
    channel.configureBlocking(false);
  }

  /** Time does not count against {@code patience} while {@code excused} is true. */
  static SocketStream connect(Path socket, Duration patience, BooleanSupplier excused)
      throws IOException {
    return new SocketStream(
        SocketChannel.open(UnixDomainSocketAddress.of(socket)), patience, excused);
  }

  void setPatience(Duration patience) {
    this.patience = patience;
  }

  void write(byte[] bytes) throws IOException {
    for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
      if (channel.write(rest) == 0) {
        waitFor(SelectionKey.OP_WRITE);
      }
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    ByteBuffer room = ByteBuffer.wrap(bytes, offset, length);
    int count;
    while ((count = channel.read(room)) == 0 && length > 0) {
      waitFor(SelectionKey.OP_READ);
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      selector.close();
    }
  }

  private void waitFor(int operation) throws IOException {
    channel.register(selector, operation);
    long since = System.nanoTime();
    while (selector.select(ready -> {}, SLICE_MILLIS) == 0) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException();
      }
      if (excused.getAsBoolean()) {
        since = System.nanoTime();
      } else if (System.nanoTime() - since >= patience.toNanos()) {
        throw new SocketTimeoutException();
      }
    }
  }
}
