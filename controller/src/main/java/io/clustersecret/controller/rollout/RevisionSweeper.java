package io.clustersecret.controller.rollout;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.record.RecordStore;
import io.clustersecret.controller.revision.RevisionStore;
import io.clustersecret.controller.source.Bodies;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Deletes the revisions and records that no rollout needs, and marks those that one does. */
final class RevisionSweeper {
  private final Caches caches;
  private final RecordStore records;
  private final RevisionStore revisions;
  private final Bodies bodies;

  RevisionSweeper(Caches caches, RecordStore records, RevisionStore revisions, Bodies bodies) {
    this.caches = caches;
    this.records = records;
    this.revisions = revisions;
    this.bodies = bodies;
  }

  /**
   * Whether {@link #tidy} has anything to do. {@code record} is null to remove the rollout
   * altogether.
   */
  boolean needsTidying(
      CachedClusterSecret owner, @Nullable RolloutRecord record, RolloutStore.Known known) {
    Set<String> used = uidsOf(record);
    return caches.revisions().of(owner.name()).stream()
            .anyMatch(entry -> isUnused(owner, entry, used) || isUnclaimed(entry, used, known))
        || caches.records().of(owner.name()).stream()
            .anyMatch(entry -> isUnused(owner, entry, record));
  }

  /** Deletes the revisions that the saved record does not name, and marks those that it does. */
  void tidy(CachedClusterSecret owner, @Nullable RolloutRecord record, RolloutStore.Known known)
      throws ApiFailure {
    Set<String> used = uidsOf(record);
    known.keepOnly(used);
    for (OwnedSecrets.Entry entry : caches.records().of(owner.name())) {
      if (isUnused(owner, entry, record) && isOwn(owner, entry)) {
        records.writeRollout(entry, null);
      } else if (isUnused(owner, entry, record)) {
        records.delete(entry.place(), entry.version());
      }
    }
    for (OwnedSecrets.Entry entry : caches.revisions().of(owner.name())) {
      if (isUnused(owner, entry, used)) {
        delete(entry);
      } else if (isUnclaimed(entry, used, known)) {
        revisions.claim(owner, entry);
      }
    }
  }

  void delete(OwnedSecrets.Entry revision) throws ApiFailure {
    bodies.forgetStored(revision.place());
    revisions.delete(revision);
  }

  private static Set<String> uidsOf(@Nullable RolloutRecord record) {
    return record == null
        ? Set.of()
        : record.revisions().all().stream()
            .map(RolloutRecord.Revision::uid)
            .collect(Collectors.toSet());
  }

  private static boolean isUnused(
      CachedClusterSecret owner, OwnedSecrets.Entry revision, Set<String> used) {
    return !used.contains(revision.uid()) && (isOwn(owner, revision) || revision.isRestored());
  }

  /**
   * Whether it is our own record with a rollout that is over, or a restored one that has served.
   */
  private static boolean isUnused(
      CachedClusterSecret owner, OwnedSecrets.Entry entry, @Nullable RolloutRecord record) {
    return isOwn(owner, entry)
        ? record == null && !entry.markedUid().isEmpty()
        : entry.isRestored();
  }

  private static boolean isUnclaimed(
      OwnedSecrets.Entry revision, Set<String> used, RolloutStore.Known known) {
    return used.contains(revision.uid())
        && !revision.markedUid().equals(revision.uid())
        && !known.hasJustMarked(revision);
  }

  private static boolean isOwn(CachedClusterSecret owner, OwnedSecrets.Entry entry) {
    return entry.ownerUid().equals(owner.edition().uid());
  }
}
