package io.clustersecret.common.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks and merges Docker's registry credentials. */
final class DockerConfig {
  static final String KEY = ".dockerconfigjson";
  static final String LEGACY_KEY = ".dockercfg";
  private static final String REGISTRIES = "auths";

  /** As permissive as the API server's parser. */
  private static final JsonFactory CHECKER =
      factory(
          StreamReadConstraints.builder()
              .maxNestingDepth(10_000)
              .maxNumberLength(SecretRules.MAX_BYTES)
              .maxNameLength(SecretRules.MAX_BYTES));

  /** A merge builds trees, so their size is bounded. */
  private static final ObjectMapper MERGER =
      new ObjectMapper(
          factory(StreamReadConstraints.builder().maxNestingDepth(32).maxTokenCount(100_000)));

  private DockerConfig() {}

  /** Whether the API server takes this as a Docker config: one JSON object, or {@code null}. */
  static boolean isValid(byte[] value) {
    try (JsonParser json = CHECKER.createParser(new String(value, UTF_8))) {
      JsonToken token = json.nextToken();
      if (token != JsonToken.START_OBJECT && token != JsonToken.VALUE_NULL) {
        return false;
      }
      while (!json.getParsingContext().inRoot()) {
        if (json.nextToken().isNumeric() && Double.isInfinite(Double.parseDouble(json.getText()))) {
          return false;
        }
      }
      return json.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }

  /** Whether the value is a Docker config with which one could log in to some registry. */
  static boolean hasCredential(String key, byte[] value) {
    try {
      JsonNode config = MERGER.readTree(new String(value, UTF_8));
      return isValid(value)
          && (key.equals(LEGACY_KEY) ? config : config.path(REGISTRIES))
              .propertyStream()
              .anyMatch(
                  registry -> !registry.getKey().isBlank() && isCredential(registry.getValue()));
    } catch (IOException notJson) {
      return false;
    }
  }

  /**
   * Merges two configs registry by registry. The later one wins, unless only the earlier has a
   * credential for the registry. Empty if either is not a JSON object.
   */
  static Optional<byte[]> merge(byte[] earlier, byte[] later) {
    try {
      if (isValid(earlier)
          && isValid(later)
          && MERGER.readTree(new String(earlier, UTF_8)) instanceof ObjectNode merged
          && MERGER.readTree(new String(later, UTF_8)) instanceof ObjectNode overlay) {
        overlay.forEachEntry(
            (section, value) -> {
              JsonNode old = merged.path(section);
              if (old instanceof ObjectNode entries && value.isObject()) {
                value.forEachEntry(
                    (name, entry) -> {
                      if (isCredential(entry) || !isCredential(entries.path(name))) {
                        entries.set(name, entry);
                      }
                    });
              } else if (!value.isNull()
                  && old.valueStream().noneMatch(DockerConfig::isCredential)) {
                merged.set(section, value);
              }
            });
        return Optional.of(Json.bytes(merged));
      }
      return Optional.empty();
    } catch (IOException tooComplex) {
      return Optional.empty();
    }
  }

  /** As in the kubelet, {@code auth} overrides the username and password beside it. */
  private static boolean isCredential(JsonNode entry) {
    String auth = entry.path("auth").asText("");
    return Stream.of(
            auth.isEmpty() ? entry.path("password").asText("") : passwordIn(auth),
            entry.path("identitytoken").asText(""),
            entry.path("registrytoken").asText(""))
        .anyMatch(secret -> !secret.isBlank());
  }

  private static String passwordIn(String auth) {
    try {
      String[] login =
          new String(Base64.getDecoder().decode(auth.replaceAll("[\r\n]", "")), UTF_8)
              .split(":", 2);
      return login.length == 2 ? login[1] : "";
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }

  private static JsonFactory factory(StreamReadConstraints.Builder limits) {
    return JsonFactory.builder()
        .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
        .streamReadConstraints(limits.build())
        .build();
  }
}
