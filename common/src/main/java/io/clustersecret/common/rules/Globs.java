package io.clustersecret.common.rules;

import java.util.regex.Pattern;

/** Shell wildcards, which people write where a regular expression belongs. */
final class Globs {
  private static final Pattern GLOB = Pattern.compile("[-a-z0-9*?]+");

  private static final Pattern INNER_STAR = Pattern.compile("\\*[-a-z0-9]");

  private Globs() {}

  /** Legal, but {@code team-*-qa} does not match team-a-qa. A star at the end does no such harm. */
  static boolean hasInnerStar(String text) {
    return isGlob(text) && INNER_STAR.matcher(text).find();
  }

  /** Whether this is made of nothing but a name's characters and wildcards. */
  static boolean isGlob(String text) {
    return GLOB.matcher(text).matches();
  }

  /** The pattern that selects what the glob would. */
  static String toRegex(String glob) {
    return glob.replace('?', '.').replaceAll("\\*+", ".*") + (glob.endsWith("*") ? "" : "$");
  }
}
