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
  public static List<String> on(ClusterSecret clusterSecret, Set<String> inputs, boolean all) {
    Stream<String> unused =
        clusterSecret.computed().keySet().stream()
            .filter(key -> !clusterSecret.target().holds(key))
            .map(key -> "computed[" + key + "]: no copy will hold it; add it to target.keys");
    Stream<String> plainText =
        clusterSecret.computed().values().stream()
            .flatMap(recipe -> recipe.templates().stream())
            .flatMap(template -> OtherSyntax.in(template, inputs, all))
            .map(Problem::toString);
    return Stream.concat(unused, plainText).distinct().limit(MOST_WARNINGS).toList();
  }
}
