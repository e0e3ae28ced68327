package io.clustersecret.webhook.review;

/** One of the three webhooks. */
public interface Reviewer {
  Verdict review(Review review) throws InterruptedException;

  /**
   * The verdict on an object that exceeds the JSON parser's limits. The webhooks that fail open
   * allow it, because a denial would even block the removal of its finalizers.
   */
  default Verdict tooComplex(String name, String limits) {
    return Verdict.allow();
  }
}
