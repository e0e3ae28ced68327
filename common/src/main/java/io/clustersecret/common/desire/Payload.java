package io.clustersecret.common.desire;

import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.OurMetadata;

/**
 * What every copy should hold, as digests. The bytes are kept apart, or read again for a write.
 *
 * @param size the bytes of its data and metadata in a request
 */
public record Payload(Content content, OurMetadata metadata, int size) {}
