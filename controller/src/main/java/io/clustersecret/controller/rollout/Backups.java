package io.clustersecret.controller.rollout;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Steering;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.revision.RevisionStore;
import java.util.ArrayList;
import java.util.List;

/** Makes a rollout that was restored from a backup its new ClusterSecret's own. */
final class Backups {
  private final RevisionStore revisions;

  Backups(RevisionStore revisions) {
    this.revisions = revisions;
  }

  /** The record with its revisions' new UIDs. An unfinished stage then waits for a new approval. */
  RolloutRecord adopt(CachedClusterSecret owner, RolloutRecord record) throws ApiFailure {
    RolloutRecord.Revisions listed = record.revisions();
    List<RolloutRecord.Revision> between = new ArrayList<>();
    for (RolloutRecord.Revision revision : listed.between()) {
      between.add(asRestored(revision));
    }
    RolloutRecord.Progress progress = record.progress();
    RolloutRecord.Trial trial = progress.trial();
    return new RolloutRecord(
        new RolloutRecord.Revisions(
            asRestored(listed.newest()),
            listed.older() == null ? null : asRestored(listed.older()),
            between,
            listed.lost()),
        trial == null
            ? progress
            : new RolloutRecord.Progress(
                progress.passed(),
                false,
                null,
                trial.with(null, trial.halt()),
                owner.edition().steering().value(Steering.Order.Approve)),
        record.excused(),
        record.history(),
        List.of());
  }

  /** A restored Secret has a new UID, and its old one in a mark. */
  private RolloutRecord.Revision asRestored(RolloutRecord.Revision revision) throws ApiFailure {
    if (!revision.hasData()) {
      // Its versions were those of the objects before the backup.
      return revision.storedAs("", "");
    }
    return revisions
        .find(revisions.placeOf(revision.secret()))
        .filter(entry -> entry.markedUid().equals(revision.uid()))
        .map(entry -> revision.storedAs(revision.secret(), entry.uid()))
        .orElse(revision);
  }
}
