package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.ComputedAdvice;
import io.clustersecret.common.rules.InlineValues;
import io.clustersecret.common.rules.ManifestAdvice;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.PatternCost;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.rules.Slips;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Spelling;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What admission would say of a new manifest, as far as that needs no cluster.
 *
 * @param valid null if the manifest does not parse
 */
record OfflineReview(
    List<Problem> problems, List<Problem> warnings, @Nullable ClusterSecret valid) {
  private static final List<String> METADATA =
      List.of(
          "name",
          "generateName",
          "namespace",
          "labels",
          "annotations",
          "finalizers",
          "ownerReferences",
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "deletionGracePeriodSeconds",
          "managedFields",
          "selfLink");

  static OfflineReview of(JsonNode manifest, Instant now) {
    ParseResult parsed = ClusterSecretParser.parse(manifest, Settings.DEFAULT);
    List<Problem> problems = new ArrayList<>(ofEnvelope(manifest));
    problems.addAll(parsed.problems());
    ClusterSecret valid = parsed.valid();
    if (valid != null) {
      problems.addAll(InlineValues.check(valid, null, now));
      problems.addAll(new Slips(valid, manifest, MissingNode.getInstance()).inManifest());
    }
    try {
      problems.addAll(PatternCost.check(manifest, parsed.problems(), List.of()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
    if (valid == null) {
      return new OfflineReview(problems, List.of(), null);
    }
    List<Problem> warnings = new ArrayList<>(ofReplacedBytes(manifest));
    warnings.addAll(ManifestAdvice.on(valid));
    warnings.addAll(ComputedAdvice.on(valid, valid.namedInputs(), valid.namesAllInputs()));
    return new OfflineReview(problems, warnings, valid);
  }

  private static List<Problem> ofReplacedBytes(JsonNode manifest) {
    return manifest
        .path("stringData")
        .propertyStream()
        .filter(entry -> entry.getValue().asText().indexOf('\ufffd') >= 0)
        .map(
            entry ->
                new Problem(
                    "stringData[" + entry.getKey() + "]",
                    "has bytes that are not UTF-8, which kubectl replaces; save the file as UTF-8, or put the value in data as base64"))
        .toList();
  }

  /** What Kubernetes itself refuses before it asks the webhook. */
  private static List<Problem> ofEnvelope(JsonNode manifest) {
    List<Problem> problems = new ArrayList<>();
    if (!manifest.path("apiVersion").asText().equals("clustersecret.io/v1")) {
      problems.add(new Problem("apiVersion", "must be clustersecret.io/v1"));
    }
    if (!manifest.path("kind").asText().equals("ClusterSecret")) {
      problems.add(new Problem("kind", "must be ClusterSecret"));
    }
    JsonNode metadata = manifest.path("metadata");
    JsonNode name = metadata.path("name");
    if (name.isTextual()) {
      Syntax.NAME
          .objection(Text.quote(name.asText()), name.asText())
          .ifPresent(why -> problems.add(new Problem("metadata.name", why)));
    } else if (!metadata.hasNonNull("generateName")) {
      problems.add(new Problem("metadata.name", "is missing, or is not a string; give a name"));
    }
    metadata
        .propertyStream()
        .map(Map.Entry::getKey)
        .filter(key -> !METADATA.contains(key))
        .forEach(
            key ->
                problems.add(
                    new Problem(
                        "metadata",
                        "has an unknown field"
                            + Spelling.nearest(key, METADATA)
                                .map(near -> "; did you mean \"" + near + "\"?")
                                .orElse("; check the indentation below it"))));
    for (String map : List.of("labels", "annotations")) {
      if (metadata.hasNonNull(map) && !metadata.path(map).isObject()) {
        problems.add(new Problem("metadata." + map, "must be a map of \"key: value\" lines"));
      }
      metadata
          .path(map)
          .forEachEntry(
              (key, value) -> {
                Optional<String> objection = Syntax.METADATA_KEY.objection("this", key);
                if (!value.isTextual() && !value.isNull()) {
                  objection = Optional.of("must be a string; put it in quotes");
                } else if (map.equals("labels")) {
                  objection =
                      objection.or(
                          () -> Syntax.LABEL_VALUE.objection("its value", value.asText("")));
                }
                objection.ifPresent(
                    why ->
                        problems.add(
                            new Problem("metadata." + map + "[" + Text.brief(key) + "]", why)));
              });
    }
    return problems;
  }
}
