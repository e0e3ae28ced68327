package io.clustersecret.common.model;

/** A reason and its message: how a ClusterSecret stands, or why one of its copies is not right. */
public record Explanation(Reason reason, String message) {}
