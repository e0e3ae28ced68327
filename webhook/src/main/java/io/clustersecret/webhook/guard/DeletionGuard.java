package io.clustersecret.webhook.guard;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import java.util.List;

/**
 * Refuses to delete a ClusterSecret until its {@code deletionPolicy: Orphan} has reached the
 * copies. Until then they have ownerReferences, and the garbage collector would delete them.
 */
public final class DeletionGuard implements Reviewer {
  @Override
  public Verdict review(Review review) {
    return Verdict.allow();
  }

  @Override
  public Verdict reviewDeletion(Review review) {
    JsonNode stored = review.oldObject();
    JsonNode metadata = stored.path("metadata");
    long generation = metadata.path("generation").asLong();
    boolean safe =
        !stored.path("deletionPolicy").asText().equalsIgnoreCase("Orphan")
            // One that was created with the policy never owned a copy.
            || generation == 1
            || stored.at("/status/observedGeneration").asLong() == generation
            || metadata.hasNonNull("deletionTimestamp")
            || review.options().path("propagationPolicy").asText().equals("Orphan")
            || review.options().path("orphanDependents").asBoolean();
    if (safe) {
      return Verdict.allow();
    }
    return Verdict.invalid(
        metadata.path("name").asText(),
        List.of(
            new Problem(
                "deletionPolicy",
                "the controller has not confirmed, since the last edit, that Orphan has reached every copy, so some could be deleted too; try again once status.observedGeneration is "
                    + generation
                    + ", or delete it now with --cascade=orphan")));
  }
}
