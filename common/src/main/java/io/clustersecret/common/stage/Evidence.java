package io.clustersecret.common.stage;

import io.clustersecret.common.model.Stage;

/**
 * How one revision fares in one named stage.
 *
 * @param failure what has failed, if that is the finding; otherwise empty
 */
public record Evidence(long revision, String stage, Finding finding, String failure) {
  /** Of no revision. */
  public static final Evidence NONE = new Evidence(0, "", Finding.COPIES_PENDING, "");

  public enum Finding {
    COPIES_PENDING,
    RESTARTS_PENDING,
    FAILED,
    HEALTHY
  }

  /** What it shows of this revision and stage. Evidence about another shows nothing. */
  public Finding about(Progress progress, Stage present) {
    return revision == progress.number() && stage.equals(present.name())
        ? finding
        : Finding.COPIES_PENDING;
  }
}
