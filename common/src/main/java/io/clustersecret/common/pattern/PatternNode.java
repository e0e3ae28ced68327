package io.clustersecret.common.pattern;

import java.util.List;

/** A parsed pattern, with its flags already applied. */
sealed interface PatternNode {
  default Width width() {
    return Width.ZERO;
  }

  record OneOf(CharacterSet characters) implements PatternNode {
    @Override
    public Width width() {
      return Width.ONE;
    }
  }

  enum Anchor implements PatternNode {
    START,
    END,
    WORD_BOUNDARY,
    NO_WORD_BOUNDARY
  }

  /** Alternatives, each a sequence. The width is kept, so that asking never walks the tree. */
  record Choice(List<List<PatternNode>> branches, Width width) implements PatternNode {
    static Choice of(List<List<PatternNode>> branches) {
      return new Choice(
          branches,
          branches.stream()
              .map(
                  branch -> branch.stream().map(PatternNode::width).reduce(Width.ZERO, Width::then))
              .reduce(Width::or)
              .orElseThrow());
    }
  }

  record Capture(int number, PatternNode body) implements PatternNode {
    @Override
    public Width width() {
      return body.width();
    }
  }

  record Reference(int number, Width width) implements PatternNode {}

  record Atomic(PatternNode body) implements PatternNode {
    @Override
    public Width width() {
      return body.width();
    }
  }

  record Lookaround(boolean behind, boolean negated, PatternNode body) implements PatternNode {}

  record Repeat(PatternNode body, long min, long max, Greed greed, int position)
      implements PatternNode {
    @Override
    public Width width() {
      return body.width().times(min, max);
    }
  }

  enum Greed {
    GREEDY,
    LAZY,
    POSSESSIVE
  }
}
