package io.clustersecret.common.rules;

import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The result of combining a ClusterSecret's sources, inline data and computed values. */
public sealed interface Composition {
  /**
   * The data for the copies.
   *
   * @param skipped keys that {@code valueFrom} names and its source lacks, and computed keys that
   *     lack an optional input
   */
  record Complete(SecretData data, List<Problem> skipped) implements Composition {}

  /**
   * A source, or a key of one, is not there.
   *
   * @param sourceGone whether a whole source is missing
   */
  record Missing(List<Problem> problems, boolean sourceGone) implements Composition {}

  /** Everything is there, but a value cannot be computed, or no copy of this type could hold it. */
  record Unfit(List<Problem> problems) implements Composition {}

  /** The data must not go into these copies. */
  record Rejected(List<Problem> problems) implements Composition {}

  /** Why there is no data for the copies; null if there is. */
  default @Nullable Explanation lack() {
    if (this instanceof Missing missing) {
      return new Explanation(ReadyReason.SourceNotFound, Problem.summary(missing.problems()));
    }
    if (this instanceof Rejected rejected) {
      return new Explanation(ReadyReason.DataRejected, Problem.summary(rejected.problems()));
    }
    return this instanceof Unfit unfit
        ? new Explanation(ReadyReason.Invalid, Problem.summary(unfit.problems()))
        : null;
  }

  /** Whether a whole source is missing, and not just a key. */
  default boolean lacksASource() {
    return this instanceof Missing missing && missing.sourceGone();
  }

  /**
   * Lays the sources, the inline data and the computed values over one another, in that order.
   *
   * @param found the data of those sources that exist
   */
  static Composition of(
      ClusterSecret clusterSecret, Map<Place, SecretData> found, BundleContext context) {
    if (SourcesSize.isTooLarge(found.values())) {
      return ofTooLarge(clusterSecret, found.keySet());
    }
    List<Problem> missing = new ArrayList<>();
    List<Problem> skipped = new ArrayList<>();
    boolean sourceGone = false;
    for (Source source : clusterSecret.sources()) {
      SecretData data = found.get(source.place());
      if (data != null) {
        List<String> keys = source.missingKeys(data);
        if (!keys.isEmpty() && source.need() != Source.Need.NOTHING) {
          (source.need() == Source.Need.OBJECT ? skipped : missing)
              .add(
                  new Problem(
                      source.field(), source.place().inWords() + " has no key " + Text.some(keys)));
        }
      } else if (source.need() != Source.Need.NOTHING) {
        sourceGone = true;
        missing.add(absent(source));
      }
    }
    if (!missing.isEmpty()) {
      return new Missing(missing, sourceGone);
    }
    Layers layers = Layers.of(clusterSecret, found);
    SecretData data = layers.data();
    boolean allOptional =
        !clusterSecret.sources().isEmpty()
            && clusterSecret.sources().stream().allMatch(s -> s.need() == Source.Need.NOTHING);
    if (allOptional && data.keys().isEmpty()) {
      // Emptying every copy would be a revocation that nobody asked for.
      Problem none = new Problem("sources", "none of the optional sources has any data");
      return new Missing(List.of(none), found.isEmpty());
    }
    Set<String> excused = absentOptionalKeys(clusterSecret, data);
    Set<String> accountedFor = new HashSet<>(data.keys());
    accountedFor.addAll(excused);
    missing.addAll(
        MissingKeys.find(
            accountedFor, Output.wanted(clusterSecret), clusterSecret.target().keys()));
    if (!missing.isEmpty()) {
      return new Missing(missing, false);
    }
    Output output = Output.of(clusterSecret, data, excused, context);
    if (output.problems().isEmpty()
        && output.data().keys().isEmpty()
        && clusterSecret.target().keys() != null) {
      Problem none =
          new Problem(
              "target.keys",
              "each of them needs an optional key that is missing; to join the certificates that are there, use bundle");
      return new Missing(List.of(none), false);
    }
    List<Problem> rejections = rejections(clusterSecret, data, output);
    if (!rejections.isEmpty()) {
      return new Rejected(rejections);
    }
    List<Problem> problems =
        new ArrayList<>(
            clusterSecret.target().holds(DockerConfig.KEY) ? layers.problems() : List.of());
    problems.addAll(misfits(clusterSecret, output, true));
    Output.wanted(clusterSecret)
        .forEach(
            (key, recipe) -> {
              if (output.data().get(key) == null) {
                skipped.add(
                    new Problem(
                        "computed[" + key + "]",
                        "is left out, since " + MissingKeys.ofOptionalInput(recipe, data)));
              }
            });
    return problems.isEmpty() ? new Complete(output.data(), skipped) : new Unfit(problems);
  }

  /**
   * For sources that are past the limit of {@link SourcesSize}. Deleting one of them must still
   * revoke.
   */
  static Composition ofTooLarge(ClusterSecret clusterSecret, Set<Place> existing) {
    List<Problem> gone =
        clusterSecret.sources().stream()
            .filter(
                source ->
                    source.need() != Source.Need.NOTHING && !existing.contains(source.place()))
            .map(Composition::absent)
            .toList();
    return gone.isEmpty() ? new Unfit(List.of(SourcesSize.TOO_LARGE)) : new Missing(gone, true);
  }

  private static Problem absent(Source source) {
    return new Problem(source.field(), source.place().inWords() + " does not exist");
  }

  /** What is wrong with the values, whatever the sources may hold. Admission refuses these. */
  static List<Problem> foreseeable(ClusterSecret clusterSecret) {
    SecretData inline = clusterSecret.inline();
    Output output = Output.of(clusterSecret, inline, Set.of(), BundleContext.NONE);
    // The parser has checked inline values against the type.
    boolean checkType = clusterSecret.sources().isEmpty() && !clusterSecret.computed().isEmpty();
    return Stream.concat(
            rejections(clusterSecret, inline, output).stream(),
            misfits(clusterSecret, output, checkType).stream())
        .distinct()
        .toList();
  }

  /** The keys that an optional source or {@code valueFrom} lists, and that the data lacks. */
  private static Set<String> absentOptionalKeys(ClusterSecret clusterSecret, SecretData data) {
    return clusterSecret.sources().stream()
        .filter(source -> source.need() != Source.Need.OBJECT_AND_KEYS)
        .flatMap(source -> source.givenKeys(List.of()).stream())
        .filter(key -> data.get(key) == null)
        .collect(Collectors.toSet());
  }

  private static List<Problem> rejections(
      ClusterSecret clusterSecret, SecretData inputs, Output output) {
    if (output.badInput()) {
      return output.problems();
    }
    return switch (clusterSecret.target().kind()) {
      case SECRET -> List.of();
      case CONFIG_MAP -> ConfigMapRules.privateKeys(clusterSecret, inputs, output.data());
    };
  }

  private static List<Problem> misfits(
      ClusterSecret clusterSecret, Output output, boolean checkType) {
    if (!output.problems().isEmpty()) {
      return output.problems();
    }
    Kind kind = clusterSecret.target().kind();
    List<Problem> problems = new ArrayList<>(SecretRules.checkSize(output.data(), kind));
    problems.addAll(
        switch (kind) {
          case SECRET ->
              checkType
                  ? SecretRules.checkType(clusterSecret.type(), output.data(), Set.of())
                  : List.of();
          case CONFIG_MAP ->
              problems.isEmpty() ? ConfigMapRules.checkEscapedSize(output.data()) : List.of();
        });
    return problems;
  }
}
