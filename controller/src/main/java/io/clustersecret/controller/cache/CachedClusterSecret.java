package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.computed.Bundle;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Bundles;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.RolloutRules;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.time.Moment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What we keep of a stored ClusterSecret, valid or not. For its values, see {@link
 * Caches#manifestOf}.
 *
 * @param selectionSeenAt when we learnt which namespaces it selects
 * @param kopfAnnotations keys that the Python operator left on it
 */
public record CachedClusterSecret(
    String name,
    ResourceVersion version,
    Edition edition,
    Spec spec,
    Moment selectionSeenAt,
    ClusterSecretStatus status,
    List<String> finalizers,
    List<String> kopfAnnotations) {

  /**
   * What the rules make of one edition.
   *
   * @param outline null if it is invalid
   * @param problems why it is invalid; empty if it is not
   * @param sources the sources that it names; they are protected from writes even if it is invalid
   * @param orphans whether it asks for {@code deletionPolicy: Orphan}, even if it is invalid
   * @param manifestBytes the memory that it takes with its values
   * @param revisionSpec null without {@code rollout}
   * @param trustedBy the ClusterSecret that this field names, even if it is invalid
   */
  public record Spec(
      @Nullable Outline outline,
      String problems,
      Set<Place> sources,
      boolean orphans,
      long manifestBytes,
      @Nullable RevisionSpec revisionSpec,
      @Nullable String trustedBy,
      Map<String, Bundle> bundles) {
    public boolean retains() {
      return bundles.values().stream().anyMatch(bundle -> bundle.retain() != null);
    }
  }

  /**
   * What a revision remembers of the manifest.
   *
   * @param shape the copies' kind, name and type
   * @param selection the fields that select namespaces, as JSON; empty without stages
   */
  public record RevisionSpec(String shape, String selection) {}

  /** Parses the object only if its edition is new, and passes a valid one to {@code manifests}. */
  static CachedClusterSecret of(
      JsonNode object,
      @Nullable CachedClusterSecret previous,
      Settings settings,
      BiConsumer<Edition, ClusterSecret> manifests) {
    Edition edition = Edition.of(object, settings);
    Spec spec;
    if (previous != null && previous.edition.equals(edition)) {
      edition = previous.edition;
      spec = previous.spec;
    } else {
      spec = interpret(object, edition, settings, manifests);
    }
    JsonNode metadata = object.path("metadata");
    return new CachedClusterSecret(
        metadata.path("name").asText().intern(),
        ResourceVersion.of(object),
        edition,
        spec,
        previous != null && previous.selectsAs(edition, spec.outline())
            ? previous.selectionSeenAt
            : Moment.now(),
        ClusterSecretStatus.of(object),
        Json.strings(metadata.path("finalizers")),
        kopfAnnotations(metadata));
  }

  public static List<String> kopfAnnotations(JsonNode metadata) {
    return metadata
        .path("annotations")
        .propertyStream()
        .map(Map.Entry::getKey)
        .filter(key -> key.startsWith("kopf.zalando.org/"))
        .toList();
  }

  /** Null if it is invalid. */
  public @Nullable Outline outline() {
    return spec.outline();
  }

  /** Null if it has none, or is invalid. */
  public @Nullable RolloutPolicy rollout() {
    Outline outline = outline();
    return outline == null ? null : outline.rollout();
  }

  public Set<Place> sources() {
    return spec.sources();
  }

  private static Spec interpret(
      JsonNode object,
      Edition edition,
      Settings settings,
      BiConsumer<Edition, ClusterSecret> manifests) {
    ParseResult parsed = ClusterSecretParser.parse(object, settings);
    boolean orphans = object.path("deletionPolicy").asText().equalsIgnoreCase("Orphan");
    String trustedBy = object.at("/safeguards/trustedBy").textValue();
    ClusterSecret valid = parsed.valid();
    if (valid == null) {
      return new Spec(
          null,
          Problem.summary(parsed.problems()),
          Source.places(parsed.partial().sources()),
          orphans,
          0,
          null,
          trustedBy,
          Map.of());
    }
    manifests.accept(edition, valid);
    Outline outline = valid.outline();
    RevisionSpec revisionSpec =
        outline.rollout() == null
            ? null
            : new RevisionSpec(
                valid.target().kind() + " " + valid.target().name() + " " + valid.type(),
                outline.stages().isEmpty() ? "" : RolloutRules.selectionOf(object).toString());
    return new Spec(
        outline,
        "",
        outline.sources(),
        orphans,
        MemoryUse.of(valid),
        revisionSpec,
        trustedBy,
        Bundles.of(valid));
  }

  private boolean selectsAs(Edition otherEdition, @Nullable Outline other) {
    Outline mine = outline();
    return edition.uid().equals(otherEdition.uid())
        && mine != null
        && other != null
        && mine.selection().equals(other.selection())
        && mine.stages().equals(other.stages());
  }
}
