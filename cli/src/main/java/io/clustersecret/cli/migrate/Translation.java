package io.clustersecret.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.Parsed;
import io.clustersecret.common.rules.PassedOn;
import io.clustersecret.common.rules.PatternCost;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The ClusterSecret that does what a source's annotations do. No I/O.
 *
 * @param leftOut the labels and annotations that the tool copies, and that may show a value or its
 *     hash
 */
record Translation(
    ObjectNode manifest, ClusterSecret parsed, SecretData data, List<String> leftOut) {
  /** A shorter value, such as "true", turns up in annotations by chance. */
  private static final int SHORTEST_SECRET = 6;

  /** Operators such as External Secrets mark a Secret with a hash of its data. */
  private static final Pattern DIGEST = Pattern.compile("(?i)hash(?!icorp)|checksum|digest");

  static Translation of(Replicator tool, Kind kind, JsonNode source, String name)
      throws Untranslatable, InterruptedException {
    JsonNode metadata = source.path("metadata");
    Place place = Place.of(kind, metadata);
    SecretData data = kind.valuesOf(source);
    ObjectNode manifest =
        Json.object().put("apiVersion", "clustersecret.io/v1").put("kind", "ClusterSecret");
    manifest.putObject("metadata").put("name", name);
    Term.write(tool.selection(metadata), manifest);
    if (kind == Kind.SECRET) {
      manifest.put("type", source.path("type").asText());
    }
    manifest
        .putArray("sources")
        .addObject()
        .putObject(kind == Kind.SECRET ? "secretRef" : "configMapRef")
        .put("namespace", place.namespace())
        .put("name", place.name());

    ObjectNode target = Json.object();
    if (kind != Kind.SECRET) {
      target.put("kind", kind.toString());
    }
    if (!name.equals(place.name())) {
      target.put("name", place.name());
    }
    PassedOn copied = tool.copiedMetadata(metadata);
    List<String> leftOut = new ArrayList<>();
    for (String field : List.of("labels", "annotations")) {
      (field.equals("labels") ? copied.labels() : copied.annotations())
          .forEach(
              (key, value) -> {
                if (kind == Kind.SECRET
                    && (DIGEST.matcher(key).find() || showsAValue(value, data))) {
                  leftOut.add(key);
                } else {
                  target.withObjectProperty(field).put(key, value);
                }
              });
    }
    if (!target.isEmpty()) {
      manifest.set("target", target);
    }
    manifest
        .put("conflictPolicy", ConflictPolicy.Adopt.name())
        .put("missingSourcePolicy", "Delete");
    return new Translation(manifest, admitted(manifest, place, data), data, leftOut);
  }

  private static ClusterSecret admitted(JsonNode manifest, Place source, SecretData data)
      throws Untranslatable, InterruptedException {
    Parsed parsed = ClusterSecretParser.parse(manifest, Settings.DEFAULT);
    List<Problem> problems = new ArrayList<>(parsed.problems());
    problems.addAll(PatternCost.check(manifest, parsed.problems(), List.of()));
    ClusterSecret valid = parsed.valid();
    if (valid == null || !problems.isEmpty()) {
      throw new Untranslatable("its ClusterSecret would be refused: " + Problem.summary(problems));
    }
    Explanation lack = Composition.of(valid, Map.of(source, data), BundleContext.NONE).lack();
    if (lack != null) {
      throw new Untranslatable("its data would not be written: " + lack.message());
    }
    return valid;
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
