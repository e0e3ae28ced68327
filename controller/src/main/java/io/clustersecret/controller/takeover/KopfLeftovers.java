package io.clustersecret.controller.takeover;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.rival.Repairs;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes what kopf, the Python operator's framework, leaves on a ClusterSecret. Nobody else would
 * release its finalizer, and one of its annotations holds a second copy of the data. Its status
 * goes when we write ours.
 */
public final class KopfLeftovers implements Reconciler<String> {
  private static final Logger LOG = LoggerFactory.getLogger(KopfLeftovers.class);
  private static final String FINALIZER = "kopf.zalando.org/KopfFinalizerMarker";

  private final Api api;
  private final Cache<CachedClusterSecret> clusterSecrets;
  private final Metrics metrics;

  private final Repairs<String> repairs;
  private boolean warned;

  public KopfLeftovers(
      Api api, Cache<CachedClusterSecret> clusterSecrets, Metrics metrics, InstantSource clock) {
    this.repairs = new Repairs<>(clock);
    this.api = api;
    this.clusterSecrets = clusterSecrets;
    this.metrics = metrics;
  }

  public static boolean areOn(CachedClusterSecret cached) {
    return cached.finalizers().contains(FINALIZER) || !cached.kopfAnnotations().isEmpty();
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure, NotYet {
    String name = job.key();
    CachedClusterSecret cached = clusterSecrets.get(name);
    if (cached == null || !areOn(cached)) {
      return;
    }
    giveWayToKopf(cached);
    ObjectNode patch = cached.version().newPatch();
    ObjectNode metadata = patch.withObjectProperty("metadata");
    // The finalizer goes alone and first, because that write does not need the webhook.
    if (cached.finalizers().contains(FINALIZER)) {
      ArrayNode others = metadata.putArray("finalizers");
      cached.finalizers().stream()
          .filter(finalizer -> !finalizer.equals(FINALIZER))
          .forEach(others::add);
    } else {
      cached.kopfAnnotations().forEach(metadata.putObject("annotations")::putNull);
    }
    metrics.count(
        "takeover",
        () ->
            api.send(
                Request.patch(Paths.clusterSecret(name), Request.MERGE_PATCH, patch)
                    .metadataOnly()));
    repairs.disturbed(name, null);
    repairs.wrote(name, cached.edition().uid());
  }

  private void giveWayToKopf(CachedClusterSecret cached) throws NotYet {
    Optional<Duration> delay = repairs.delay(cached.name(), cached.edition().uid());
    if (delay.isPresent()) {
      if (!warned) {
        warned = true;
        LOG.warn(
            "kopf's marks keep coming back to the ClusterSecret {}; stop the Python operator",
            cached.name());
      }
      throw NotYet.before(delay.get());
    }
  }
}
