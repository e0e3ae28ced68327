package io.clustersecret.common.pattern;

import org.jspecify.annotations.Nullable;

/** Reads the parts of a pattern that stand for one character: literals, escapes and classes. */
final class Characters {
  private static final String OCTAL = "01234567";
  private static final String HEX = "0123456789abcdefABCDEF";

  private final Tokens tokens;

  Characters(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Reads a literal, or an escape that is neither an anchor nor a reference. */
  CharacterSet single(Flags flags) throws InvalidPatternException {
    CharacterSet category = category();
    if (category != null) {
      return category;
    }
    int codePoint = codePoint();
    return CharacterSet.range(codePoint, codePoint, flags);
  }

  /** Reads a class, from its opening bracket. */
  CharacterSet bracketed(Flags flags) throws InvalidPatternException {
    int start = tokens.position();
    tokens.take();
    boolean negated = tokens.skip("^");
    CharacterSet members = CharacterSet.NONE;
    do {
      if (tokens.atEnd()) {
        throw new InvalidPatternException("unterminated character set", start);
      }
      members = members.union(member(flags));
    } while (!tokens.skip("]"));
    return negated ? members.complement() : members;
  }

  private CharacterSet member(Flags flags) throws InvalidPatternException {
    int start = tokens.position();
    CharacterSet category = category();
    int low = category == null ? codePoint() : -1;
    int afterLow = tokens.position();
    if (!tokens.skip("-") || tokens.atEnd() || tokens.peek().equals("]")) {
      tokens.rewind(afterLow);
      return category == null ? CharacterSet.range(low, low, flags) : category;
    }
    int high = category() == null ? codePoint() : -1;
    if (low < 0 || high < low) {
      throw new InvalidPatternException("bad character range " + tokens.since(start), start);
    }
    return CharacterSet.range(low, high, flags);
  }

  private @Nullable CharacterSet category() throws InvalidPatternException {
    CharacterSet category =
        switch (tokens.peek()) {
          case "\\d" -> CharacterSet.DIGITS;
          case "\\D" -> CharacterSet.DIGITS.complement();
          case "\\w" -> CharacterSet.WORD;
          case "\\W" -> CharacterSet.WORD.complement();
          case "\\s" -> CharacterSet.NONE;
          case "\\S" -> CharacterSet.ALL;
          default -> null;
        };
    if (category != null) {
      tokens.take();
    }
    return category;
  }

  private int codePoint() throws InvalidPatternException {
    int start = tokens.position();
    String token = tokens.take();
    if (!token.startsWith("\\")) {
      return token.codePointAt(0);
    }
    int c = token.codePointAt(1);
    return switch (c) {
      case 'a' -> 0x07;
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0b;
      case 'x' -> hex(2, start);
      case 'u' -> hex(4, start);
      case 'U' -> hex(8, start);
      case 'N' -> named(start);
      case '0', '1', '2', '3', '4', '5', '6', '7' -> octal(start);
      default -> {
        if (c < 0x80 && Character.isLetterOrDigit(c)) {
          throw new InvalidPatternException("bad escape " + token, start);
        }
        yield c;
      }
    };
  }

  private int hex(int length, int start) throws InvalidPatternException {
    String digits = tokens.takeWhile(HEX, length);
    if (digits.length() < length) {
      throw new InvalidPatternException("incomplete escape " + tokens.since(start), start);
    }
    long value = Long.parseLong(digits, 16);
    if (value > Character.MAX_CODE_POINT) {
      throw new InvalidPatternException("bad escape " + tokens.since(start), start);
    }
    return (int) value;
  }

  private int octal(int start) throws InvalidPatternException {
    tokens.takeWhile(OCTAL, 2);
    String escape = tokens.since(start);
    int value = Integer.parseInt(escape.substring(1), 8);
    if (value > 0xff) {
      throw new InvalidPatternException(
          "octal escape value " + escape + " outside of range 0-0o377", start);
    }
    return value;
  }

  private int named(int start) throws InvalidPatternException {
    if (!tokens.skip("{")) {
      throw new InvalidPatternException("missing {", tokens.position());
    }
    String name = tokens.takeName("}", "character name");
    // Python refuses spaces around the name, but Character.codePointOf would accept them.
    if (!name.equals(name.trim())) {
      throw new InvalidPatternException("undefined character name", start);
    }
    try {
      return Character.codePointOf(name);
    } catch (IllegalArgumentException e) {
      throw new InvalidPatternException("undefined character name", start);
    }
  }
}
