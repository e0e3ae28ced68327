package io.clustersecret.common.desire;

import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Target;

/**
 * What every copy should hold, as digests. The bytes are kept apart, or read again for a write.
 *
 * @param size the bytes of its data and metadata in a request
 */
public record Payload(Content content, OurMetadata metadata, int size) {
  /**
   * A payload of size 0, for callers that only compare it with existing objects and never write it.
   */
  public static Payload unsized(ClusterSecret clusterSecret, SecretData values) {
    Target target = clusterSecret.target();
    return new Payload(
        Content.of(clusterSecret.type(), target.immutable(), target.kind().split(values)),
        OurMetadata.of(target.markedLabels(), target.markedAnnotations(clusterSecret.name())),
        0);
  }
}
