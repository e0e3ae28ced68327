package io.clustersecret.common.http;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.protocol.HttpContext;

/**
 * Closes one request's connection when a step takes too long. A socket's own timeout would not do:
 * it covers no write, and starts again with each byte that arrives.
 */
final class Watchdog {
  interface Step<T> {
    T run() throws IOException;
  }

  private final Cancellable request;
  private volatile boolean aborted;
  private volatile boolean expired;

  Watchdog(Cancellable request, HttpContext context) {
    this.request = request;
    context.setAttribute(Watchdog.class.getName(), this);
  }

  static Watchdog of(HttpContext context) {
    return (Watchdog) context.getAttribute(Watchdog.class.getName());
  }

  <T> T within(Duration limit, Step<T> step) throws IOException {
    Future<?> alarm = Alarms.after(limit, this::expire);
    try {
      return step.run();
    } catch (IOException e) {
      throw expired ? new SocketTimeoutException() : e;
    } catch (RuntimeException e) {
      // The library throws these for some malformed replies, and if it is aborted or interrupted.
      abort();
      throw expired ? new SocketTimeoutException() : new IOException(e);
    } finally {
      alarm.cancel(false);
    }
  }

  /** Closes the connection at once, unless it is back in the pool. Any thread may call it. */
  void abort() {
    aborted = true;
    request.cancel();
  }

  boolean hasAborted() {
    return aborted;
  }

  private void expire() {
    expired = true;
    abort();
  }
}
