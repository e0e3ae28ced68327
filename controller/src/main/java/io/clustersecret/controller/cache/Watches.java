package io.clustersecret.controller.cache;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.rules.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The informers that fill the {@link Caches}. */
public final class Watches {
  private final Informer clusterSecrets;
  private final Informer namespaces;
  private final List<Informer> all = new ArrayList<>();

  public Watches(Api api, Caches caches, Settings settings, Duration timeout) {
    clusterSecrets =
        new Informer(api, Paths.CLUSTER_SECRETS, false, timeout, caches.clusterSecrets());
    namespaces = new Informer(api, Paths.NAMESPACES, false, timeout, caches.namespaces());
    all.add(clusterSecrets);
    all.add(namespaces);
    all.add(new Informer(api, Paths.all(Kind.SECRET), true, timeout, caches.feed(Kind.SECRET)));
    if (settings.configMaps()) {
      // Until a ClusterSecret uses ConfigMaps, only the copies that an earlier one left matter.
      Informer configMaps =
          new Informer(api, Paths.all(Kind.CONFIG_MAP), true, timeout, caches.feed(Kind.CONFIG_MAP))
              .narrowedTo(Marks.SELECTOR);
      caches.reportKindsTo(
          kind -> {
            if (kind == Kind.CONFIG_MAP) {
              configMaps.widen();
            }
          });
      all.add(configMaps);
    }
    if (settings.pullSecrets()) {
      all.add(new Informer(api, Paths.SERVICE_ACCOUNTS, false, timeout, caches.accounts()));
    }
  }

  /** Returns once every cache is full, however long the API server takes. */
  public void start() throws InterruptedException {
    // The ClusterSecrets say which objects are worth remembering.
    clusterSecrets.start();
    clusterSecrets.awaitSynced();
    all.stream().skip(1).forEach(Informer::start);
    for (Informer informer : all) {
      informer.awaitSynced();
    }
  }

  public FreshLists namespaces() {
    return namespaces;
  }

  public List<Informer> informers() {
    return List.copyOf(all);
  }

  /** Empty when every watch is up. */
  public Optional<String> trouble() {
    List<String> down =
        all.stream().filter(informer -> !informer.isUp()).map(Informer::resource).toList();
    return down.isEmpty()
        ? Optional.empty()
        : Optional.of("not watching " + String.join(", ", down));
  }
}
