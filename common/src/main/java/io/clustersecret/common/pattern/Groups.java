package io.clustersecret.common.pattern;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;

/** A pattern's capturing groups, and Python's rules for naming them and referring to them. */
final class Groups {
  private final Map<String, Integer> numbers = new HashMap<>();
  private final Map<Integer, Width> closed = new HashMap<>();
  private final Map<Integer, Integer> firstReferences = new HashMap<>();
  private int count;
  private int lookbehinds;
  private int countBeforeLookbehind;

  int open() {
    return ++count;
  }

  int open(String name, int position) throws InvalidPatternException {
    requireIdentifier(name, position);
    if (numbers.putIfAbsent(name, count + 1) != null) {
      throw new InvalidPatternException("redefinition of group name", position);
    }
    return open();
  }

  PatternNode close(int number, PatternNode body) {
    closed.put(number, body.width());
    return new PatternNode.Capture(number, body);
  }

  void enterLookbehind() {
    if (lookbehinds++ == 0) {
      countBeforeLookbehind = count;
    }
  }

  void leaveLookbehind() {
    lookbehinds--;
  }

  PatternNode refer(String name, int position) throws InvalidPatternException {
    requireIdentifier(name, position);
    Integer number = numbers.get(name);
    if (number == null) {
      throw new InvalidPatternException("unknown group name", position);
    }
    return refer(number, position);
  }

  PatternNode refer(int number, int position) throws InvalidPatternException {
    if (number > count) {
      throw new InvalidPatternException("invalid group reference " + number, position);
    }
    Width width = closed.get(number);
    if (width == null) {
      throw new InvalidPatternException("cannot refer to an open group", position);
    }
    if (lookbehinds > 0 && number > countBeforeLookbehind) {
      throw new InvalidPatternException(
          "cannot refer to group defined in the same lookbehind subpattern", position);
    }
    firstReferences.putIfAbsent(number, position);
    return new PatternNode.Reference(number, width);
  }

  /** The position of the first reference to a group, if it has any. */
  OptionalInt firstReference(int number) {
    Integer position = firstReferences.get(number);
    return position == null ? OptionalInt.empty() : OptionalInt.of(position);
  }

  private static void requireIdentifier(String name, int position) throws InvalidPatternException {
    int first = name.codePointAt(0);
    boolean valid =
        (first == '_' || Character.isUnicodeIdentifierStart(first))
            && name.codePoints()
                .allMatch(
                    c ->
                        Character.isUnicodeIdentifierPart(c)
                            && !Character.isIdentifierIgnorable(c));
    if (!valid) {
      throw new InvalidPatternException("bad character in group name", position);
    }
  }
}
