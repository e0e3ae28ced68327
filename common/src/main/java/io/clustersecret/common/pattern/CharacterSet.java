package io.clustersecret.common.pattern;

import java.util.function.IntPredicate;

/** A set of the 37 characters that a namespace name can hold. No other can ever match. */
record CharacterSet(long bits) {
  private static final String ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789-";

  static final CharacterSet NONE = new CharacterSet(0);
  static final CharacterSet ALL = NONE.complement();
  static final CharacterSet DIGITS = where(Character::isDigit);
  static final CharacterSet WORD = where(Character::isLetterOrDigit);

  /** The characters that match the code points from {@code low} to {@code high}. */
  static CharacterSet range(int low, int high, Flags flags) {
    IntPredicate inRange = c -> c >= low && c <= high;
    if (!flags.has('i')) {
      return where(inRange);
    }
    return where(c -> spellings(c, flags.has('a')).chars().anyMatch(inRange));
  }

  private static String spellings(int c, boolean asciiOnly) {
    String ascii = Character.toString(c) + Character.toString(Character.toUpperCase(c));
    if (asciiOnly) {
      return ascii;
    }
    return switch (c) {
      case 'i' -> ascii + "\u0130\u0131"; // dotted capital, dotless small
      case 'k' -> ascii + "\u212a"; // Kelvin sign
      case 's' -> ascii + "\u017f"; // long s
      default -> ascii;
    };
  }

  private static CharacterSet where(IntPredicate member) {
    long bits = 0;
    for (int i = 0; i < ALPHABET.length(); i++) {
      if (member.test(ALPHABET.charAt(i))) {
        bits |= 1L << i;
      }
    }
    return new CharacterSet(bits);
  }

  CharacterSet union(CharacterSet other) {
    return new CharacterSet(bits | other.bits);
  }

  CharacterSet complement() {
    return new CharacterSet(~bits & ((1L << ALPHABET.length()) - 1));
  }

  /** The members. The hyphen comes last, so that a character class reads it as a literal. */
  String members() {
    StringBuilder members = new StringBuilder();
    for (long rest = bits; rest != 0; rest &= rest - 1) {
      members.append(ALPHABET.charAt(Long.numberOfTrailingZeros(rest)));
    }
    return members.toString();
  }
}
