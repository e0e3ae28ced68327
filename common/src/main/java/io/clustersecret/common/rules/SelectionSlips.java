package io.clustersecret.common.rules;

import io.clustersecret.common.model.Selection;
import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The slips by which namespaces would get a copy that nobody meant for them. */
final class SelectionSlips {
  static final String AVOID = "avoidNamespaces";
  private static final String EVERYWHERE =
      "if every namespace is meant, write matchNamespace: [\".*\"]";
  private static final int MOST_REPORTED = 10;

  /** What is left of {@code ^($NAME)$} when the variable is unset. */
  private static final Pattern EMPTY = Pattern.compile("[\\s^$()?:]*");

  private static final Pattern EMPTY_ALTERNATIVE = Pattern.compile("(^|[(|^:])\\||\\|\\^?($|\\))");

  /** Names with separators or capitals, which no namespace's name has. */
  private static final Pattern LIST = Pattern.compile("(?s)(?=.*[A-Z,;\\s])[-\\w,;\\s.*^$|]+");

  private static final Pattern SEPARATORS = Pattern.compile("[,;|\\s]+");

  /** A pattern that matches all of these was not written to tell namespaces apart. */
  private static final List<String> ANY_NAMES = List.of("q", "7-zj", "kube-system", "default");

  private SelectionSlips() {}

  static List<Problem> emptyPatterns(String field, List<PythonPattern> patterns) {
    List<Problem> problems = new ArrayList<>();
    for (int i = 0; i < patterns.size() && problems.size() < MOST_REPORTED; i++) {
      String source = patterns.get(i).source();
      boolean empty = EMPTY.matcher(source).matches();
      if (empty || (EMPTY_ALTERNATIVE.matcher(source).find() && matchesAnything(patterns.get(i)))) {
        problems.add(
            new Problem(
                field + "[" + i + "]",
                Text.quote(source)
                    + (empty ? " is an empty pattern" : " has an empty alternative")
                    + ", as an unset variable leaves"
                    + (matchesAnything(patterns.get(i)) ? ", and matches every namespace" : "")
                    + "; fill it in or remove it. If every namespace is meant, write \".*\""));
      }
    }
    return problems;
  }

  static Optional<Problem> lastFieldRemoved(Selection old, Selection next) {
    if (next.match() != null || !next.labels().isEmpty() || !next.anyOf().isEmpty()) {
      return Optional.empty();
    }
    List<PythonPattern> match = old.match();
    String removed;
    if (match != null && match.stream().noneMatch(SelectionSlips::matchesAnything)) {
      removed = "matchNamespace";
    } else if (!old.labels().isEmpty()) {
      removed = "namespaceSelector";
    } else if (!old.anyOf().isEmpty()) {
      removed = "anyOf";
    } else if (!old.avoid().isEmpty() && next.avoid().isEmpty()) {
      removed = AVOID;
    } else {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            removed,
            "this edit removes it, and every namespace"
                + (next.avoid().isEmpty() ? "" : " that is not avoided")
                + " would then get a copy; put it back, or "
                + EVERYWHERE));
  }

  /**
   * The exclusions that seem to name a namespace which would get a copy all the same, whether it is
   * among {@code selected} or is made later.
   */
  static List<Problem> futileExclusions(Selection selection, Collection<String> selected) {
    List<Problem> problems = new ArrayList<>();
    for (int i = 0; i < selection.avoid().size() && problems.size() < MOST_REPORTED; i++) {
      String source = selection.avoid().get(i).source();
      boolean isList = LIST.matcher(source).matches();
      if (!isList && !Globs.hasInnerStar(source)) {
        continue;
      }
      String field = AVOID + "[" + i + "]";
      String advice =
          isList
              ? "give each name as an item of its own, in lower case and without spaces"
              : "in a regular expression \"*\" repeats the character before it, so write "
                  + Text.quote(Globs.toRegex(source));
      SEPARATORS
          .splitAsStream(source.toLowerCase(Locale.ROOT))
          .map(piece -> piece.replaceAll("[$^]", "").replace(".*", "*"))
          .filter(Globs::isGlob)
          .flatMap(glob -> namedBy(glob, selection, selected))
          .findFirst()
          .ifPresent(
              name ->
                  problems.add(
                      new Problem(
                          field,
                          Text.quote(source)
                              + " does not exclude a namespace named "
                              + Text.brief(name)
                              + ", which would get a copy; "
                              + advice)));
    }
    return problems;
  }

  private static Stream<String> namedBy(
      String glob, Selection selection, Collection<String> selected) {
    String example = glob.replaceAll("\\*+$", "").replaceAll("[*?]+", "x");
    List<String> parts = List.of(glob.split("[*?]+", -1));
    return Stream.concat(
        selected.stream()
            .filter(
                name -> name.startsWith(parts.get(0)) && parts.stream().allMatch(name::contains)),
        Stream.of(example)
            .filter(name -> !name.isEmpty() && selection.objectionToName(name) == null));
  }

  private static boolean matchesAnything(PythonPattern pattern) {
    return ANY_NAMES.stream().allMatch(name -> pattern.match(name) == Match.YES);
  }
}
