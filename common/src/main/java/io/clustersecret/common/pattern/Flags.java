package io.clustersecret.common.pattern;

/** The inline flags in force, by their letters. */
record Flags(String letters) {
  static final Flags NONE = new Flags("");
  static final String KNOWN = "aiLmstux";

  private static final String CHARACTER_TYPES = "auL";

  boolean has(char flag) {
    return letters.indexOf(flag) >= 0;
  }

  boolean hasAll(Flags other) {
    return without(other.letters, letters).isEmpty();
  }

  /**
   * Reads the {@code i} of {@code (?i)}, and returns the new global flags; or the {@code i-x} of
   * {@code (?i-x:...)}, and returns that group's.
   */
  Flags read(Tokens tokens, Flags ofPattern) throws InvalidPatternException {
    int start = tokens.position();
    String on = tokens.takeWhile(KNOWN, Integer.MAX_VALUE);
    boolean global = tokens.peek().equals(")");
    String types = global ? ofPattern.letters + on : on;
    if (on.contains("L")) {
      throw bad("cannot use 'L' flag with a str pattern", start);
    }
    if (types.contains("a") && types.contains("u")) {
      throw bad("flags 'a' and 'u' are incompatible", start);
    }
    if (global) {
      return new Flags(ofPattern.letters + on);
    }
    String off = "";
    if (tokens.skip("-")) {
      off = tokens.takeWhile(KNOWN, Integer.MAX_VALUE);
      if (off.isEmpty()) {
        throw unexpected(tokens, "flag");
      }
    }
    if (!tokens.peek().equals(":")) {
      throw unexpected(tokens, off.isEmpty() ? "-, : or )" : ":");
    }
    if (!without(off, CHARACTER_TYPES).equals(off)) {
      throw bad("cannot turn off flags 'a', 'u' and 'L'", start);
    }
    if ((on + off).contains("t")) {
      throw bad("cannot turn a global flag on or off for a group", start);
    }
    if (!without(on, off).equals(on)) {
      throw bad("flag turned on and off", start);
    }
    return new Flags(without(letters, on.contains("u") ? off + "a" : off) + on);
  }

  private static String without(String letters, String unwanted) {
    String rest = letters;
    for (int i = 0; i < unwanted.length(); i++) {
      rest = rest.replace(unwanted.substring(i, i + 1), "");
    }
    return rest;
  }

  private static InvalidPatternException bad(String problem, int position) {
    return new InvalidPatternException("bad inline flags: " + problem, position);
  }

  private static InvalidPatternException unexpected(Tokens tokens, String wanted)
      throws InvalidPatternException {
    boolean letter = !tokens.atEnd() && Character.isLetter(tokens.peek().codePointAt(0));
    return new InvalidPatternException(
        letter ? "unknown flag" : "missing " + wanted, tokens.position());
  }
}
