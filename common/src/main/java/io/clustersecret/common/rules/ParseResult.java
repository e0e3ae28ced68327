package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A manifest as far as it could be read, and its problems.
 *
 * @param partial has defaults in place of the fields with problems. It serves to protect the
 *     sources of an invalid ClusterSecret, and to list the rights that its author lacks
 */
public record ParseResult(ClusterSecret partial, List<Problem> problems) {
  /** Null if there are problems. */
  public @Nullable ClusterSecret valid() {
    return problems.isEmpty() ? partial : null;
  }
}
