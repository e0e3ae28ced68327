package io.clustersecret.e2e.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.text.Json;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Plays the kubelet: it reports each new Pod as running and ready. */
final class ReadyPods implements Store, AutoCloseable {
  private final Api api;
  private final Informer pods;

  ReadyPods(Api api) {
    this.api = api;
    pods = new Informer(api, Paths.livePods(Scope.EVERYWHERE), false, Duration.ofMinutes(5), this);
    pods.start();
  }

  @Override
  public void put(JsonNode pod) {
    if (!pod.at("/status/phase").asText().equals("Pending")) {
      return;
    }
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    ObjectNode patch = Json.object();
    ObjectNode status = patch.putObject("status").put("phase", "Running");
    status
        .putArray("conditions")
        .addObject()
        .put("type", "Ready")
        .put("status", "True")
        .put("lastTransitionTime", now);
    status
        .putArray("containerStatuses")
        .addObject()
        .put("name", "app")
        .put("ready", true)
        .withObject("/state/running")
        .put("startedAt", now);
    String path =
        Paths.namespace(pod.at("/metadata/namespace").asText())
            + "/pods/"
            + pod.at("/metadata/name").asText();
    try {
      api.find(Request.patch(path + "/status", Request.MERGE_PATCH, patch).metadataOnly());
    } catch (ApiFailure e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void beginList() {}

  @Override
  public void remove(JsonNode pod) {}

  @Override
  public void endList(ResourceVersion version) {}

  @Override
  public void close() {
    pods.close();
  }
}
