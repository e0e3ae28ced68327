package io.clustersecret.controller.takeover;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.controller.cache.Definition;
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
  private final Cache<Definition> definitions;
  private final Metrics metrics;

  private final Repairs<String> repairs;
  private boolean warned;

  public KopfLeftovers(
      Api api, Cache<Definition> definitions, Metrics metrics, InstantSource clock) {
    this.repairs = new Repairs<>(clock);
    this.api = api;
    this.definitions = definitions;
    this.metrics = metrics;
  }

  public static boolean areOn(Definition definition) {
    return definition.finalizers().contains(FINALIZER) || !definition.kopfAnnotations().isEmpty();
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure, NotYet {
    String name = job.key();
    Definition definition = definitions.get(name);
    if (definition == null || !areOn(definition)) {
      return;
    }
    giveWayToKopf(definition);
    ObjectNode patch = definition.version().newPatch();
    ObjectNode metadata = patch.withObjectProperty("metadata");
    // The finalizer goes alone and first, because that write does not need the webhook.
    if (definition.finalizers().contains(FINALIZER)) {
      ArrayNode others = metadata.putArray("finalizers");
      definition.finalizers().stream()
          .filter(finalizer -> !finalizer.equals(FINALIZER))
          .forEach(others::add);
    } else {
      definition.kopfAnnotations().forEach(metadata.putObject("annotations")::putNull);
    }
    metrics.count(
        "takeover",
        () ->
            api.send(
                Request.patch(Paths.clusterSecret(name), Request.MERGE_PATCH, patch)
                    .metadataOnly()));
    repairs.disturbed(name, null);
    repairs.wrote(name, definition.edition().uid());
  }

  private void giveWayToKopf(Definition definition) throws NotYet {
    Optional<Duration> delay = repairs.delay(definition.name(), definition.edition().uid());
    if (delay.isPresent()) {
      if (!warned) {
        warned = true;
        LOG.warn(
            "kopf's marks keep coming back to the ClusterSecret {}; stop the Python operator",
            definition.name());
      }
      throw NotYet.before(delay.get());
    }
  }
}
