package io.clustersecret.controller.trigger;

import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Why;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

/**
 * Tries patterns on a new namespace's name for the thread that watches namespaces. Patterns that
 * prove slow are not tried there again: their ClusterSecret is queued for every new name, and so
 * spends its own share of the workers on it.
 */
public final class SlowPatterns implements BiPredicate<Outline, String> {
  private static final Duration SLOW = Duration.ofMillis(10);

  private final InstantSource clock;
  private final Set<String> slow = ConcurrentHashMap.newKeySet();

  public SlowPatterns(InstantSource clock) {
    this.clock = clock;
  }

  /** Whether the patterns may take this name. */
  @Override
  public boolean test(Outline outline, String namespace) {
    if (slow.contains(outline.name())) {
      return true;
    }
    Instant began = clock.instant();
    Why objection = outline.selection().objectionToName(namespace);
    if (clock.instant().isAfter(began.plus(SLOW))) {
      slow.add(outline.name());
    }
    return objection == null || objection == Why.PATTERN_TOO_COSTLY;
  }

  /** Call for a new revision. */
  public void forget(String clusterSecret) {
    slow.remove(clusterSecret);
  }
}
