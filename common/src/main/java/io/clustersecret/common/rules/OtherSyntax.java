package io.clustersecret.common.rules;

import io.clustersecret.common.computed.Template;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the places where a template names a key as Helm, Flux or a shell would. */
final class OtherSyntax {
  private static final Pattern REFERENCE =
      Pattern.compile("\\{\\{([^{}]{1,300}+)}}|\\$\\{([^{}]{1,300}+)}|\\$(\\w{1,253}+)");

  private static final Pattern WORD = Pattern.compile("[._a-zA-Z0-9][-._a-zA-Z0-9]*+");

  private OtherSyntax() {}

  /** Unless {@code all}, there may be further keys than {@code inputs}, so any braces count. */
  static Stream<Problem> in(Template template, Set<String> inputs, boolean all) {
    return template.literals().stream()
        .flatMap(literal -> REFERENCE.matcher(literal).results())
        .flatMap(reference -> explain(reference, inputs, all).stream())
        .map(message -> new Problem(template.field(), message));
  }

  private static Optional<String> explain(MatchResult reference, Set<String> inputs, boolean all) {
    boolean bare = reference.group(3) != null;
    String start =
        (bare ? "$name" : reference.group(1) != null ? "{{ }}" : "${ }")
            + " is plain text here; to put in the value of ";
    Optional<String> named =
        WORD.matcher(reference.group())
            .results()
            .map(MatchResult::group)
            // As in ".password" and ".Values.password".
            .flatMap(
                word ->
                    Stream.of(
                        word,
                        word.replaceFirst("^\\.", ""),
                        word.substring(word.lastIndexOf('.') + 1)))
            .filter(inputs::contains)
            .findFirst()
            .map(key -> start + "the key " + key + ", write $(" + key + ")");
    // A word that is no known key is not quoted, since it may be part of a password.
    return all || bare ? named : named.or(() -> Optional.of(start + "a key, write $(key)"));
  }
}
