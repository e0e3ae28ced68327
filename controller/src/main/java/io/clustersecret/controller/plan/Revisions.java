package io.clustersecret.controller.plan;

import io.clustersecret.common.model.Place;
import io.clustersecret.common.stage.Progress;
import org.jspecify.annotations.Nullable;

/** What a plan knows of the ClusterSecret's stored revisions. */
public sealed interface Revisions {
  Revisions NONE = new None();
  Revisions UNKNOWN = new Unknown();

  /** Nothing is stored: the ClusterSecret has no stages, or a missing source revoked its copies. */
  record None() implements Revisions {}

  /** The planner did not read them, for example because the ClusterSecret is suspended. */
  record Unknown() implements Revisions {}

  /** {@code older} is where the older revision is stored; null if there is none, or it is lost. */
  record Known(Progress newest, @Nullable Place older) implements Revisions {
    public boolean isOlderLost() {
      return newest.previous() != 0 && older == null;
    }
  }
}
