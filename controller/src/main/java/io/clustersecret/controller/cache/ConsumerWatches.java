package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Knows whether the watches of Pods and workloads work, and tells when that may have changed. */
final class ConsumerWatches {
  /** Follows one informer, as its last store and as the listener for its health. */
  final class Monitor implements Store, Informer.Health {
    private final String part;
    private final boolean ofPods;
    private Moment listBegan = Moment.NEVER;
    private volatile Moment listed = Moment.NEVER;
    private volatile boolean failing;

    private Monitor(String part, boolean ofPods) {
      this.part = part;
      this.ofPods = ofPods;
    }

    @Override
    public void beginList() {
      listBegan = Moment.now();
    }

    @Override
    public void put(JsonNode object) {}

    @Override
    public void remove(JsonNode object) {}

    @Override
    public void endList(ResourceVersion version) {
      listed = listBegan;
      listener.run();
    }

    @Override
    public void changed(@Nullable ApiFailure failure) {
      if (failing != (failure != null)) {
        failing = failure != null;
        listener.run();
      }
    }
  }

  private final boolean enabled;
  private final ForbiddenNamespaces forbidden;
  private final Runnable listener;
  private final List<Monitor> monitors = new CopyOnWriteArrayList<>();

  ConsumerWatches(boolean enabled, ForbiddenNamespaces forbidden, Runnable listener) {
    this.enabled = enabled;
    this.forbidden = forbidden;
    this.listener = listener;
  }

  Monitor add(String part, boolean ofPods) {
    Monitor monitor = new Monitor(part, ofPods);
    monitors.add(monitor);
    return monitor;
  }

  /** For Pods that have been of interest since that moment: an earlier list has skipped them. */
  WatchState stateSince(Moment followed) {
    WatchState state = enabled ? WatchState.WORKING : WatchState.SWITCHED_OFF;
    for (Monitor monitor : monitors) {
      if (forbidden.contains(monitor.part)) {
        // The copies there have failed already, which is reported.
        continue;
      }
      if (monitor.failing) {
        return WatchState.FAILING;
      }
      if (!monitor.listed.isAfter(monitor.ofPods ? followed : Moment.NEVER)) {
        state = WatchState.LISTING;
      }
    }
    return state;
  }
}
