package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.common.time.Uptime;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Carries requests to {@code kubectl proxy} on a Unix socket, where no timeout may run while a
 * person logs in. It speaks HTTP/1.0, in which a reply's body is simply the rest of the connection.
 */
final class KubectlTransport implements Transport {
  private static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.\\d (\\d{3})");

  private final Path socket;
  private final BooleanSupplier loggingIn;
  private final String agent;
  private final ServerClock clock = new ServerClock(Uptime.CLOCK);

  KubectlTransport(Path socket, BooleanSupplier loggingIn, String agent) {
    this.socket = socket;
    this.loggingIn = loggingIn;
    this.agent = agent;
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    Instant sentAt = Uptime.CLOCK.instant();
    SocketStream connection = SocketStream.connect(socket, timeout, loggingIn);
    try {
      connection.write(head(request).getBytes(UTF_8));
      for (byte[] part : request.body()) {
        connection.write(part);
      }
      InputStream reply = new BufferedInputStream(connection);
      int code = readCode(reply);
      Map<String, String> headers = readHeaders(reply);
      if (isKubectlsOwn(code, headers)) {
        throw new ApiFailure(
            ApiFailure.Reason.Unreachable,
            "kubectl could not reach the API server, and says why above");
      }
      clock.observe(headers.get("Date"), sentAt);
      connection.setPatience(patience);
      if (code / 100 != 2) {
        throw ApiFailure.of(
            code,
            HttpTransport.readStatus(reply),
            HttpTransport.retryAfter(headers.get("Retry-After")));
      }
      return reply;
    } catch (IOException e) {
      connection.close();
      throw ApiFailure.of(e);
    }
  }

  @Override
  public InstantSource serverClock() {
    return clock;
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    throw new UnsupportedOperationException("fabric8's client cannot use a Unix socket");
  }

  private String head(Request request) {
    String body =
        request.isWrite()
            ? "Content-Type: %s\r\nContent-Length: %s\r\n"
                .formatted(request.contentType(), request.length())
            : "";
    // URI refuses a path with a space or a line break, which would end the request's line.
    return "%s %s HTTP/1.0\r\nHost: localhost\r\nUser-Agent: %s\r\nAccept: %s\r\n%s\r\n"
        .formatted(
            request.method(),
            URI.create(request.path()).toASCIIString(),
            agent,
            request.accept(),
            body);
  }

  /** The API server gives every reply an Audit-Id. kubectl's own errors are plain text. */
  private static boolean isKubectlsOwn(int code, Map<String, String> headers) {
    return code == 500
        && !headers.containsKey("Audit-Id")
        && headers.getOrDefault("Content-Type", "").startsWith("text/plain");
  }

  private static int readCode(InputStream reply) throws IOException {
    Matcher status = STATUS_LINE.matcher(readLine(reply));
    if (!status.lookingAt()) {
      throw new ProtocolException();
    }
    return Integer.parseInt(status.group(1));
  }

  private static Map<String, String> readHeaders(InputStream reply) throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = readLine(reply); !line.isEmpty(); line = readLine(reply)) {
      String[] field = line.split(":", 2);
      headers.put(field[0], field[field.length - 1].strip());
    }
    return headers;
  }

  private static String readLine(InputStream reply) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = reply.read(); next != '\n'; next = reply.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }
}
