package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import javax.net.ssl.SSLContext;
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

  RemoteTransport(URI server, SSLContext tls, @Nullable String token, String agent) {
    super(Config.empty(), clientFor(tls, token, agent), server.toString());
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
  ReplyStream newBody(Duration patience) {
    return ReplyStream.withLimitOnTheWhole(patience);
  }

  /** Ignores the body of an error, because another cluster's message could quote our token. */
  @Override
  JsonNode status(InputStream body) {
    return MissingNode.getInstance();
  }

  private static HttpClient clientFor(SSLContext tls, @Nullable String token, String agent) {
    InlineClientFactory factory =
        new InlineClientFactory() {
          @Override
          protected java.net.http.HttpClient.Builder createNewHttpClientBuilder() {
            return super.createNewHttpClientBuilder().sslContext(tls);
          }
        };
    Interceptor headers =
        new Interceptor() {
          @Override
          public void before(BasicBuilder sent, HttpRequest request, RequestTags tags) {
            sent.setHeader("User-Agent", agent);
            if (token != null) {
              sent.setHeader("Authorization", "Bearer " + token);
            }
          }
        };
    HttpClient.Builder builder = factory.newBuilder();
    return builder
        .proxyType(HttpClient.ProxyType.DIRECT)
        .preferHttp11()
        .tag(new RequestConfigBuilder().withRequestRetryBackoffLimit(0).build())
        .addOrReplaceInterceptor("headers", headers)
        .build();
  }
}
