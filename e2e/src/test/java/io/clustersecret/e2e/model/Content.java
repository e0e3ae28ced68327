package io.clustersecret.e2e.model;

import java.util.Map;

/**
 * What a Secret or a ConfigMap holds, with its values as plain text. A ConfigMap's type is empty.
 */
record Content(String type, boolean immutable, Map<String, String> values) {
  /** Whether Kubernetes refuses to turn this into the other by an update. */
  boolean cannotBecome(Content other) {
    return !type.equals(other.type) || (immutable && !equals(other));
  }

  /**
   * Whether {@code Adopt} may take an object that holds this, for a copy that should hold the
   * other.
   */
  boolean isAdoptableAs(Content wanted) {
    return values.equals(wanted.values) && !cannotBecome(wanted);
  }
}
