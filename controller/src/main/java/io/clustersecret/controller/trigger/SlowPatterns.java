package io.clustersecret.controller.trigger;

import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.SkipReason;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

/**
 * Matches a namespace's name against patterns, on the thread that watches namespaces. Patterns that
 * prove slow are assumed to match for a while. Their ClusterSecret is then queued for every new
 * namespace, so the matching uses its own share of the workers and does not delay the watch.
 */
public final class SlowPatterns implements BiPredicate<Outline, String> {
  private static final Duration SLOW = Duration.ofMillis(10);

  /** Slow patterns are tried again after this, since a pause of the JVM also looks slow. */
  private static final Duration AVOIDED = Duration.ofMinutes(10);

  private final InstantSource clock;
  private final Map<String, Instant> slowUntil = new ConcurrentHashMap<>();

  public SlowPatterns(InstantSource clock) {
    this.clock = clock;
  }

  /** False only if the patterns were tried and do not select this name. */
  @Override
  public boolean test(Outline outline, String namespace) {
    Instant began = clock.instant();
    if (slowUntil.getOrDefault(outline.name(), began).isAfter(began)) {
      return true;
    }
    SkipReason objection = outline.selection().objectionToName(namespace);
    if (clock.instant().isAfter(began.plus(SLOW))) {
      slowUntil.put(outline.name(), began.plus(AVOIDED));
    }
    return objection == null || objection == SkipReason.PATTERN_TOO_COSTLY;
  }

  /** Call for a new edition. */
  public void forget(String clusterSecret) {
    slowUntil.remove(clusterSecret);
  }
}
