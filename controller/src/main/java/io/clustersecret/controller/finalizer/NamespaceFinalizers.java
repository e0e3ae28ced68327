package io.clustersecret.controller.finalizer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.cache.SecretIndex;
import io.clustersecret.controller.cache.SecretRecord;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.queue.Workers;
import java.time.Duration;
import java.util.function.Predicate;

/** Keeps our finalizer on exactly those namespaces that hold a live ClusterSecret's copy. */
public final class NamespaceFinalizers {
  /** A copy that is being recreated or repaired is gone for a moment. */
  private static final Duration SETTLING = Duration.ofSeconds(1);

  private final Api api;
  private final Caches caches;
  private final Metrics metrics;
  private final Predicate<String> eligible;
  private final WorkQueue<String> queue = WorkQueue.ofNames(4);

  /** {@code eligible} says which namespaces may have the finalizer at all. */
  public NamespaceFinalizers(Api api, Caches caches, Metrics metrics, Predicate<String> eligible) {
    this.api = api;
    this.caches = caches;
    this.metrics = metrics;
    this.eligible = eligible;
  }

  public void start(Workers workers) {
    checkAll();
    workers.start(
        "set the finalizers of the namespace", queue, job -> reconcile(job.key()), name -> false);
  }

  public void check(String namespace) {
    queue.add(namespace);
  }

  public void checkAll() {
    caches.namespaces().values().forEach(namespace -> check(namespace.name()));
  }

  public void copyLeft(String name) {
    KnownNamespace namespace = caches.namespaces().get(name);
    if (namespace != null && namespace.view().isTerminating()) {
      check(name);
    } else {
      queue.addAfter(name, SETTLING);
    }
  }

  private void reconcile(String name) throws ApiFailure {
    KnownNamespace known = caches.namespaces().get(name);
    if (known == null) {
      return;
    }
    NamespaceView namespace = known.view();
    boolean needed = eligible.test(name) && holdsCopy(name);
    // Kubernetes takes no new finalizer once the deletion has begun.
    if (needed != namespace.hasFinalizer() && !(needed && namespace.isTerminating())) {
      metrics.count("finalizer", () -> api.send(request(namespace, needed)));
    }
  }

  private boolean holdsCopy(String namespace) {
    SecretIndex secrets = caches.secrets();
    for (String owner : secrets.owners()) {
      Definition live = caches.clusterSecrets().get(owner);
      for (String name : secrets.copyNames(owner)) {
        Place place = new Place(namespace, name);
        SecretRecord secret = secrets.get(place);
        // What we would never delete cannot be a reason to wait.
        if (secret != null
            && secret.isCopyOf(owner)
            && (live == null ? secret.marks().reference() != null : !live.readsFrom(place))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Adds or removes ours, and names no other. */
  static Request request(NamespaceView namespace, boolean add) {
    ObjectNode patch = Json.patchOf(namespace.version());
    patch
        .withObjectProperty("metadata")
        .putArray(add ? "finalizers" : "$deleteFromPrimitiveList/finalizers")
        .add(Marks.FINALIZER);
    return Request.patch(Paths.namespace(namespace.name()), Request.STRATEGIC_PATCH, patch)
        .metadataOnly();
  }
}
