package io.clustersecret.common.pattern;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A regular expression in the dialect of Python 3.9, with the atomic groups and possessive repeats
 * of 3.11, for namespace names only: 1 to 63 lower-case ASCII letters, digits and hyphens.
 * Immutable, and safe to share between threads.
 *
 * <p>We refuse every pattern that Python refuses. We also refuse, as "not supported", what Java
 * cannot match in the same way: conditional groups, groups nested more than 30 deep, large counted
 * repeats of what can be empty, and references to a group whose text Java would not take back on
 * backtracking.
 */
public final class PythonPattern {
  private final String source;
  private final Prefix prefix;

  /** Null if the prefix says it all. */
  private final @Nullable Pattern translation;

  private PythonPattern(String source, Prefix prefix, @Nullable Pattern translation) {
    this.source = source;
    this.prefix = prefix;
    this.translation = translation;
  }

  public static PythonPattern compile(String source) throws InvalidPatternException {
    Parser.Result parsed = Parser.parse(source);
    Prefix prefix = Prefix.of(parsed.tree());
    if (prefix.rest() != Prefix.Rest.MORE) {
      return new PythonPattern(source, prefix, null);
    }
    try {
      return new PythonPattern(
          source, prefix, Pattern.compile(Translator.translate(parsed.tree(), parsed.groups())));
    } catch (PatternSyntaxException e) {
      // This is how Pattern reports that it ran out of stack.
      throw new InvalidPatternException("too complex a pattern is not supported", 0);
    }
  }

  public String source() {
    return source;
  }

  /** As {@code re.match}: anchored at the start only. */
  public Match match(String name) {
    return run(name, false);
  }

  /** As {@code re.fullmatch}; false when too costly. */
  public boolean matchesWhole(String name) {
    return run(name, true) == Match.YES;
  }

  private Match run(String name, boolean whole) {
    if (!name.startsWith(prefix.text())) {
      return Match.NO;
    }
    if (translation == null) {
      boolean mustEnd = whole || prefix.rest() == Prefix.Rest.END;
      return mustEnd && name.length() > prefix.text().length() ? Match.NO : Match.YES;
    }
    Matcher matcher = translation.matcher(new MeteredName(name));
    try {
      return (whole ? matcher.matches() : matcher.lookingAt()) ? Match.YES : Match.NO;
    } catch (MeteredName.BudgetSpent | StackOverflowError e) {
      return Match.TOO_COSTLY;
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PythonPattern that && source.equals(that.source);
  }

  @Override
  public int hashCode() {
    return source.hashCode();
  }

  @Override
  public String toString() {
    return source;
  }
}
