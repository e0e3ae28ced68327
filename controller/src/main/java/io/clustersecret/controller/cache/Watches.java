package io.clustersecret.controller.cache;

import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.time.Uptime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The informers that fill the {@link Caches}. Some start or widen only when a ClusterSecret needs
 * them.
 */
public final class Watches {
  /** Copies matter more than restarts, so a start does not wait longer for the workloads. */
  private static final Duration WAIT_FOR_WORKLOADS = Duration.ofSeconds(10);

  private final Informer clusterSecrets;
  private final Informer namespaces;
  private final @Nullable Informer configMaps;
  private final List<Informer> always = new ArrayList<>();
  private final List<Informer> workloads = new ArrayList<>();
  private final List<Informer> started = new CopyOnWriteArrayList<>();
  private final AtomicBoolean watchingWorkloads = new AtomicBoolean();

  public Watches(Api api, Caches caches, Settings settings, Duration timeout) {
    clusterSecrets =
        new Informer(api, Paths.CLUSTER_SECRETS, false, timeout, caches.clusterSecrets());
    namespaces = new Informer(api, Paths.NAMESPACES, false, timeout, caches.namespaces());
    always.add(clusterSecrets);
    always.add(namespaces);
    always.add(
        new Informer(
            api,
            Paths.all(Kind.SECRET),
            true,
            timeout,
            caches.feed(Kind.SECRET).and(caches.revisions())));
    // Until a ClusterSecret uses ConfigMaps, only the copies that an earlier one left matter.
    configMaps =
        settings.configMaps()
            ? new Informer(
                    api, Paths.all(Kind.CONFIG_MAP), true, timeout, caches.feed(Kind.CONFIG_MAP))
                .narrowedTo(Marks.SELECTOR)
            : null;
    if (configMaps != null) {
      always.add(configMaps);
    }
    if (settings.pullSecrets()) {
      always.add(new Informer(api, Paths.SERVICE_ACCOUNTS, false, timeout, caches.accounts()));
    }
    if (settings.restarts()) {
      for (WorkloadKind kind : WorkloadKind.values()) {
        workloads.add(
            new Informer(api, Paths.all(kind), false, timeout, caches.workloads().of(kind)));
      }
      caches.workloads().judgeSightBy(this::sightOfWorkloads);
    }
    started.addAll(always);
    caches.reportOutlinesTo(this::watchWhatIsNeeded);
  }

  /** Returns once every cache that copies need is full, however long the API server takes. */
  public void start() throws InterruptedException {
    // The ClusterSecrets say which objects are worth remembering.
    clusterSecrets.start();
    clusterSecrets.awaitSynced();
    always.stream().skip(1).forEach(Informer::start);
    for (Informer informer : always) {
      informer.awaitSynced();
    }
    Instant deadline = Uptime.CLOCK.instant().plus(WAIT_FOR_WORKLOADS);
    for (Informer informer : watchingWorkloads.get() ? workloads : List.<Informer>of()) {
      informer.awaitSynced(deadline);
    }
  }

  public FreshLists namespaces() {
    return namespaces;
  }

  /** A live view. */
  public List<Informer> informers() {
    return Collections.unmodifiableList(started);
  }

  /** Empty when every watch that copies need is up. */
  public Optional<String> trouble() {
    List<String> down =
        always.stream().filter(informer -> !informer.isUp()).map(Informer::resource).toList();
    return down.isEmpty()
        ? Optional.empty()
        : Optional.of("not watching " + String.join(", ", down));
  }

  private void watchWhatIsNeeded(Outline outline) {
    boolean usesConfigMaps =
        outline.target().kind() == Kind.CONFIG_MAP
            || outline.sources().stream().anyMatch(source -> source.kind() == Kind.CONFIG_MAP);
    if (usesConfigMaps && configMaps != null) {
      configMaps.widen();
    }
    if (outline.rollout() != null && !watchingWorkloads.getAndSet(true)) {
      workloads.forEach(Informer::start);
      started.addAll(workloads);
    }
  }

  private Workloads.Sight sightOfWorkloads() {
    if (workloads.stream().allMatch(informer -> informer.isSynced() && informer.isUp())) {
      return Workloads.Sight.CLEAR;
    }
    return workloads.stream().anyMatch(informer -> informer.lastingFailure() != null)
        ? Workloads.Sight.FAILING
        : Workloads.Sight.FILLING;
  }
}
