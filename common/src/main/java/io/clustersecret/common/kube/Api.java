package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.http.Connections;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to the API server. fabric8 brings configuration, authentication and transport. Its
 * typed operations are not used for Secrets: they read before they write, hold whole lists in
 * memory, and put the server's text, values included, into exceptions.
 */
public final class Api {

  /** Reads one JSON value; the parser stands on its first token. */
  public interface Reader<T> {
    T read(JsonParser json) throws IOException;
  }

  /** Sees each request just before it is sent, and may refuse it. */
  public interface Gate {
    void admit(Request request) throws ApiFailure;
  }

  public static final Reader<JsonNode> TREE =
      json -> Json.MAPPER.readTree(new ShallowFieldSets(json));

  private final Transport transport;
  private final Duration timeout;
  private final Gate gate;

  private Api(Transport transport, Duration timeout, Gate gate) {
    this.transport = transport;
    this.timeout = timeout;
    this.gate = gate;
  }

  /** Reads one of fabric8's models. Only for objects that hold no secret. */
  public static <T> Reader<T> model(Class<T> type) {
    return json -> Json.MAPPER.readValue(json, type);
  }

  /**
   * Prepares a client; nothing is sent yet.
   *
   * @param agent the User-Agent, from which the API server also takes our name as a field manager
   */
  public static Api connect(Config base, String agent, Duration timeout) {
    return over(new LocalTransport(base, agent), timeout);
  }

  /**
   * A client for another cluster. We do not trust that server, so the size and the duration of each
   * reply are limited.
   *
   * @param token null if the connections have a client certificate that says who we are
   */
  public static Api connectRemote(
      URI server, Connections connections, @Nullable String token, String agent, Duration timeout) {
    return over(new RemoteTransport(server, connections, token, agent), timeout);
  }

  /**
   * A client of the {@code kubectl proxy} on this Unix socket.
   *
   * @param loggingIn whether kubectl waits for a credential helper, which no timeout limits
   */
  public static Api connectThroughKubectl(
      Path socket, BooleanSupplier loggingIn, String agent, Duration timeout) {
    return over(new KubectlTransport(socket, loggingIn, agent), timeout);
  }

  public static Api over(Transport transport, Duration timeout) {
    return new Api(transport, timeout, request -> {});
  }

  /** The same connections, with one more gate after those that it has. */
  public Api behind(Gate next) {
    return new Api(
        transport,
        timeout,
        request -> {
          gate.admit(request);
          next.admit(request);
        });
  }

  /** The API server's clock, as its replies show it. */
  public InstantSource serverClock() {
    return transport.serverClock();
  }

  public Api withTimeout(Duration other) {
    return new Api(transport, other, gate);
  }

  /** fabric8's typed client on the same connections, for the Lease. No gate sees it. */
  public KubernetesClient typed() {
    return transport.typed(timeout);
  }

  public JsonNode send(Request request) throws ApiFailure {
    return send(request, TREE);
  }

  public <T> T send(Request request, Reader<T> reader) throws ApiFailure {
    try (InputStream reply = open(request, timeout);
        JsonParser json = parse(request, reply)) {
      if (json.nextToken() == null) {
        throw new ApiFailure(ApiFailure.Reason.Unreachable, "the API server's reply is empty");
      }
      T result = reader.read(json);
      // Only a connection that was read to the end can be used again.
      json.nextToken();
      return result;
    } catch (IOException e) {
      throw ApiFailure.of(e);
    }
  }

  /** As {@link #send}, but returns empty if the object does not exist. */
  public <T> Optional<T> find(Request request, Reader<T> reader) throws ApiFailure {
    try {
      return Optional.of(send(request, reader));
    } catch (ApiFailure e) {
      if (e.reason() == ApiFailure.Reason.NotFound) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public Optional<JsonNode> find(Request request) throws ApiFailure {
    return find(request, TREE);
  }

  /** Hands over the items one by one, page by page, and returns the list's resourceVersion. */
  public <T> String list(Request request, int firstPage, Reader<T> reader, Consumer<T> items)
      throws ApiFailure {
    return Pages.read(this, request, firstPage, reader, items);
  }

  /** The body of a successful reply, whose reads wait no longer than {@code patience}. */
  InputStream open(Request request, Duration patience) throws IOException {
    gate.admit(request);
    return transport.open(request, timeout, patience);
  }

  JsonParser parse(Request request, InputStream body) throws IOException {
    return transport.parse(request, body);
  }
}
