package io.clustersecret.controller.outcome;

import io.clustersecret.common.model.Explanation;
import org.jspecify.annotations.Nullable;

/**
 * How one ClusterSecret stands in one namespace.
 *
 * @param failure why, if the state is FAILED
 * @param selected whether it counts as matched
 * @param held whether the namespace holds a copy, right or not
 * @param policyReached whether {@code deletionPolicy} is known to have reached the copy
 * @param stray whether the Python operator left a copy here that the ClusterSecret does not select
 * @param opaque whether the copy stays Opaque, though a new one would have its source's type
 */
public record Outcome(
    State state,
    @Nullable Explanation failure,
    boolean selected,
    boolean held,
    boolean policyReached,
    boolean stray,
    boolean opaque) {

  /** For a namespace that holds something of ours, and is in no count. */
  public static final Outcome UNCOUNTED =
      new Outcome(State.IDLE, null, false, false, true, false, false);

  static final Outcome UNKNOWN =
      new Outcome(State.PENDING, null, false, false, false, false, false);

  public enum State {
    /** The namespace holds the wanted copy. */
    SYNCED,
    /** It holds an older revision, as a rollout wants. */
    HELD_BACK,
    /** A request is still to be made, and none has failed. */
    PENDING,
    FAILED,
    /** Nothing is to be done, though the namespace may lack the wanted copy. */
    IDLE
  }

  boolean isUnfinished() {
    return state == State.PENDING || state == State.FAILED;
  }

  /**
   * The placeholder for a namespace that will be checked again. A failure stays until then. It is
   * always a new object, because {@link Outcomes#settle} compares by identity.
   */
  Outcome outdated() {
    return new Outcome(
        failure == null ? State.PENDING : state, failure, selected, held, false, stray, opaque);
  }

  /** Turns a synced outcome into the failure that all copies in the namespace share, if any. */
  Outcome failing(@Nullable Explanation shared) {
    return shared != null && (state == State.SYNCED || state == State.HELD_BACK)
        ? new Outcome(State.FAILED, shared, selected, held, policyReached, stray, opaque)
        : this;
  }
}
