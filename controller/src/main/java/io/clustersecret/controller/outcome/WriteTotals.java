package io.clustersecret.controller.outcome;

import io.clustersecret.common.desire.Action;
import java.time.Duration;
import java.time.Instant;

/** A ClusterSecret's writes from a change until its copies are at rest, for one line in the log. */
public record WriteTotals(int created, int updated, int deleted, Instant began, Instant ended) {
  /** The rollout of a single write, whose key was queued at {@code began}. */
  public static WriteTotals of(Action.Write write, Instant began, Instant ended) {
    int created = write instanceof Action.Create ? 1 : 0;
    int deleted = write instanceof Action.Delete ? 1 : 0;
    return new WriteTotals(created, 1 - created - deleted, deleted, began, ended);
  }

  public Duration duration() {
    return Duration.between(began, ended);
  }

  WriteTotals plus(WriteTotals next) {
    return new WriteTotals(
        created + next.created, updated + next.updated, deleted + next.deleted, began, next.ended);
  }

  @Override
  public String toString() {
    return created + " created, " + updated + " updated, " + deleted + " deleted";
  }
}
