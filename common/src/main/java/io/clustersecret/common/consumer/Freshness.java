package io.clustersecret.common.consumer;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.ObjectName;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whether a Pod has the data that an object holds now. The controller and the plugin both ask here.
 * Users are told that it is stale unless it is {@link #CURRENT}, and only a {@link #STALE} one is
 * restarted.
 */
public enum Freshness {
  CURRENT,
  /** It is older than the change, and will soon have reread its files. */
  RELOADING,
  /** It is older than the change. */
  STALE,
  /** It is older than our first sight of the data. Nobody knows whether the data changed. */
  UNDATED,
  /** Its kubelet may have given it the data of an earlier, immutable object. */
  FROZEN;

  /** A kubelet needs up to about a minute to update a volume, and the program must then notice. */
  public static final Duration TIME_TO_RELOAD = Duration.ofMinutes(2);

  /** {@code workload} is the Pod's own, if that is known. */
  public static Freshness of(
      PodView pod, @Nullable Workload workload, ObjectName object, DataAge age, Instant now) {
    PodView.Use use = requireNonNull(pod.uses().get(object));
    if (!mayHaveReadBefore(pod, use, age)) {
      return age.frozen() ? FROZEN : CURRENT;
    }
    boolean reloads =
        pod.choice() == RestartChoice.RELOADS
            || (workload != null && workload.choice() == RestartChoice.RELOADS);
    if (reloads && use.onlyLiveFiles() && !age.frozen()) {
      return now.isBefore(age.since().instant().plus(TIME_TO_RELOAD)) ? RELOADING : CURRENT;
    }
    return age.exact() ? STALE : UNDATED;
  }

  /**
   * The containers' times are by the node's clock. So they count only where the API server's times
   * leave the answer open: for a Pod from the second of the change, or one that is older than the
   * object.
   */
  private static boolean mayHaveReadBefore(PodView pod, PodView.Use use, DataAge age) {
    ChangeTime change = age.since();
    if (change.precedes(pod.createdAt()) || (pod.madeBy() != null && pod.madeBy().covers(change))) {
      return false;
    }
    boolean startedLater = use.startedAt() == null || change.precedes(use.startedAt());
    long created = pod.createdAt().getEpochSecond();
    if (created == change.instant().getEpochSecond()) {
      return !startedLater;
    }
    boolean mountedLater = use.mountedAt() == null || change.precedes(use.mountedAt());
    return !(startedLater && mountedLater && created <= age.createdSecond());
  }
}
