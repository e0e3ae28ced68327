package io.clustersecret.common.model;

/**
 * Why a ClusterSecret is or is not Ready, spelt as in its status. The order matters: a later reason
 * is more serious.
 */
public enum ReadyReason {
  Synced,
  Syncing,
  RollingOut,
  WaitingForTrust,
  Suspended,
  WrongType,
  Invalid,
  SourceNotFound,
  SourceUnreachable,
  DataRejected,
  Undone,
  Halted,
  RevisionLost,
  Conflict,
  WriteFailed
}
