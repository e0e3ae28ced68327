package io.clustersecret.controller.plan;

import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The latest plan of each ClusterSecret. Planners write it, and the copies' workers read it. */
public final class PlanStore {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  private final Cache<CachedClusterSecret> clusterSecrets;
  private final Map<String, VersionedPlan> latest = new ConcurrentHashMap<>();
  private final Map<String, Signal> awaited = new ConcurrentHashMap<>();

  public PlanStore(Cache<CachedClusterSecret> clusterSecrets) {
    this.clusterSecrets = clusterSecrets;
  }

  /** Null while the plan is older than the cached ClusterSecret. */
  public @Nullable VersionedPlan current(String name) {
    CachedClusterSecret cached = clusterSecrets.get(name);
    VersionedPlan planned = latest.get(name);
    if (cached == null) {
      return planned == null ? VersionedPlan.deleted(name) : null;
    }
    return planned != null && cached.edition().equals(planned.edition()) ? planned : null;
  }

  /** As {@link #current}, for a job that cannot go on without it. */
  public VersionedPlan require(String name) throws NotYet {
    VersionedPlan planned = current(name);
    if (planned == null) {
      throw untilPlanned(name, null);
    }
    return planned;
  }

  /**
   * A wait for the ClusterSecret's next plan. It has a short limit, because a stalled watch may
   * bring no new plan.
   *
   * @param outdated the plan that the job cannot use; null if it has none
   */
  public NotYet untilPlanned(String name, @Nullable VersionedPlan outdated) {
    Signal next = awaited.computeIfAbsent(name, key -> new Signal());
    VersionedPlan now = current(name);
    if (now != null && (outdated == null || !now.wantsSameAs(outdated))) {
      wake(name);
    }
    return NotYet.before(next, LONGEST_WAIT).forItsGroup();
  }

  @Nullable VersionedPlan latest(String name) {
    return latest.get(name);
  }

  void put(VersionedPlan planned) {
    if (planned.isDeleted()) {
      latest.remove(planned.name());
    } else {
      latest.put(planned.name(), planned);
    }
    wake(planned.name());
  }

  private void wake(String name) {
    Signal signal = awaited.remove(name);
    if (signal != null) {
      signal.fire();
    }
  }
}
