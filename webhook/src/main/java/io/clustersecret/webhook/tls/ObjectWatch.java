package io.clustersecret.webhook.tls;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.ResourceVersion;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Tells whether one object may have changed, so that nothing polls it while it is at rest. */
final class ObjectWatch {
  private final Informer informer;
  private final AtomicBoolean changed = new AtomicBoolean(true);

  ObjectWatch(Api api, String collection, String name, Duration watchTimeout, Runnable onChange) {
    Cache<ResourceVersion> versions =
        new Cache<>(
            (object, previous) -> ResourceVersion.of(object),
            (key, before, after) -> {
              changed.set(true);
              onChange.run();
            });
    String path = Paths.with(collection, "fieldSelector", "metadata.name=" + name);
    informer = new Informer(api, path, true, watchTimeout, versions);
    informer.start();
  }

  /**
   * Whether the object must be read again. This clears the change, so a caller whose read fails
   * must call {@link #markChanged}.
   */
  boolean takeChange() {
    return changed.getAndSet(false) || !informer.isUp();
  }

  void markChanged() {
    changed.set(true);
  }
}
