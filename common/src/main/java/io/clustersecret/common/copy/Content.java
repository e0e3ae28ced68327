package io.clustersecret.common.copy;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Section;
import java.io.OutputStream;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * What a Secret or a ConfigMap holds, small enough to keep for every copy.
 *
 * @param type empty for a ConfigMap
 * @param sections those that have a key
 */
public record Content(String type, boolean immutable, Set<Section> sections, String digest) {
  /** Digests the values as they stream in, without keeping them. */
  public static final class Builder {
    private final Digest digest = new Digest();
    private final Set<Section> sections = EnumSet.noneOf(Section.class);

    /**
     * Closing the stream adds the value. The section is part of the digest, so moving a value from
     * {@code data} to {@code binaryData} is a change.
     */
    public OutputStream open(Section section, String key) {
      sections.add(section);
      return digest.open(entry(section, key));
    }

    public Content build(String type, boolean immutable) {
      return Interner.intern(new Content(type, immutable, Set.copyOf(sections), digest.result()));
    }
  }

  public static Content of(String type, boolean immutable, Map<Section, SecretData> values) {
    Builder content = new Builder();
    content.sections.addAll(values.keySet());
    values.forEach(
        (section, data) ->
            data.forEach((key, value) -> content.digest.add(entry(section, key), value)));
    return content.build(type, immutable);
  }

  /** Of an object that the API server returned. */
  static Content of(Kind kind, JsonNode object) {
    Map<Section, SecretData> values = new EnumMap<>(Section.class);
    for (Section section : kind.sections()) {
      if (!object.path(section.field()).isEmpty()) {
        values.put(section, section.valuesOf(object));
      }
    }
    return of(object.path("type").asText(), object.path("immutable").asBoolean(), values);
  }

  private static String entry(Section section, String key) {
    return section.field() + "/" + key;
  }

  @Override
  public String toString() {
    return "Content[" + type + "]";
  }
}
