package io.clustersecret.webhook.review;

/** One of the webhooks. */
public interface Reviewer {
  /** Judges a create or an update. */
  Verdict review(Review review) throws InterruptedException;

  default Verdict reviewDeletion(Review review) {
    return Verdict.allow();
  }

  /**
   * The verdict on an object that exceeds the JSON parser's limits. The webhooks that fail open
   * allow it, because a denial would even block the removal of its finalizers.
   */
  default Verdict tooComplex(String name, String limits) {
    return Verdict.allow();
  }
}
