package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.check.CheckReport.Severity;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Function;

/** Judges each ClusterSecret, by itself and against those before it. */
final class Checker {
  private static final String NAME = "metadata.name";

  private final CheckReport report;
  private final Patches patches;
  private final Clashes clashes = new Clashes();

  Checker(CheckReport report, Patches patches) {
    this.report = report;
    this.patches = patches;
  }

  void checkStored(JsonNode stored) {
    add(nameOf(stored), OfflineReview.of(stored, Instant.now()), true, field -> Location.CLUSTER);
  }

  void check(String file, Document document) {
    Function<String, Location> locations = field -> new Location(file, document.lineOf(field));
    String name = nameOf(document.manifest());
    boolean patched = patches.change(name);
    Draft draft = new Draft(document.manifest(), patched);
    draft
        .unknownFields()
        .forEach(
            (why, fields) ->
                report.skipPart(
                    locations.apply(fields.iterator().next()),
                    Text.brief(name),
                    why.inWords + ": " + Text.some(fields)));
    if (patched) {
      report.skipPart(
          locations.apply(""), Text.brief(name), "the keys that a kustomize patch may add");
    }
    OfflineReview review = draft.judge(Instant.now());
    add(name, review, draft.hasKnownPlaces() && !name.isEmpty(), locations);
    if (review.problems().isEmpty() && draft.hasKnownName() && !name.isEmpty()) {
      checkName(name, locations.apply(NAME));
    }
  }

  private void add(
      String name, OfflineReview review, boolean hasKnownPlaces, Function<String, Location> at) {
    report.countClusterSecret();
    boolean fails = !review.problems().isEmpty();
    Severity severity = fails ? Severity.error : Severity.warning;
    for (Problem problem : fails ? review.problems() : review.warnings()) {
      report.add(severity, at.apply(problem.field()), Text.brief(name), problem);
    }
    ClusterSecret valid = review.valid();
    if (!fails && valid != null && hasKnownPlaces) {
      clashes
          .addTarget(valid.outline(), at.apply(NAME))
          .ifPresent(
              clash ->
                  report.add(Severity.warning, at.apply(clash.field()), Text.brief(name), clash));
    }
  }

  /** One file goes to one cluster. Two files may be for two clusters. */
  private void checkName(String name, Location here) {
    clashes
        .addName(name, here)
        .ifPresent(
            before -> {
              boolean sameFile = Objects.equals(before.file(), here.file());
              String message =
                  "is also the name at "
                      + before.inWords()
                      + (sameFile
                          ? ", which this one would replace; rename or remove one"
                          : "; in one cluster, one would replace the other");
              report.add(
                  sameFile ? Severity.error : Severity.warning,
                  here,
                  Text.brief(name),
                  new Problem(NAME, message));
            });
  }

  private static String nameOf(JsonNode manifest) {
    return manifest.at("/metadata/name").asText("");
  }
}
