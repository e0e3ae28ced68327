package io.clustersecret.webhook.spec;

import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.text.Json;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;

/**
 * Records on a ClusterSecret who has steered its rollout. {@link SteeringRules} then refuses any
 * other record.
 */
public final class SteeringRecorder implements Reviewer {
  private static final String POINTER =
      "/metadata/annotations/" + Marks.STEERED_BY.replace("/", "~1");

  @Override
  public Verdict review(Review review) {
    if (isRight(review)) {
      return Verdict.allow();
    }
    String mark = rightMark(review);
    return Verdict.patch(
        Json.array()
            .add(
                mark.isEmpty()
                    ? Json.object().put("op", "remove").put("path", POINTER)
                    : Json.patchOperation("add", POINTER, mark)));
  }

  static boolean isRight(Review review) {
    return review.object().at(POINTER).asText().equals(rightMark(review));
  }

  /** The orders on a new ClusterSecret are ignored, and so are nobody's. */
  private static String rightMark(Review review) {
    return review.isUpdate()
        ? Steering.of(review.object()).recordOfUpdate(review.oldObject(), review.username())
        : "";
  }
}
