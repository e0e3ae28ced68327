package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Warnings about computed values. No I/O. */
public final class ComputedAdvice {
  private static final int MOST_WARNINGS = 5;

  private ComputedAdvice() {}

  /** Unless {@code all}, templates may be able to read further keys than {@code inputs}. */
  public static List<Problem> on(ClusterSecret clusterSecret, Set<String> inputs, boolean all) {
    Stream<Problem> unused =
        clusterSecret.computed().keySet().stream()
            .filter(key -> !clusterSecret.target().holds(key))
            .map(
                key ->
                    new Problem(
                        "computed[" + key + "]", "no copy will hold it; add it to target.keys"));
    Stream<Problem> plainText =
        clusterSecret.computed().values().stream()
            .flatMap(recipe -> recipe.templates().stream())
            .flatMap(template -> OtherSyntax.in(template, inputs, all));
    return Stream.concat(unused, plainText).distinct().limit(MOST_WARNINGS).toList();
  }
}
