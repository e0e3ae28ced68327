package io.clustersecret.controller.cache;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Uptime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The informers that fill the {@link Caches}. Some start or widen only when a ClusterSecret needs
 * them.
 */
public final class Watches {

  /** A first list of Secrets that takes longer than this goes on beside a head start. */
  private static final Duration BEFORE_HEAD_START = Duration.ofSeconds(2);

  private final Api api;
  private final Caches caches;
  private final Duration timeout;
  private final Informer clusterSecrets;
  private final Informer namespaces;

  /** The watch of Secrets that covers our own namespace, and unless we are confined, all others. */
  private @Nullable Informer secrets;

  private final List<Informer> configMaps = new ArrayList<>();
  private final List<Informer> neededForCopies = new ArrayList<>();

  private final List<Informer> workloads = new ArrayList<>();
  private final List<Informer> pods = new ArrayList<>();

  /** By the part of the scope that each covers. One is removed when it starts. */
  private final Map<String, Informer> unstartedQuotas = new ConcurrentHashMap<>();

  private final List<Informer> started = new CopyOnWriteArrayList<>();
  private final AtomicBoolean watchingConsumers = new AtomicBoolean();

  public Watches(Api api, Caches caches, Settings settings, Duration timeout) {
    this.api = api;
    this.caches = caches;
    this.timeout = timeout;
    clusterSecrets =
        new Informer(api, Paths.CLUSTER_SECRETS, false, timeout, caches.clusterSecrets());
    namespaces = new Informer(api, Paths.NAMESPACES, false, timeout, caches.namespaces());
    neededForCopies.add(clusterSecrets);
    neededForCopies.add(namespaces);
    settings.scope().parts().forEach(part -> prepare(part, settings));
    neededForCopies.addAll(configMaps);

    started.addAll(neededForCopies);
    caches.reportOutlinesTo(this::watchWhatIsNeeded);
    caches.quotas().watchBy(this::watchQuotas);
  }

  /**
   * Returns once every cache that copies need is full, however long the API server takes. Only a
   * slow list of all Secrets may still be under way: see {@link #secrets()}.
   */
  public void start() throws InterruptedException {
    // ClusterSecrets come first, because they decide which objects the index keeps.
    clusterSecrets.start();
    clusterSecrets.awaitSynced();
    neededForCopies.stream().skip(1).forEach(Informer::start);
    Instant slowAt = Uptime.CLOCK.instant().plus(BEFORE_HEAD_START);
    for (Informer informer : neededForCopies) {
      if (caches.scope().isConfined() || !informer.equals(secrets)) {
        informer.awaitSynced();
      }
    }
    Informer ofSecrets = secrets();
    ofSecrets.awaitSynced(slowAt);
    if (ofSecrets.lastingFailure() != null) {
      ofSecrets.awaitSynced();
    }
  }

  public Informer secrets() {
    return requireNonNull(secrets);
  }

  public FreshLists namespaces() {
    return namespaces;
  }

  /** The informers in use. The list grows when the watches of consumers or quotas start. */
  public List<Informer> informers() {
    return Collections.unmodifiableList(started);
  }

  /** Names the watches that copies need and that are down; empty if there are none. */
  public Optional<String> trouble() {
    List<String> down =
        neededForCopies.stream()
            .filter(informer -> !informer.isUp() && !informer.isExcused())
            .map(Informer::resource)
            .distinct()
            .toList();
    return down.isEmpty()
        ? Optional.empty()
        : Optional.of("not watching " + String.join(", ", down));
  }

