package io.clustersecret.controller.plan;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Edition;
import org.jspecify.annotations.Nullable;

/** What the planner reads of the state that the rollout loop publishes. */
public interface Staging {
  /** Null until the loop has decided what may go out under this edition. */
  @Nullable Clearance clearanceOf(String name, Edition edition);

  /** Whether this is the older revision's data, and the newest has yet to replace it everywhere. */
  boolean stillServes(CachedClusterSecret cached, Payload payload);
}
