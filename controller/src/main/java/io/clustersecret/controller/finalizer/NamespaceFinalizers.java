package io.clustersecret.controller.finalizer;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.rival.Repairs;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Keeps our finalizer on exactly those namespaces that hold a live ClusterSecret's copy. */
public final class NamespaceFinalizers implements Reconciler<String> {
  /** Long enough to delete the copies that Kubernetes has left in a namespace. */
  private static final Duration REVOCATION = Duration.ofSeconds(30);

  /** Hears, after each job, whether we have failed to release the namespace. */
  public interface Listener {
    void cannotRelease(NamespaceView namespace, String why);

    void clearFailure(String namespace);
  }

  private final Api api;
  private final Caches caches;
  private final Outcomes outcomes;
  private final Listener listener;
  private final Metrics metrics;
  private final Predicate<String> eligible;
  private final InstantSource clock;
  private final Repairs<String> repairs;
  private final Map<String, Instant> abandonedSince = new ConcurrentHashMap<>();

  /** {@code eligible} says which namespaces may have the finalizer at all. */
  public NamespaceFinalizers(
      Api api,
      Caches caches,
      Outcomes outcomes,
      Listener listener,
      Metrics metrics,
      Predicate<String> eligible,
      InstantSource clock) {
    this.api = api;
    this.caches = caches;
    this.outcomes = outcomes;
    this.listener = listener;
    this.metrics = metrics;
    this.eligible = eligible;
    this.clock = clock;
    this.repairs = new Repairs<>(clock);
  }

  /** Notes a lost finalizer, with no editor: Kubernetes does not record who removes a field. */
  public void disturbed(String namespace) {
    repairs.disturbed(namespace, null);
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure, NotYet {
    String name = job.key();
    KnownNamespace known = caches.namespaces().get(name);
    NamespaceView namespace = known == null ? null : known.view();
    boolean needed = namespace != null && eligible.test(name) && isNeededOn(namespace);
    // Kubernetes takes no new finalizer once the deletion has begun.
    boolean wrong =
        namespace != null
            && needed != namespace.hasFinalizer()
            && !(needed && namespace.isTerminating());
    Optional<Duration> delay =
        namespace != null && wrong && !namespace.isTerminating()
            ? repairs.delay(name, needed)
            : Optional.empty();
    String advice =
        "our finalizer; stop it, or set the chart's controller.namespaceFinalizers=false";
    outcomes.contest(name, delay.isPresent() ? repairs.explain(name, advice) : null);
    if (delay.isPresent()) {
      throw NotYet.before(delay.get());
    }
    if (namespace != null && wrong) {
      write(job, namespace, needed);
    } else if (namespace != null
        && namespace.hasFinalizer()
        && namespace.phase() == NamespaceView.Phase.ABANDONED) {
      throw awaitRevocation(namespace);
    }
    abandonedSince.remove(name);
    listener.clearFailure(name);
  }

  private boolean isNeededOn(NamespaceView namespace) {
    if (caches.forbidden().contains(namespace.name())) {
      // Our Role goes with its namespace. Without it we can neither see nor revoke a copy.
      return namespace.hasFinalizer() && !namespace.isTerminating();
    }
    return caches.objects().anyIn(namespace.name(), this::isOursToRevoke);
  }

  private void write(Job<String> job, NamespaceView namespace, boolean add) throws ApiFailure {
    try {
      metrics.count("finalizer", () -> api.send(request(namespace, add), JsonParser::skipChildren));
      repairs.wrote(namespace.name(), add);
    } catch (ApiFailure e) {
      if (!add && job.isWorthReporting(e)) {
        listener.cannotRelease(namespace, e.getMessage());
      }
      throw e;
    }
  }

  /** Kubernetes has finished with the namespace, which now waits for us to delete its copies. */
  private NotYet awaitRevocation(NamespaceView namespace) {
    Instant now = clock.instant();
    Instant since = abandonedSince.computeIfAbsent(namespace.name(), name -> now);
    if (!now.isBefore(since.plus(REVOCATION))) {
      listener.cannotRelease(
          namespace, "a copy is left, whose deletion is refused or waits for someone's finalizer");
    }
    return NotYet.before(REVOCATION);
  }

  /** An object that we would never delete is no reason for its namespace to wait. */
  private boolean isOursToRevoke(Place place, CachedObject secret) {
    String owner = secret.marks().owner();
    if (owner == null) {
      return false;
    }
    CachedClusterSecret live = caches.clusterSecrets().get(owner);
    return live == null ? secret.marks().reference() != null : !live.sources().contains(place);
  }

  /** A patch that adds or removes our finalizer, and leaves the others alone. */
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
