package io.clustersecret.controller.plan;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.source.Reading;

/** Lets a ClusterSecret's stages decide which data each namespace wants. */
public interface Staging {
  /**
   * Stores or removes revisions as needed. {@code unstaged} is the plan that the reading would give
   * without stages.
   */
  Planned apply(Definition definition, Reading reading, Planned unstaged) throws ApiFailure, NotYet;

  /** Whether this is the older revision, and the newest has yet to replace it everywhere. */
  boolean stillServes(Definition definition, Payload payload) throws ApiFailure, NotYet;
}
