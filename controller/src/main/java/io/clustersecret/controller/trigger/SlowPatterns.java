package io.clustersecret.controller.trigger;

import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Why;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

/**
 * Tries patterns on a new namespace's name for the thread that watches namespaces. Patterns that
 * prove slow are not tried there for a while: their ClusterSecret is queued for every new name, and
 * so spends its own share of the workers on it.
 */
public final class SlowPatterns implements BiPredicate<Outline, String> {
  private static final Duration SLOW = Duration.ofMillis(10);

  /** Not for good, since a pause of the JVM looks the same. */
  private static final Duration AVOIDED = Duration.ofMinutes(10);

  private final InstantSource clock;
  private final Map<String, Instant> slowUntil = new ConcurrentHashMap<>();

  public SlowPatterns(InstantSource clock) {
    this.clock = clock;
  }

  /** Whether the patterns may take this name. */
  @Override
  public boolean test(Outline outline, String namespace) {
    Instant began = clock.instant();
    if (slowUntil.getOrDefault(outline.name(), began).isAfter(began)) {
      return true;
    }
    Why objection = outline.selection().objectionToName(namespace);
    if (clock.instant().isAfter(began.plus(SLOW))) {
      slowUntil.put(outline.name(), began.plus(AVOIDED));
    }
    return objection == null || objection == Why.PATTERN_TOO_COSTLY;
  }

  /** Call for a new edition. */
  public void forget(String clusterSecret) {
    slowUntil.remove(clusterSecret);
  }
}
