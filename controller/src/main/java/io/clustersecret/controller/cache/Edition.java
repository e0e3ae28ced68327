package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.Digest;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.rules.PassedOn;
import io.clustersecret.common.rules.Settings;

/**
 * Identifies one state of a ClusterSecret, as far as its copies are concerned.
 *
 * @param passedOn a digest of the labels and annotations that go onto the copies
 */
public record Edition(
    String uid, long generation, boolean deleting, String passedOn, Steering steering) {
  /** Reads only the metadata, so a metadata-only reply will do. */
  public static Edition of(JsonNode clusterSecret, Settings settings) {
    JsonNode metadata = clusterSecret.path("metadata");
    PassedOn passedOn = PassedOn.of(clusterSecret, settings);
    return new Edition(
        metadata.path("uid").asText(),
        metadata.path("generation").asLong(),
        metadata.hasNonNull("deletionTimestamp"),
        Digest.ofMetadata(passedOn.labels(), passedOn.annotations()).intern(),
        Steering.of(clusterSecret));
  }
}
