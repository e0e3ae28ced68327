package io.clustersecret.common.model;

/**
 * A reason and its message: how a ClusterSecret stands, or why one of its copies is not right.
 *
 * @param local whether the cause lies in one namespace; the controller then tells its tenants by an
 *     Event
 */
public record Explanation(Reason reason, String message, boolean local) {
  public Explanation(Reason reason, String message) {
    this(reason, message, false);
  }
}
