package io.clustersecret.common.model;

/** What becomes of a foreign object that has a copy's name. Spelt as in a manifest. */
public enum ConflictPolicy {
  Skip,
  Replace,
  /** Takes it only if it already holds the wanted type and bytes. */
  Adopt
}
