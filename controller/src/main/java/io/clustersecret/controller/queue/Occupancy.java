package io.clustersecret.controller.queue;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the running jobs. It keeps one group, one site, or all the retries together from occupying
 * every worker, so that slow failures leave room for other work.
 */
final class Occupancy {
  private final int workers;
  private final int quarter;
  private final Map<String, Integer> byGroup = new HashMap<>();
  private final Map<String, Integer> bySite = new HashMap<>();
  private final AtomicInteger all = new AtomicInteger();
  private int retries;
  private int bulk;

  Occupancy(int workers) {
    this.workers = workers;
    this.quarter = Math.max(1, workers / 4);
  }

  /** {@code change} is 1 when a job begins, and -1 when it ends. */
  void count(Lane lane, String group, String site, int change) {
    add(bySite, site, change);
    add(byGroup, group, change);
    all.addAndGet(change);
    bulk += lane == Lane.BULK ? change : 0;
    retries += lane == Lane.RETRY ? change : 0;
  }

  /**
   * Whether over half the workers have a job. Only this method is safe without the queue's lock.
   */
  boolean isBusy() {
    return all.get() * 2 > workers;
  }

  boolean isFull(Lane lane) {
    return (lane != Lane.URGENT && bulk + retries >= workers - quarter / 2)
        || (lane == Lane.RETRY && retries >= 2 * quarter);
  }

  boolean isGroupFull(Lane lane, String group) {
    int reserved = lane == Lane.BULK ? quarter : Math.max(1, quarter / 2);
    return byGroup.getOrDefault(group, 0) >= Math.max(1, workers - reserved);
  }

  boolean isSiteFull(String site) {
    return bySite.getOrDefault(site, 0) >= quarter;
  }

  boolean isSiteIdle(String site) {
    return !bySite.containsKey(site);
  }

  private static void add(Map<String, Integer> counts, String name, int change) {
    counts.merge(name, change, (a, b) -> a + b == 0 ? null : a + b);
  }
}
