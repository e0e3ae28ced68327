package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kinds of object that a source or a copy can be, and how each stores its values. */
public enum Kind {
  SECRET("Secret", "secrets", "", Section.SECRET_DATA),
  CONFIG_MAP("ConfigMap", "configmaps", "configmap:", Section.TEXT_DATA, Section.BINARY_DATA);

  private final String apiName;
  private final String resource;
  private final String placePrefix;

  @SuppressWarnings("ImmutableEnumChecker") // List.of makes it unmodifiable.
  private final List<Section> sections;

  Kind(String apiName, String resource, String placePrefix, Section... sections) {
    this.apiName = apiName;
    this.resource = resource;
    this.placePrefix = placePrefix;
    this.sections = List.of(sections);
  }

  /** The kind with this Kubernetes name, such as {@code ConfigMap}. */
  public static Optional<Kind> named(String apiName) {
    return Arrays.stream(values()).filter(kind -> kind.apiName.equals(apiName)).findFirst();
  }

  /** Its name in URLs and in RBAC. */
  public String resource() {
    return resource;
  }

  String placePrefix() {
    return placePrefix;
  }

  public List<Section> sections() {
    return sections;
  }

  /** Null if that field of an object holds no values. */
  public @Nullable Section section(String field) {
    for (Section section : sections) {
      if (section.field().equals(field)) {
        return section;
      }
    }
    return null;
  }

  /** Puts each value into the first section that can hold it. Empty sections are left out. */
  public Map<Section, SecretData> split(SecretData data) {
    Map<Section, Map<String, byte[]>> values = new EnumMap<>(Section.class);
    data.forEach(
        (key, value) -> {
          Section first =
              sections.stream().filter(each -> each.canHold(value)).findFirst().orElseThrow();
          values.computeIfAbsent(first, unused -> new HashMap<>()).put(key, value);
        });
    Map<Section, SecretData> split = new EnumMap<>(Section.class);
    values.forEach((section, held) -> split.put(section, new SecretData(held)));
    return split;
  }

  /** The values of an object that the API server returned. */
  public SecretData valuesOf(JsonNode object) {
    Map<String, byte[]> values = new HashMap<>();
    for (Section section : sections) {
      section.valuesOf(object).forEach(values::put);
    }
    return new SecretData(values);
  }

  /** As Kubernetes spells it, such as {@code ConfigMap}. */
  @Override
  public String toString() {
    return apiName;
  }
}
