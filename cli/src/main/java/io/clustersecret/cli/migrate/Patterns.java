package io.clustersecret.cli.migrate;

import io.clustersecret.common.pattern.InvalidPatternException;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates the other tools' lists of regular expressions into patterns for whole names. */
final class Patterns {
  /**
   * A pattern of only name characters and {@code .*}. It means the same in every dialect, and its
   * first match is its longest, so it needs no atomic group.
   */
  private static final Pattern PLAIN = Pattern.compile("\\^?((?:[-a-z0-9]|\\.\\*)++)\\$?");

  /**
   * Syntax that .NET or RE2 refuses, or reads differently from Python: nested character classes,
   * unusual escapes, possessive repeats, flags and named groups.
   */
  private static final Pattern DIFFERS =
      Pattern.compile("\\[[^]]*\\[|\\[\\^?]|\\\\[^-.dDwWsSbB]|[*+?}]\\+|\\(\\?(?![:=!]|<[=!])");

  private static final Pattern LOOKAROUND = Pattern.compile("\\(\\?<?[=!]");

  private Patterns() {}

  /**
   * reflector selects a namespace if .NET's first match covers its whole name. An atomic group does
   * the same here.
   */
  static SelectionTerm ofReflector(String list) throws Untranslatable {
    List<String> patterns = new ArrayList<>();
    for (String pattern : Text.commaSeparated(list)) {
      Matcher plain = PLAIN.matcher(pattern);
      patterns.add(plain.matches() ? plain.group(1) + "$" : "(?>" + checked(pattern) + ")$");
    }
    return new SelectionTerm(patterns, List.of());
  }

  /** kubernetes-replicator adds {@code ^} and {@code $} without a group, and then searches. */
  static SelectionTerm ofReplicator(String list) throws Untranslatable {
    List<String> patterns = new ArrayList<>();
    for (String written : Text.commaSeparated(list)) {
      // kubernetes-replicator turns "*-qa" into "^*-qa$". RE2 reads "^*" as an optional anchor, so
      // the name may start with anything.
      String pattern = written.replaceFirst("^\\^?\\*", ".*");
      if (LOOKAROUND.matcher(pattern).find()) {
        throw new Untranslatable(
            "its pattern "
                + Text.quote(written)
                + " is not valid RE2, so kubernetes-replicator ignores it");
      }
      String bare = checked(pattern).replaceFirst("^\\^", "").replaceFirst("\\$$", "");
      patterns.add(hasBareAlternatives(bare) ? ".*(?:^" + bare + "$)" : bare + "$");
    }
    return new SelectionTerm(patterns, List.of());
  }

  private static boolean hasBareAlternatives(String pattern) {
    int depth = 0;
    for (char c : pattern.replaceAll("\\[[^]]*]", "").toCharArray()) {
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (c == '|' && depth == 0) {
        return true;
      }
    }
    return false;
  }

  private static String checked(String pattern) throws Untranslatable {
    String subject = "its pattern " + Text.quote(pattern);
    if (pattern.length() > 1000 || DIFFERS.matcher(pattern).find()) {
      throw new Untranslatable(subject + " has syntax that our patterns lack, or read otherwise");
    }
    try {
      return PythonPattern.compile(pattern).source();
    } catch (InvalidPatternException e) {
      throw new Untranslatable(
          subject + " cannot be read as a regular expression: " + e.getMessage());
    }
  }
}
