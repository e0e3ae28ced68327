package io.clustersecret.controller.trigger;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.outcome.CopyKey;
import org.jspecify.annotations.Nullable;

/** A key to queue, and how soon. */
public sealed interface Task {
  record Replan(String clusterSecret) implements Task {}

  /** {@code urgent} is for a change in one namespace. A ClusterSecret's may concern thousands. */
  record SyncCopy(CopyKey key, boolean urgent) implements Task {}

  /** Someone else changed or deleted the copy; {@code editor} is their field manager. */
  record Repair(CopyKey key, @Nullable String editor) implements Task {}

  /** Someone else deleted this copy, which may be made again with the same data. */
  record NoteDeletedCopy(CopyKey key, Place place, CachedObject copy) implements Task {}

  /** The entries of a ServiceAccount that had one for this pair have changed. */
  record NoteChangedEntries(CopyKey key, String account, @Nullable String editor) implements Task {}

  /** Stop managing the pull secrets of this ServiceAccount, given as {@code namespace/name}. */
  record GiveUpList(String account) implements Task {}

  /** The namespace has lost our finalizer, perhaps to someone else. */
  record NoteLostFinalizer(String namespace) implements Task {}

  record CheckFinalizer(String namespace, When when) implements Task {}

  /** Its consumers or its stored revisions have changed. */
  record CheckRollout(String clusterSecret) implements Task {}

  record Report(String clusterSecret) implements Task {}

  record ClearKopf(String clusterSecret) implements Task {}

  enum When {
    /** The namespace's deletion is waiting. */
    AT_ONCE,
    AFTER_THE_COPIES,
    /** After a short delay, because a deleted copy is about to be repaired. */
    ONCE_SETTLED
  }
}
