package io.clustersecret.common.rules;

import io.clustersecret.common.computed.Template;
import io.clustersecret.common.model.ClusterSecret;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Warnings about computed values. No I/O. */
public final class ComputedAdvice {
  private static final int MOST_WARNINGS = 5;
  private static final String NAME = "([-._a-zA-Z0-9]{1,253}+)";

  /** How Helm and Flux name a value. Both stay plain text, so that those tools can be used too. */
  private static final Pattern OTHER_SYNTAX =
      Pattern.compile("\\{\\{-? {0,8}+" + NAME + " {0,8}+[-|}]|\\$\\{" + NAME + "}");

  private ComputedAdvice() {}

  /** {@code inputs} are the keys that templates can read; null if any name may be one. */
  public static List<String> on(ClusterSecret clusterSecret, @Nullable Set<String> inputs) {
    Stream<String> unused =
        clusterSecret.computed().keySet().stream()
            .filter(key -> !clusterSecret.target().holds(key))
            .map(key -> "computed[" + key + "]: no copy will hold it; add it to target.keys");
    Stream<String> plainText =
        clusterSecret.computed().values().stream()
            .flatMap(recipe -> recipe.templates().stream())
            .flatMap(template -> onOtherSyntax(template, inputs));
    return Stream.concat(unused, plainText).distinct().limit(MOST_WARNINGS).toList();
  }

  private static Stream<String> onOtherSyntax(Template template, @Nullable Set<String> inputs) {
    return template.literals().stream()
        .flatMap(literal -> OTHER_SYNTAX.matcher(literal).results())
        .flatMap(
            match -> {
              boolean helm = match.group(1) != null;
              String key = helm ? withoutHelmsDot(match.group(1), inputs) : match.group(2);
              String start =
                  template.field()
                      + ": "
                      + (helm ? "{{ }}" : "${ }")
                      + " is plain text here; to put in the value of ";
              if (inputs == null) {
                // Do not quote the word: it may be part of a password, and not a key.
                return Stream.of(start + "a key, write $(key)");
              }
              return inputs.contains(key)
                  ? Stream.of(start + "the key " + key + ", write $(" + key + ")")
                  : Stream.empty();
            });
  }

  private static String withoutHelmsDot(String name, @Nullable Set<String> inputs) {
    return inputs != null && inputs.contains(name) ? name : name.replaceFirst("^\\.", "");
  }
}
