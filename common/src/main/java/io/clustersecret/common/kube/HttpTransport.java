package io.clustersecret.common.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.http.Reply;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.time.Uptime;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns an HTTP reply into a body or an {@link ApiFailure}. A subclass sends the request. */
abstract class HttpTransport implements Transport {
  private static final Logger LOG = LoggerFactory.getLogger(HttpTransport.class);
  private static final int LONGEST_STATUS = 64 * 1024;
  private static final long LONGEST_RETRY_AFTER_SECONDS = 300;

  private final String server;
  private final ServerClock clock = new ServerClock(Uptime.CLOCK);

  HttpTransport(String server) {
    // The client refuses a URL with a user in it.
    this.server = server.replaceFirst("://[^/]*@", "://").replaceFirst("/+$", "");
  }

  @Override
  public InstantSource serverClock() {
    return clock;
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    Instant sentAt = Uptime.CLOCK.instant();
    Reply reply;
    try {
      reply = send(request, URI.create(server + request.path()), timeout, patience);
    } catch (IOException e) {
      throw ApiFailure.of(e);
    }
    clock.observe(reply.header("Date"), sentAt);
    LOG.trace("{} answered {}", request, reply.code());
    if (reply.code() / 100 == 2) {
      return reply;
    }
    try (reply) {
      throw ApiFailure.of(reply.code(), status(reply), retryAfter(reply.header("Retry-After")));
    }
  }

  abstract Reply send(Request request, URI uri, Duration timeout, Duration patience)
      throws IOException;

  /** The Status object of a failed request. */
  abstract JsonNode status(InputStream body);

  static JsonNode readStatus(InputStream body) {
    try {
      return Json.MAPPER.readTree(body.readNBytes(LONGEST_STATUS));
    } catch (IOException notAStatus) {
      return MissingNode.getInstance();
    }
  }

  static Duration retryAfter(@Nullable String header) {
    if (header == null || !header.matches("\\d{1,9}")) {
      return Duration.ZERO;
    }
    return Duration.ofSeconds(Math.min(Long.parseLong(header), LONGEST_RETRY_AFTER_SECONDS));
  }
}
