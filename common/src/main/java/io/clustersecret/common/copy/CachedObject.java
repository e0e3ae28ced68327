package io.clustersecret.common.copy;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * One version of a Secret or a ConfigMap that matters to us.
 *
 * @param content null until we have read or written this very version
 * @param seenAt when the controller's cache learnt of this version; {@link Moment#NEVER} if we
 *     wrote it
 * @param age means something only on a copy
 */
public record CachedObject(
    ResourceVersion version,
    ObjectMarks marks,
    @Nullable Content content,
    Moment seenAt,
    DataAge age) {

  /** Of a whole object, values and all. */
  public static CachedObject of(Kind kind, JsonNode object) {
    return of(kind, object.path("metadata"), Content.of(kind, object));
  }

  public static CachedObject of(Kind kind, JsonNode metadata, @Nullable Content content) {
    return new CachedObject(
        ResourceVersion.ofMetadata(metadata),
        ObjectMarks.of(kind, metadata),
        content,
        Moment.NEVER,
        DataAge.ofCopy(metadata));
  }

  public boolean isCopyOf(String clusterSecret) {
    return clusterSecret.equals(marks.owner());
  }

  /** Whether it is that ClusterSecret's copy, and its deletion has not begun. */
  public boolean isLiveCopyOf(String clusterSecret) {
    return isCopyOf(clusterSecret) && !marks.deleting();
  }
}
