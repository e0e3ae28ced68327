package io.clustersecret.controller.plan;

import io.clustersecret.common.model.Place;
import io.clustersecret.common.stage.Progress;
import org.jspecify.annotations.Nullable;

/** What a plan knows of the ClusterSecret's stored revisions. */
public sealed interface Revisions {
  Revisions NONE = new None();
  Revisions UNKNOWN = new Unknown();

  /** It has no stages, and nothing is stored. */
  record None() implements Revisions {}

  /** They were not looked at, as while it is suspended or has no data. */
  record Unknown() implements Revisions {}

  /** {@code older} is where the older revision is stored; null if there is none, or it is lost. */
  record Known(Progress newest, @Nullable Place older) implements Revisions {
    public boolean isOlderLost() {
      return newest.previous() != 0 && older == null;
    }
  }
}
