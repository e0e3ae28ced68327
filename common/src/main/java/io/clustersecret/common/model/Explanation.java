package io.clustersecret.common.model;

import org.jspecify.annotations.Nullable;

/**
 * A reason and its message: how a ClusterSecret stands, or why one of its copies is not right.
 *
 * @param remedy what to do about it; null if the cause says all
 * @param local whether the cause lies in one namespace; the controller then tells its tenants by an
 *     Event
 */
public record Explanation(
    ReadyReason reason, String cause, @Nullable String remedy, boolean local) {
  public Explanation(ReadyReason reason, String message) {
    this(reason, message, null, false);
  }

  public Explanation(ReadyReason reason, String message, boolean local) {
    this(reason, message, null, local);
  }

  public String message() {
    return remedy == null ? cause : cause + "; " + remedy;
  }
}
