package io.clustersecret.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.PassedOn;
import io.clustersecret.common.rules.PatternCost;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The ClusterSecret that does what a replication does. No I/O.
 *
 * @param warnings how it differs from the replication
 */
record Translation(
    Replication replication,
    ReplicatedNamespaces reach,
    ObjectNode manifest,
    ClusterSecret parsed,
    SecretData data,
    List<String> warnings) {
  /** A shorter value, such as "true", turns up in annotations by chance. */
  private static final int SHORTEST_SECRET = 6;

  /** Operators such as External Secrets mark a Secret with a hash of its data. */
  private static final Pattern DIGEST = Pattern.compile("(?i)hash(?!icorp)|checksum|digest");

  /**
   * Translates a replication.
   *
   * @param original its source, or its inline object
   * @param keptOut namespaces to exclude besides those that the tool does
   */
  static Translation of(
      Replication replication, JsonNode original, String name, Set<String> keptOut)
      throws Untranslatable, InterruptedException {
    JsonNode metadata = original.path("metadata");
    Kind kind = replication.target().kind();
    ReplicatedNamespaces reach = replication.reach(metadata).without(keptOut);
    ObjectNode manifest =
        Json.object().put("apiVersion", "clustersecret.io/v1").put("kind", "ClusterSecret");
    manifest.putObject("metadata").put("name", name);
    reach.write(manifest);
    Map<Place, SecretData> sources = writeData(replication, original, manifest);

    ObjectNode target = manifest.putObject("target");
    if (kind != Kind.SECRET) {
      target.put("kind", kind.toString());
    }
    if (!name.equals(replication.target().name())) {
      target.put("name", replication.target().name());
    }
    if (replication.copiesImmutability() && original.path("immutable").asBoolean()) {
      target.put("immutable", true);
    }
    SecretData data = dataOf(valid(manifest, List.of()), sources);
    List<String> warnings = new ArrayList<>(replication.differences());
    PassedOn copied = replication.copiedMetadata(metadata);
    for (String field : List.of("labels", "annotations")) {
      (field.equals("labels") ? copied.labels() : copied.annotations())
          .forEach(
              (key, value) -> {
                if (kind == Kind.SECRET
                    && (DIGEST.matcher(key).find() || showsAValue(value, data))) {
                  warnings.add(
                      "the label or annotation "
                          + key
                          + " is left out, since it may show a value or its hash");
                } else {
                  target.withObjectProperty(field).put(key, value);
                }
              });
    }
    if (target.isEmpty()) {
      manifest.remove("target");
    }
    manifest.put("conflictPolicy", ConflictPolicy.Adopt.name());
    if (replication.deletesCopiesWithSource()) {
      manifest.put("missingSourcePolicy", "Delete");
    }
    ClusterSecret parsed = valid(manifest, PatternCost.check(manifest, List.of(), List.of()));
    return new Translation(replication, reach, manifest, parsed, data, warnings);
  }

  String name() {
    return parsed.name();
  }

  /** Whether a stored ClusterSecret has this one's target and data, as after an earlier import. */
  boolean makesTheSameCopiesAs(JsonNode stored) {
    ClusterSecret other = ClusterSecretParser.parse(stored, Settings.DEFAULT).valid();
    Map<Place, SecretData> sources = new HashMap<>();
    replication.origin().places().forEach(source -> sources.put(source, data));
    return other != null
        && other.target().objectName().equals(replication.target())
        && Source.places(other.sources()).equals(replication.origin().places())
        && Composition.of(other, sources, BundleContext.NONE)
            instanceof Composition.Complete complete
        && complete.data().equals(data);
  }

  /** Writes the type, and the source or the inline data. Returns the source's data. */
  private static Map<Place, SecretData> writeData(
      Replication replication, JsonNode original, ObjectNode manifest) {
    Kind kind = replication.target().kind();
    boolean secret = kind == Kind.SECRET;
    if (secret) {
      manifest.put("type", original.path("type").asText("Opaque"));
    }
    if (replication.origin() instanceof Replication.Origin.Stored stored) {
      Place place = stored.source();
      manifest
          .putArray("sources")
          .addObject()
          .putObject(secret ? "secretRef" : "configMapRef")
          .put("namespace", place.namespace())
          .put("name", place.name());
      return Map.of(place, kind.valuesOf(original));
    }
    JsonNode encoded = original.path(secret ? "data" : "binaryData");
    JsonNode plain = original.path(secret ? "stringData" : "data");
    if (!Json.isAbsent(encoded) || Json.isAbsent(plain)) {
      manifest.set("data", Json.isAbsent(encoded) ? Json.object() : encoded);
    }
    if (!Json.isAbsent(plain)) {
      manifest.set("stringData", plain);
    }
    return Map.of();
  }

  private static ClusterSecret valid(JsonNode manifest, List<Problem> others)
      throws Untranslatable {
    ParseResult parsed = ClusterSecretParser.parse(manifest, Settings.DEFAULT);
    List<Problem> problems = new ArrayList<>(parsed.problems());
    problems.addAll(others);
    ClusterSecret valid = parsed.valid();
    if (valid == null || !problems.isEmpty()) {
      throw new Untranslatable("its ClusterSecret would be refused: " + Problem.summary(problems));
    }
    return valid;
  }

  private static SecretData dataOf(ClusterSecret clusterSecret, Map<Place, SecretData> sources)
      throws Untranslatable {
    // In a Secret, data.valueFrom is a key like any other. In a ClusterSecret it reads a source.
    if (!Source.places(clusterSecret.sources()).equals(sources.keySet())) {
      throw new Untranslatable("its data.valueFrom is not base64");
    }
    Composition composition = Composition.of(clusterSecret, sources, BundleContext.NONE);
    if (composition instanceof Composition.Complete complete) {
      return complete.data();
    }
    throw new Untranslatable(
        "its data would not be written: " + requireNonNull(composition.lack()).message());
  }

  private static boolean showsAValue(String text, SecretData data) {
    return data.keys().stream()
        .map(key -> requireNonNull(data.get(key)))
        .filter(value -> value.length >= SHORTEST_SECRET && !new String(value, UTF_8).isBlank())
        .anyMatch(
            value ->
                text.contains(new String(value, UTF_8).strip())
                    || text.contains(Base64.getEncoder().encodeToString(value)));
  }
}
