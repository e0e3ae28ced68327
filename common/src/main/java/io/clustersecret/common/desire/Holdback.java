package io.clustersecret.common.desire;

import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.model.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the newest revision from the namespaces whose stage is not open.
 *
 * @param open how many stages are open; none, after an undo
 * @param older null if there is none, so that waiting namespaces keep what they hold
 * @param later the revisions since the older one, which a namespace keeps once it has one; none,
 *     after an undo
 */
public record Holdback(List<Stage> stages, int open, @Nullable Older older, List<Payload> later) {
  /** The older revision, and the selection of namespaces that was stored with it. */
  public record Older(Payload payload, Selection selection) {}

  /** Writes no data outside the open stages. */
  public Holdback(List<Stage> stages, int open) {
    this(stages, open, null, List.of());
  }

  /** What a selected namespace gets while it waits for its stage; null if that stage is open. */
  @Nullable DesiredState desireIn(String clusterSecret, NamespaceView namespace, Payload newest) {
    if (Stage.positionOf(stages, namespace) < open) {
      return null;
    }
    SkipReason objection =
        older == null ? null : older.selection().objection(clusterSecret, namespace);
    if (older != null && objection == null) {
      return new DesiredState.Present(older.payload(), later);
    }
    // The older revision was never meant for this namespace, so only an undo takes a copy away.
    return older != null && objection != SkipReason.PATTERN_TOO_COSTLY && later.isEmpty()
        ? new DesiredState.Absent(SkipReason.STAGE_NOT_OPEN, true)
        : new DesiredState.Keep(
            SkipReason.STAGE_NOT_OPEN, DesiredState.Extent.VALUES, true, newest);
  }
}
