package io.clustersecret.common.stage;

import io.clustersecret.common.model.Stage;

/**
 * How one revision fares in one named stage.
 *
 * @param failure what has failed, if that is the finding; otherwise empty
 */
public record Evidence(long revision, String stage, Finding finding, String failure) {
  /** Evidence that matches no revision, for when nothing has been observed. */
  public static final Evidence NONE = new Evidence(0, "", Finding.COPIES_PENDING, "");

  public enum Finding {
    COPIES_PENDING,
    RESTARTS_PENDING,
    FAILED,
    HEALTHY
  }

  /**
   * The finding, if this evidence is about that revision and stage. Otherwise the copies count as
   * pending.
   */
  public Finding about(Progress progress, Stage present) {
    return revision == progress.number() && stage.equals(present.name())
        ? finding
        : Finding.COPIES_PENDING;
  }
}
