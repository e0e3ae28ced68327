package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.http.BlockingClient;
import io.clustersecret.common.http.BodyParts;
import io.clustersecret.common.http.Reply;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Carries requests to our own cluster, with fabric8's configuration and none of its retries. */
final class LocalTransport extends HttpTransport {
  private static final JsonFactory FOR_WATCHES =
      WatchParsers.from(new JsonFactoryBuilder(Json.MAPPER.getFactory()));

  private final Config config;
  private final BlockingClient http;

  LocalTransport(Config config, String agent) {
    super(config.getMasterUrl());
    // Change the config in place, because a ConfigBuilder would read the proxy from the environment
    // again.
    config.setUserAgent(agent);
    config.setRequestRetryBackoffLimit(0);
    this.config = config;
    this.http = BlockingClient.of(config);
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    Config timed = new ConfigBuilder(config).withRequestTimeout((int) timeout.toMillis()).build();
    return new KubernetesClientImpl(http, timed);
  }

  @Override
  public JsonParser parse(Request request, InputStream body) throws IOException {
    return request.isWatch() ? FOR_WATCHES.createParser(body) : super.parse(request, body);
  }

  @Override
  Reply send(Request request, URI uri, Duration timeout, Duration patience) throws IOException {
    HttpRequest.Builder builder =
        http.newHttpRequestBuilder()
            .uri(uri)
            .setHeader("Accept", request.accept())
            .timeout(timeout.toNanos(), TimeUnit.NANOSECONDS);
    if (request.isWrite()) {
      builder.method(
          request.method(), request.contentType(), new BodyParts(request.body()), request.length());
    }
    return http.open(builder.build()).limitEachRead(patience);
  }

  @Override
  JsonNode status(InputStream body) {
    return readStatus(body);
  }
}
