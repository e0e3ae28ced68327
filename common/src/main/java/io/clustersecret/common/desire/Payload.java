package io.clustersecret.common.desire;

import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.rules.CopyType;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What every copy should hold, as digests. The bytes are kept apart, or read again for a write.
 *
 * @param keptTypes the types, other than the content's, that an existing copy may keep
 * @param size the bytes of its data and metadata in a request
 */
public record Payload(
    Content content,
    Set<String> keptTypes,
    OurMetadata metadata,
    int size,
    HeldCertificates certificates) {
  /**
   * The payload with these values.
   *
   * @param sourceType as for {@link CopyType#of}
   */
  public static Payload of(
      ClusterSecret clusterSecret,
      SecretData values,
      String sourceType,
      int size,
      HeldCertificates certificates) {
    Target target = clusterSecret.target();
    CopyType type = CopyType.of(clusterSecret, values, sourceType);
    return new Payload(
        Content.of(type.created(), target.immutable(), target.kind().split(values)),
        type.kept(),
        OurMetadata.of(target.markedLabels(), target.markedAnnotations(clusterSecret.name())),
        size,
        certificates);
  }

  /**
   * For callers that only compare it with existing objects. It spares them reading the
   * certificates.
   */
  public static Payload unsized(ClusterSecret clusterSecret, SecretData values, String sourceType) {
    return of(clusterSecret, values, sourceType, 0, HeldCertificates.NONE);
  }

  /** Whether an object with this content has the wanted data and type. */
  public boolean isHeldIn(@Nullable Content held) {
    return held != null && held.equals(contentInPlaceOf(held));
  }

  /** The content for an object that now has this one. */
  Content contentInPlaceOf(Content held) {
    return keptTypes.contains(held.type())
        ? new Content(held.type(), content.immutable(), content.sections(), content.digest())
        : content;
  }
}
