package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Steering;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.WatchState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that one decision about a ClusterSecret's rollout rests on. Data appears only as digests.
 *
 * @param now by the API server's clock
 * @param wanted the digest of the data that the sources give; null if there is none, or the
 *     ClusterSecret is suspended
 */
record Observation(
    Instant now,
    RolloutPolicy policy,
    Steering steering,
    ObjectName target,
    @Nullable String wanted,
    Stored stored,
    Copies copies,
    Consumers consumers) {

  /**
   * What is stored for the ClusterSecret.
   *
   * @param spec those of the present manifest
   * @param basis the generation and the source versions, which stand for the data where none is
   *     stored
   * @param revoked whether a missing source has revoked the copies
   * @param record null if there is none
   * @param fromBackup whether the record was restored, and has yet to be held against the copies
   * @param digests by number, of the record's revisions that are intact
   * @param olderUnderstood false if the older revision's selection has a field that we do not know
   * @param highest the highest number of any stored revision
   * @param cannotUndo why an undo would leave a certificate untrusted; null if it would not
   */
  record Stored(
      CachedClusterSecret.RevisionSpec spec,
      Basis basis,
      boolean revoked,
      @Nullable RolloutRecord record,
      boolean fromBackup,
      Map<Long, String> digests,
      boolean olderUnderstood,
      long highest,
      @Nullable String cannotUndo) {}

  /** What the sources' data was made from. If that {@code waits}, no revision has it. */
  record Basis(long generation, Map<String, String> sourceVersions, boolean waits) {
    @Override
    public String toString() {
      return generation + " " + new TreeMap<>(sourceVersions);
    }
  }

  /**
   * The selected namespaces.
   *
   * @param surveyed false while the plan is being surveyed; the map is then empty
   * @param followRecord whether the states are those of a plan that follows the record
   */
  record Copies(boolean surveyed, boolean followRecord, Map<String, Copy> byNamespace) {
    Stream<Copy> all() {
      return byNamespace.values().stream();
    }
  }

  /**
   * One selected namespace.
   *
   * @param stage its position among the stages
   * @param digest of the data that it holds; null without a copy, and {@link #UNREAD} until that is
   *     read
   * @param age null unless it has a copy under the present name
   * @param failure null unless the state is FAILING
   */
  record Copy(
      String namespace,
      int stage,
      State state,
      @Nullable String digest,
      @Nullable DataAge age,
      @Nullable Failure failure) {
    static final String UNREAD = "";

    enum State {
      /** It holds what the plan wants there. */
      RIGHT,
      /** The plan leaves it as it is. */
      KEPT,
      PENDING,
      /** Another object is in the way. */
      FOREIGN,
      FAILING,
      /** A source stands in for the copy. */
      SOURCE
    }

    boolean holds(@Nullable String data) {
      return age != null && digest != null && digest.equals(data);
    }
  }

  /**
   * {@code retriedAt} is when we had the write tried once more to see whether it still fails; null
   * if we have not.
   */
  record Failure(String message, Instant since, @Nullable Instant retriedAt) {}

  /**
   * The users of the copies.
   *
   * @param checkedAt the watch is known to have delivered what the Pods did up to this time
   * @param burstBegan the first of the changes that have followed one another closely up to the
   *     last
   * @param attempts by the workload's UID
   * @param evictions by the Pod's UID
   * @param claims by owner, those of other ClusterSecrets
   */
  record Consumers(
      WatchState watch,
      Instant checkedAt,
      Instant burstBegan,
      List<PodGroup> groups,
      Map<String, RestartAttempt> attempts,
      Map<String, Eviction> evictions,
      Map<String, EvictionClaims.Claim> claims) {}

  /** Our last attempt to evict a Pod. {@code failure} is null if nothing went wrong. */
  record Eviction(@Nullable String failure, Instant retryAt) {}
}
