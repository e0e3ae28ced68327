package io.clustersecret.common.http;

import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.jspecify.annotations.Nullable;

/**
 * A reply whose body is read as it arrives. Its connection is used again only if the body is read
 * to the end.
 */
public final class Reply extends InputStream {
  private final ClassicHttpResponse response;
  private final InputStream body;
  private final Watchdog watchdog;
  private Supplier<Duration> readLimit;

  Reply(ClassicHttpResponse response, Watchdog watchdog, Duration patience) throws IOException {
    this.response = response;
    this.body =
        response.getEntity() == null ? nullInputStream() : response.getEntity().getContent();
    this.watchdog = watchdog;
    this.readLimit = () -> patience;
  }

  public int code() {
    return response.getCode();
  }

  public @Nullable String header(String name) {
    Header header = response.getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  public Reply limitEachRead(Duration patience) {
    readLimit = () -> patience;
    return this;
  }

  /** For a server that might send its reply a byte at a time. */
  public Reply limitTheWhole(Duration patience) {
    long end = System.nanoTime() + patience.toNanos();
    readLimit = () -> Duration.ofNanos(end - System.nanoTime());
    return this;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    Duration limit = readLimit.get();
    if (limit.isNegative()) {
      throw new SocketTimeoutException();
    }
    return watchdog.within(limit, () -> body.read(into, offset, length));
  }

  /** Any thread may close it. A reader then fails, once it has had what was buffered. */
  @Override
  public void close() {
    // Closing the body would wait for the rest of it, and a watch's can take a minute.
    watchdog.abort();
  }

  Map<String, List<String>> headers() {
    Map<String, List<String>> headers = new LinkedHashMap<>();
    for (Header header : response.getHeaders()) {
      headers.computeIfAbsent(header.getName(), name -> new ArrayList<>(1)).add(header.getValue());
    }
    return headers;
  }
}
