package io.clustersecret.cli.check;

import java.util.BitSet;
import java.util.regex.Pattern;

/** What the raw text of a file shows, even where it cannot be parsed. Comments do not count. */
final class Clues {
  private static final int TAIL = 64;

  /** It ends at a word's end, because ClusterSecretStore is another project's kind. */
  private static final Pattern CLUSTER_SECRET =
      Pattern.compile("(?i)(kind|apiVersion)[\"'\\s\\h:\uff1a=]+clustersecrets?\\z");

  private final StringBuilder tail = new StringBuilder();
  private final BitSet actions = new BitSet();
  private int lastMention;
  private int lastClosing;
  private boolean hasText;
  private boolean hasBraces;
  private boolean afterQuote;
  private boolean inComment;
  private char previous = '\n';

  void see(char c, int line) {
    hasText |= !Character.isWhitespace(c);
    inComment |= c == '#' && !afterQuote && Character.isWhitespace(previous);
    afterQuote |= c == '"' || c == '\'';
    if (previous == '{' && (c == '{' || c == '%')) {
      hasBraces = true;
      if (!afterQuote && !inComment) {
        actions.set(line);
      }
    }
    if (c == '}' && (previous == '}' || previous == '%')) {
      lastClosing = line;
    }
    if (!inComment) {
      if (!Character.isLetter(c) && endsInMention()) {
        lastMention = line;
      }
      if (tail.length() == 2 * TAIL) {
        tail.delete(0, TAIL);
      }
      tail.append(Character.toLowerCase(c));
    }
    if (c == '\n') {
      afterQuote = false;
      inComment = false;
    }
    previous = c;
  }

  /** Whether there is anything but white space. */
  boolean hasText() {
    return hasText;
  }

  /** The last line so far that gives our kind or apiVersion; 0 if none does. */
  int lastMention() {
    return lastMention;
  }

  /** Whether an action of Helm or Jinja opens anywhere, even in quotes. */
  boolean hasBraces() {
    return hasBraces;
  }

  /**
   * Whether an action of Helm or Jinja opens on the line, outside quotes. Braces that never close
   * are more likely part of a password.
   */
  boolean hasAction(int line) {
    return actions.get(line) && lastClosing >= line;
  }

  private boolean endsInMention() {
    return tail.indexOf("secret", tail.length() - "secrets".length()) >= 0
        && CLUSTER_SECRET.matcher(tail).find();
  }
}
