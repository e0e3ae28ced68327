package io.clustersecret.common.model;

/**
 * A ClusterSecret's three policies, and whether it is suspended.
 *
 * @param orphan {@code deletionPolicy: Orphan}
 * @param revokeWithoutSource {@code missingSourcePolicy: Delete}
 */
public record Policies(
    ConflictPolicy conflict, boolean orphan, boolean revokeWithoutSource, boolean suspend) {}
