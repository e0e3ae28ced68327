package io.clustersecret.controller.source;

import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Section;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.rules.CopyType;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.MemoryUse;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The values, labels and annotations that a {@link Payload} identifies, ready for a request. They
 * are encoded once, and all the requests of a rollout share them. Its {@code toString} shows no
 * value.
 */
public final class CopyBody {
  private final Map<String, String> labels;
  private final Map<String, String> annotations;
  private final Map<Section, byte[]> encoded = new EnumMap<>(Section.class);
  private final Payload payload;

  /** {@code sourceType} is as for {@link CopyType#of}. */
  public CopyBody(ClusterSecret clusterSecret, SecretData values, String sourceType) {
    Target target = clusterSecret.target();
    labels = target.markedLabels();
    annotations = target.markedAnnotations(clusterSecret.name());
    target
        .kind()
        .split(values)
        .forEach((section, held) -> encoded.put(section, section.encode(held)));
    int size = encoded.values().stream().mapToInt(members -> members.length).sum();
    payload =
        Payload.of(
            clusterSecret,
            values,
            sourceType,
            size + Json.bytes(List.of(labels, annotations)).length,
            HeldCertificates.of(clusterSecret, values));
  }

  public Payload payload() {
    return payload;
  }

  /** Every label that we set on a copy. */
  public Map<String, String> labels() {
    return labels;
  }

  /** Every annotation that we set on a copy, but for its place. */
  public Map<String, String> annotations() {
    return annotations;
  }

  /** The members of that section's JSON object, without its braces. */
  public byte[] members(Section section) {
    return encoded.getOrDefault(section, new byte[0]);
  }

  /** Roughly the memory that it takes. */
  long bytes() {
    return payload.size() + (long) MemoryUse.ENTRY_BYTES * (labels.size() + annotations.size());
  }
}
