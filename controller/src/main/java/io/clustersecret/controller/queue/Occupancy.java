package io.clustersecret.controller.queue;

import java.util.HashMap;
import java.util.Map;

/**
 * Counts what the workers are busy with. Not one group's bulk work, nor one site's keys, nor all
 * the retries can occupy every worker, so slow failures leave room for the rest.
 */
final class Occupancy {
  private final int workers;
  private final int quarter;
  private final Map<String, Integer> bulkByGroup = new HashMap<>();
  private final Map<String, Integer> bySite = new HashMap<>();
  private int retries;
  private int unhurried;

  Occupancy(int workers) {
    this.workers = workers;
    this.quarter = Math.max(1, workers / 4);
  }

  /** {@code change} is 1 when a job begins, and -1 when it ends. */
  void count(Lane lane, String group, String site, int change) {
    add(bySite, site, change);
    unhurried += lane == Lane.URGENT ? 0 : change;
    retries += lane == Lane.RETRY ? change : 0;
    if (lane == Lane.BULK) {
      add(bulkByGroup, group, change);
    }
  }

  boolean isFull(Lane lane) {
    return (lane != Lane.URGENT && unhurried >= workers - quarter / 2)
        || (lane == Lane.RETRY && retries >= 2 * quarter);
  }

  boolean isFull(Lane lane, String group) {
    return lane == Lane.BULK
        && bulkByGroup.getOrDefault(group, 0) >= Math.max(1, workers - quarter);
  }

  boolean isSiteFull(String site) {
    return bySite.getOrDefault(site, 0) >= quarter;
  }

  private static void add(Map<String, Integer> counts, String name, int change) {
    counts.merge(name, change, (a, b) -> a + b == 0 ? null : a + b);
  }
}