  /** Makes the informers of one namespace, or of all together. */
  private void prepare(String part, Settings settings) {
    Store ofObjects = caches.feed(Kind.SECRET, part);
    if (coversHome(part)) {
      // Registrations are updated first, because the work that the feed triggers asks whether a
      // Secret is one.
      ofObjects =
          caches.registrations().and(ofObjects).and(caches.revisions()).and(caches.records());
    }
    Informer ofSecrets = informer(part, Paths.all(Kind.SECRET, part), true, ofObjects);
    if (coversHome(part)) {
      secrets = ofSecrets;
    }
    neededForCopies.add(ofSecrets);
    if (settings.configMaps()) {
      // Until a ClusterSecret uses ConfigMaps, only the copies that an earlier one left matter.
      configMaps.add(
          informer(part, Paths.all(Kind.CONFIG_MAP, part), true, caches.feed(Kind.CONFIG_MAP, part))
              .narrowedTo(Marks.SELECTOR));
    }
    if (settings.pullSecrets()) {
      neededForCopies.add(
          informer(part, Paths.serviceAccounts(part), false, caches.accounts().part(part)));
    }
    // No copy depends on this watch, so a refusal of it is not reported as a lack of rights.
    Informer ofQuotas =
        new Informer(api, Paths.quotas(part), false, timeout, caches.quotas().part(part));
    unstartedQuotas.put(part, coversHome(part) ? ofQuotas.optional() : optionalIn(part, ofQuotas));
    if (settings.restarts()) {
      for (WorkloadKind kind : WorkloadKind.values()) {
        Store store = caches.workloads().of(kind).part(part);
        workloads.add(ofConsumers(part, Paths.all(kind, part), store, false, ofSecrets));
      }
      pods.add(ofConsumers(part, Paths.livePods(part), caches.pods().part(part), true, ofSecrets));
    }
  }

  /**
   * Makes an informer whose failure affects only its namespace. The one that covers our own
   * namespace is required, because the revisions, records and registrations are there.
   */
  private Informer informer(String part, String path, boolean metadataOnly, Store store) {
    Informer informer = new Informer(api, path, metadataOnly, timeout, store);
    return coversHome(part)
        ? informer
        : optionalIn(part, informer).reportingTo(caches.forbidden().of(part, informer.resource()));
  }

  private static Informer optionalIn(String namespace, Informer informer) {
    return informer.oneOfMany(informer.resource() + " in " + namespace).optional();
  }

  private Informer ofConsumers(
      String part, String path, Store store, boolean ofPods, Informer secrets) {
    ConsumerWatches.Monitor monitor = caches.consumerWatches().add(part, ofPods);
    Informer.Health rights = coversHome(part) ? failure -> {} : checkingOnRefusal(secrets);
    return informer(part, path, false, store.and(monitor))
        .reportingTo(
            failure -> {
              monitor.changed(failure);
              rights.changed(failure);
            });
  }

  /**
   * Has the Secrets listed again when a watch of consumers is refused. That refusal alone must not
   * stop the copies. But the whole Role may be gone, which an open watch of Secrets would not
   * notice.
   */
  private static Informer.Health checkingOnRefusal(Informer secrets) {
    AtomicBoolean refused = new AtomicBoolean();
    return failure -> {
      if (failure == null) {
        refused.set(false);
      } else if (failure.isLackOfRights() && !refused.getAndSet(true)) {
        secrets.requestListAfter(Moment.now());
      }
    };
  }

  private boolean coversHome(String part) {
    return Scope.covers(part, caches.revisions().namespace());
  }

  private void watchQuotas(String namespace) {
    Informer informer = unstartedQuotas.remove(caches.scope().partOf(namespace));
    if (informer != null) {
      informer.start();
      started.add(informer);
    }
  }

  private void watchWhatIsNeeded(Outline outline) {
    boolean usesConfigMaps =
        outline.target().kind() == Kind.CONFIG_MAP
            || outline.sources().stream()
                .anyMatch(source -> !source.isRemote() && source.kind() == Kind.CONFIG_MAP);
    if (usesConfigMaps) {
      configMaps.forEach(Informer::widen);
    }
    if (outline.rollout() == null) {
      return;
    }
    if (watchingConsumers.getAndSet(true)) {
      // The last list skipped the Pods that use a name which is new to us.
      pods.forEach(
          informer -> informer.requestListAfter(caches.pods().followedSince(outline.target())));
    } else {
      List<Informer> all = Stream.concat(workloads.stream(), pods.stream()).toList();
      all.forEach(Informer::start);
      started.addAll(all);
    }
  }
}
