package io.clustersecret.e2e.model;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** One stored revision, and how far the model allows it to go. */
final class Revision {
  final long number;
  final Map<String, String> values;

  /** The number of the change that stored it. */
  final long bornAt;

  final Instant createdAt;
  final Set<String> passed = new HashSet<>();

  /** For each stage, when the first of its copies got the revision. */
  final Map<String, Instant> firstCopy = new HashMap<>();

  /** For each stage, the longest that it may have been healthy since the world last settled. */
  final Map<String, Duration> healthyFor = new HashMap<>();

  boolean stored = true;
  boolean restored;

  /** Restored, and not yet touched by the controller. */
  boolean awaitsTakeover;

  boolean finished;
  boolean mayBeUndone;

  /** The number of the change that recorded its undo; otherwise 0. */
  long undoneAt;

  /** Whether the world has settled with it undone, so that it must never go out again. */
  boolean retired;

  Revision(Stored secret, Instant createdAt) {
    number = secret.revisionNumber();
    values = secret.values();
    bornAt = Long.parseLong(secret.version());
    this.createdAt = createdAt;
  }

  /** Whether it may be in the stage with this name, or with any other name in the last one. */
  boolean mayReach(String stage, Spec spec) {
    return finished
        || spec.rollout().before(stage).stream().allMatch(each -> passed.contains(each.name()));
  }
}
