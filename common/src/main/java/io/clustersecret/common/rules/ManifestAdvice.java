package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Spelling;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Warnings about what is legal in a manifest, and probably a mistake. They need no cluster. */
public final class ManifestAdvice {
  private static final int MOST_PATTERNS = 5;

  /** Plain text with a character that no namespace's name has, such as {@code dev, prod}. */
  private static final Pattern NO_NAME = Pattern.compile("(?=.*[A-Z_, ])[-a-zA-Z0-9_, .*^$]+");

  private ManifestAdvice() {}

  public static List<Problem> on(ClusterSecret clusterSecret) {
    List<Problem> warnings = new ArrayList<>();
    String type = clusterSecret.type();
    if (type.equalsIgnoreCase(Kind.CONFIG_MAP.toString())) {
      warnings.add(
          new Problem(
              "type",
              "the copies will be Secrets of the type "
                  + Text.quote(type)
                  + "; for ConfigMaps, remove type and write target.kind: ConfigMap"));
    } else if (!SecretRules.BUILT_IN_TYPES.contains(type)) {
      SecretRules.BUILT_IN_TYPES.stream()
          .filter(known -> known.endsWith("/" + type))
          .findFirst()
          .or(() -> Spelling.nearest(type, SecretRules.BUILT_IN_TYPES))
          .ifPresent(
              near ->
                  warnings.add(
                      new Problem(
                          "type",
                          Text.quote(type)
                              + " is not one of Kubernetes' own; did you mean \""
                              + near
                              + "\"?")));
    }

    boolean takesNothing =
        clusterSecret.sources().stream().allMatch(source -> List.of().equals(source.keys()));
    if (takesNothing
        && clusterSecret.inline().keys().isEmpty()
        && clusterSecret.computed().isEmpty()) {
      warnings.add(new Problem("data", "there are no keys, so the copies will be empty"));
    }
    RolloutPolicy rollout = clusterSecret.rollout();
    if (rollout != null && rollout.undoOnFailure() && rollout.stages().isEmpty()) {
      warnings.add(
          new Problem(
              "rollout.undoOnFailure",
              "does nothing without stages, since only a named stage can fail"));
    }
    if (rollout != null
        && !rollout.windows().isEmpty()
        && rollout.restart() == RolloutPolicy.Restart.Never) {
      warnings.add(
          new Problem(
              "rollout.windows",
              "does nothing without rollout.restart, since a window holds back only restarts"));
    }
    Selection selection = clusterSecret.selection();
    selection
        .matchLists()
        .forEach((field, patterns) -> warnings.addAll(onPatterns(field, patterns)));
    warnings.addAll(onPatterns("avoidNamespaces", selection.avoid()));
    return warnings;
  }

  /** Warns of patterns that match less than they seem to. */
  private static List<Problem> onPatterns(String field, List<PythonPattern> patterns) {
    List<Problem> warnings = new ArrayList<>();
    for (int i = 0; i < patterns.size() && warnings.size() < MOST_PATTERNS; i++) {
      String source = patterns.get(i).source();
      String item = field + "[" + i + "]";
      if (Globs.hasInnerStar(source)) {
        warnings.add(
            new Problem(
                item,
                Text.quote(source)
                    + " is read as a regular expression, where \"*\" repeats the character before it; for any text, write "
                    + Text.quote(Globs.toRegex(source))));
      } else if (NO_NAME.matcher(source).matches()) {
        warnings.add(
            new Problem(
                item,
                Text.quote(source)
                    + " has a capital, \"_\", a comma or a space, which no namespace's name has; give each name as an item of its own, in lower case"));
      }
    }
    return warnings;
  }
}
