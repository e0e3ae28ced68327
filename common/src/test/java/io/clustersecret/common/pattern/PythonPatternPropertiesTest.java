package io.clustersecret.common.pattern;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PythonPatternPropertiesTest {
  @Property(seed = "311", tries = 2000, edgeCases = EdgeCasesMode.NONE)
  void agreesWithJavaWhereTheDialectsAgree(
      @ForAll("sharedSyntax") String source, @ForAll("names") List<String> names) throws Exception {
    PythonPattern pattern = PythonPattern.compile(source);
    Pattern java = Pattern.compile(source);

    for (String name : names) {
      assertThat(pattern.match(name))
          .isEqualTo(java.matcher(name).lookingAt() ? Match.YES : Match.NO);
      assertThat(pattern.matchesWhole(name)).isEqualTo(java.matcher(name).matches());
    }
  }

  @Property(seed = "311", tries = 5000)
  void anyTextIsRefusedInOneLineOrMatchesTheSameBehindAComment(
      @ForAll("scraps") String source, @ForAll("names") List<String> names) throws Exception {
    PythonPattern pattern;
    try {
      pattern = PythonPattern.compile(source);
    } catch (InvalidPatternException e) {
      assertThat(e.getMessage()).matches("[a-z][ -~]+ at position \\d+").doesNotContain("complex");
      return;
    }
    PythonPattern commented = PythonPattern.compile("(?#why)" + source);
    for (String name : names) {
      assertThat(commented.match(name)).isEqualTo(pattern.match(name));
    }
  }

  @Property(seed = "311", tries = 3000)
  void plainTextAndAnchorsMatchAsTheyDoInAGroupWhichHasNoPrefix(
      @ForAll("nearlyPlain") String source, @ForAll("names") List<String> names) throws Exception {
    PythonPattern pattern = PythonPattern.compile(source);
    PythonPattern grouped = PythonPattern.compile("(" + source + ")");

    for (String name : names) {
      assertThat(pattern.match(name)).isEqualTo(grouped.match(name));
      assertThat(pattern.matchesWhole(name)).isEqualTo(grouped.matchesWhole(name));
    }
  }

  @Provide
  Arbitrary<String> nearlyPlain() {
    return Arbitraries.of("a", "a", "b", "-", "[a]", "A", "(?i:A)", "_", "^", "$", ".", "a?", "|")
        .list()
        .ofMaxSize(4)
        .map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<List<String>> names() {
    return Arbitraries.strings().withChars("ab1-").ofMinLength(1).ofMaxLength(6).list().ofSize(8);
  }

  @Provide
  Arbitrary<String> sharedSyntax() {
    return expression(3);
  }

  /** Never matches the empty string, whose repeats the dialects treat differently. */
  private static Arbitrary<String> expression(int depth) {
    Arbitrary<String> atom = Arbitraries.of("a", "b", "-", ".", "[^a]", "[a-c1]", "\\d", "\\w");
    if (depth == 0) {
      return atom;
    }
    Arbitrary<String> shape =
        Arbitraries.of(
            "X",
            "XY",
            "X|Y",
            "(X)*(Y)",
            "(X)(?:Y)+?",
            "(X){1,2}Y",
            "(X)(Y)?",
            "(X){2}",
            "(?=X)(Y)",
            "(?!X)(Y)",
            "(?>X)Y",
            "(X)\\b",
            "(X)$",
            "(X)(?<!a)");
    Arbitrary<String> part = expression(depth - 1);
    return Combinators.combine(shape, part, part)
        .as((outer, x, y) -> outer.replace("X", x).replace("Y", y));
  }

  @Provide
  Arbitrary<String> scraps() {
    String scraps =
        "a b - 1 ( ) ( ) [ ] { } , * + ? | ^ $ . \\ # \n && (? (?: (?P<n> (?P=n) (?x) (?i: (?<= (?!"
            + " (?> \\1 \\x \\N \\d {2} {,3}";
    return Arbitraries.of(scraps.split(" ", -1))
        .list()
        .ofMaxSize(8)
        .map(list -> String.join("", list));
  }
}
