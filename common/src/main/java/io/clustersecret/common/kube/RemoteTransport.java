package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.http.Connections;
import io.clustersecret.common.http.Reply;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries requests to another cluster. It uses no proxy, follows no redirect, and limits the size
 * and the duration of each reply. It takes nothing from this process's own configuration.
 */
final class RemoteTransport extends HttpTransport {
  static final int LONGEST_REPLY = 4 << 20;

  /** Limits memory, because a parsed tree is many times larger than its JSON text. */
  private static final int MOST_TOKENS = 200_000;

  private static final ObjectMapper LIMITED =
      new ObjectMapper(
          Json.forUsersKeys()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxDocumentLength(LONGEST_REPLY)
                      .maxTokenCount(MOST_TOKENS)
                      .build())
              .build());

  private final Connections connections;
  private final @Nullable String token;
  private final String agent;

  RemoteTransport(URI server, Connections connections, @Nullable String token, String agent) {
    super(server.toString());
    this.connections = connections;
    this.token = token;
    this.agent = agent;
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    if (request.isWrite()) {
      throw new IllegalArgumentException("nothing is written to another cluster");
    }
    if (request.path().contains("&continue=")) {
      // We list one name at a time, and further pages might never end.
      throw new ApiFailure(
          ApiFailure.Reason.ServerError, "its list of one object has a second page");
    }
    return super.open(request, timeout, patience);
  }

  @Override
  public JsonParser parse(Request request, InputStream body) throws IOException {
    return request.accept().equals(Request.JSON)
        ? LIMITED.createParser(body)
        : new VersionsOnly(body);
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    throw new UnsupportedOperationException("fabric8's client could write to the other cluster");
  }

  @Override
  Reply send(Request request, URI uri, Duration timeout, Duration patience) throws IOException {
    Map<String, List<String>> headers =
        Map.of(
            "Accept", List.of(request.accept()),
            "User-Agent", List.of(agent),
            "Authorization", token == null ? List.of() : List.of("Bearer " + token));
    long began = System.nanoTime();
    Reply reply = connections.send("GET", uri, headers, null, timeout);
    return reply.limitTheWhole(patience.minusNanos(System.nanoTime() - began));
  }

  /** Ignores the body of an error, because another cluster's message could quote our token. */
  @Override
  JsonNode status(InputStream body) {
    return MissingNode.getInstance();
  }
}
