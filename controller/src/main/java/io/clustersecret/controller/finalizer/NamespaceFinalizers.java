package io.clustersecret.controller.finalizer;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.copy.SecretRecord;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.Reconciler;
import java.util.function.Predicate;

/** Keeps our finalizer on exactly those namespaces that hold a live ClusterSecret's copy. */
public final class NamespaceFinalizers implements Reconciler<String> {
  private final Api api;
  private final Caches caches;
  private final Metrics metrics;
  private final Predicate<String> eligible;

  /** {@code eligible} says which namespaces may have the finalizer at all. */
  public NamespaceFinalizers(Api api, Caches caches, Metrics metrics, Predicate<String> eligible) {
    this.api = api;
    this.caches = caches;
    this.metrics = metrics;
    this.eligible = eligible;
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure {
    String name = job.key();
    KnownNamespace known = caches.namespaces().get(name);
    if (known == null) {
      return;
    }
    NamespaceView namespace = known.view();
    boolean needed = eligible.test(name) && caches.secrets().anyIn(name, this::isOursToRevoke);
    // Kubernetes takes no new finalizer once the deletion has begun.
    if (needed != namespace.hasFinalizer() && !(needed && namespace.isTerminating())) {
      metrics.count(
          "finalizer", () -> api.send(request(namespace, needed), JsonParser::skipChildren));
    }
  }

  /** A Secret that we would never delete is no reason for its namespace to wait. */
  private boolean isOursToRevoke(Place place, SecretRecord secret) {
    String owner = secret.marks().owner();
    if (owner == null) {
      return false;
    }
    Definition live = caches.clusterSecrets().get(owner);
    return live == null ? secret.marks().reference() != null : !live.sources().contains(place);
  }

  /** Adds or removes ours, and names no other. */
  static Request request(NamespaceView namespace, boolean add) {
    ObjectNode patch = namespace.version().newPatch();
    patch
        .withObjectProperty("metadata")
        .putArray(add ? "finalizers" : "$deleteFromPrimitiveList/finalizers")
        .add(Marks.FINALIZER);
    return Request.patch(Paths.namespace(namespace.name()), Request.STRATEGIC_PATCH, patch)
        .metadataOnly();
  }
}
