package io.clustersecret.common.desire;

import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Why;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the newest revision from the namespaces whose stage is not open.
 *
 * @param open how many stages are open; none, after an undo
 * @param older null if it has been lost
 */
public record Holdback(List<Stage> stages, int open, @Nullable Older older) {
  /** The older revision, and the selection of namespaces that was stored with it. */
  public record Older(Payload payload, Selection selection) {}

  /** What a selected namespace gets while it waits for its stage; null if that stage is open. */
  @Nullable Desire desireIn(String clusterSecret, NamespaceView namespace) {
    if (Stage.positionOf(stages, namespace) < open) {
      return null;
    }
    Why objection = older == null ? null : older.selection().objection(clusterSecret, namespace);
    if (older == null || objection == Why.PATTERN_TOO_COSTLY) {
      return new Desire.Keep(Why.STAGE_NOT_OPEN, Desire.Extent.VALUES, true, null);
    }
    return objection == null
        ? new Desire.Present(older.payload())
        : new Desire.Absent(Why.STAGE_NOT_OPEN, true);
  }
}
