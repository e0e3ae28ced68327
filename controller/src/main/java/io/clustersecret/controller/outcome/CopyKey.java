package io.clustersecret.controller.outcome;

/** The unit of work: one ClusterSecret in one namespace. */
public record CopyKey(String clusterSecret, String namespace) {
  @Override
  public String toString() {
    return clusterSecret + " in " + namespace;
  }
}
