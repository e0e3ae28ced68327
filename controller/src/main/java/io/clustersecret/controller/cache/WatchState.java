package io.clustersecret.controller.cache;

/** Whether the caches of Pods and workloads can be trusted. */
public enum WatchState {
  /** The installation has restarts switched off. */
  SWITCHED_OFF,
  LISTING,
  FAILING,
  WORKING
}
