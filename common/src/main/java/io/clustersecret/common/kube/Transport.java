package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.InstantSource;

/** Carries requests to the API server. Tests of logic put scripted replies in its place. */
public interface Transport {
  /**
   * The body of a successful reply.
   *
   * @param timeout how long the reply may take to begin
   * @param patience how long each read of the body may wait
   */
  InputStream open(Request request, Duration timeout, Duration patience) throws IOException;

  /** A parser for the body of this request's reply. */
  default JsonParser parse(Request request, InputStream body) throws IOException {
    return Json.MAPPER.createParser(body);
  }

  /** The API server's clock, as its replies show it. */
  InstantSource serverClock();

  /** fabric8's typed client, on the same connections. */
  KubernetesClient typed(Duration timeout);
}
