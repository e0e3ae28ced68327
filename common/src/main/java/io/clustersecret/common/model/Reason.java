package io.clustersecret.common.model;

/** Why a ClusterSecret is or is not Ready, spelt as in its status. Later ones are graver. */
public enum Reason {
  Synced,
  Syncing,
  Suspended,
  Invalid,
  SourceNotFound,
  DataRejected,
  Conflict,
  WriteFailed
}
