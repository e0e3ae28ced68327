package io.clustersecret.common.pattern;

import io.clustersecret.common.pattern.PatternNode.Anchor;
import io.clustersecret.common.pattern.PatternNode.Greed;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the grammar of Python's {@code re}, and refuses in Python's words. */
final class Parser {
  /** Low enough that parsing and translating fit a 256 KiB stack. */
  private static final int MAX_DEPTH = 30;

  private static final String WHITESPACE = " \t\n\r\u000b\f";

  private final Tokens tokens;
  private final Characters characters;
  private final Groups groups = new Groups();
  private final Flags global;
  private Flags flags;
  private int depth;

  /** The tree of a pattern, and its groups. */
  record Result(PatternNode tree, Groups groups) {}

  /**
   * Makes parsing start again with these flags. In Python 3.9, a global flag also applies to the
   * text before it.
   */
  private static final class NewGlobalFlags extends RuntimeException {
    final transient Flags flags;

    NewGlobalFlags(Flags flags) {
      super(null, null, false, false);
      this.flags = flags;
    }
  }

  private Parser(String source, Flags global) {
    this.tokens = new Tokens(source);
    this.characters = new Characters(tokens);
    this.global = global;
    this.flags = global;
  }

  static Result parse(String source) throws InvalidPatternException {
    Flags global = Flags.NONE;
    while (true) {
      try {
        return new Parser(source, global).pattern();
      } catch (NewGlobalFlags found) {
        global = found.flags;
      }
    }
  }

  private Result pattern() throws InvalidPatternException {
    PatternNode tree = choice();
    if (!tokens.atEnd()) {
      throw new InvalidPatternException("unbalanced parenthesis", tokens.position());
    }
    return new Result(tree, groups);
  }

  private PatternNode choice() throws InvalidPatternException {
    List<List<PatternNode>> branches = new ArrayList<>();
    do {
      branches.add(sequence());
    } while (tokens.skip("|"));
    return PatternNode.Choice.of(branches);
  }

  private List<PatternNode> sequence() throws InvalidPatternException {
    List<PatternNode> nodes = new ArrayList<>();
    while (!tokens.atEnd() && !Tokens.isOneOf(tokens.peek(), "|)")) {
      if (skipVerbose() || repeatLast(nodes)) {
        continue;
      }
      PatternNode node = tokens.peek().equals("(") ? group() : atom();
      if (node != null) {
        nodes.add(node);
      }
    }
    return nodes;
  }

  private boolean skipVerbose() throws InvalidPatternException {
    if (!flags.has('x')) {
      return false;
    }
    if (tokens.skip("#")) {
      tokens.skipPast("\n");
      return true;
    }
    return !tokens.takeWhile(WHITESPACE, Integer.MAX_VALUE).isEmpty();
  }

  private PatternNode atom() throws InvalidPatternException {
    // A name holds no line break, so the flags m and s change nothing.
    PatternNode fixed =
        switch (tokens.peek()) {
          case "^", "\\A" -> Anchor.START;
          case "$", "\\Z" -> Anchor.END;
          case "\\b" -> Anchor.WORD_BOUNDARY;
          case "\\B" -> Anchor.NO_WORD_BOUNDARY;
          case "." -> new PatternNode.OneOf(CharacterSet.ALL);
          default -> null;
        };
    if (fixed != null) {
      tokens.take();
      return fixed;
    }
    if (tokens.peek().equals("[")) {
      return new PatternNode.OneOf(characters.bracketed(flags));
    }
    PatternNode reference = numberedReference();
    return reference != null ? reference : new PatternNode.OneOf(characters.single(flags));
  }

  /** One or two digits after a backslash are a reference, unless they begin an octal escape. */
  private @Nullable PatternNode numberedReference() throws InvalidPatternException {
    int start = tokens.position();
    String token = tokens.take();
    if (token.startsWith("\\") && Tokens.isOneOf(token.substring(1), "123456789")) {
      String digits = token.substring(1) + tokens.takeWhile(Tokens.DIGITS, 1);
      if (!(digits + tokens.peek()).matches("[0-7]{3}")) {
        return groups.refer(Integer.parseInt(digits), start);
      }
    }
    tokens.rewind(start);
    return null;
  }

  /** Applies a quantifier to the last node, if one comes next. */
  private boolean repeatLast(List<PatternNode> nodes) throws InvalidPatternException {
    int start = tokens.position();
    Counts counts =
        switch (tokens.take()) {
          case "?" -> new Counts(0, 1);
          case "*" -> new Counts(0, Width.UNBOUNDED);
          case "+" -> new Counts(1, Width.UNBOUNDED);
          case "{" -> braces(start);
          default -> null;
        };
    if (counts == null) {
      tokens.rewind(start);
      return false;
    }
    PatternNode body = nodes.isEmpty() ? null : nodes.remove(nodes.size() - 1);
    if (body == null || body instanceof Anchor) {
      throw new InvalidPatternException("nothing to repeat", start);
    }
    if (body instanceof PatternNode.Repeat) {
      throw new InvalidPatternException("multiple repeat", start);
    }
    if (flags.has('t')) {
      throw new InvalidPatternException("the flag 't' allows no repeat", start);
    }
    Greed greed =
        tokens.skip("?") ? Greed.LAZY : tokens.skip("+") ? Greed.POSSESSIVE : Greed.GREEDY;
    nodes.add(new PatternNode.Repeat(body, counts.min(), counts.max(), greed, start));
    return true;
  }

  private record Counts(long min, long max) {}

  /** Null when the brace is a literal. */
  private @Nullable Counts braces(int start) throws InvalidPatternException {
    if (tokens.skip("}")) {
      return null;
    }
    String min = tokens.takeWhile(Tokens.DIGITS, Integer.MAX_VALUE);
    String max = tokens.skip(",") ? tokens.takeWhile(Tokens.DIGITS, Integer.MAX_VALUE) : min;
    if (!tokens.skip("}")) {
      return null;
    }
    Counts counts = new Counts(count(min, 0, start), count(max, Width.UNBOUNDED, start));
    if (counts.min() > counts.max()) {
      throw new InvalidPatternException("min repeat greater than max repeat", start + 1);
    }
    return counts;
  }

  private static long count(String digits, long absent, int start) throws InvalidPatternException {
    if (digits.isEmpty()) {
      return absent;
    }
    BigInteger count = new BigInteger(digits);
    if (count.compareTo(BigInteger.valueOf(Width.UNBOUNDED - 1)) >= 0) {
      throw new InvalidPatternException("the repetition number is too large", start);
    }
    return count.longValue();
  }

  /** Null for a comment and for global flags. */
  private @Nullable PatternNode group() throws InvalidPatternException {
    int start = tokens.position();
    tokens.take();
    if (!tokens.skip("?")) {
      return groups.close(groups.open(), body(start));
    }
    if (Tokens.isOneOf(tokens.peek(), Flags.KNOWN + "-")) {
      return flagged(start);
    }
    String kind = tokens.take();
    if (kind.equals("P") || kind.equals("<")) {
      kind += tokens.take();
    }
    int inside = tokens.position();
    return switch (kind) {
      case ":" -> body(start);
      case ">" -> new PatternNode.Atomic(body(start));
      case "=", "!" -> new PatternNode.Lookaround(false, kind.equals("!"), body(start));
      case "<=", "<!" -> lookbehind(kind.equals("<!"), start);
      case "P<" ->
          groups.close(groups.open(tokens.takeName(">", "group name"), inside), body(start));
      case "P=" -> groups.refer(tokens.takeName(")", "group name"), inside);
      case "#" -> {
        if (!tokens.skipPast(")")) {
          throw new InvalidPatternException("missing ), unterminated comment", start);
        }
        yield null;
      }
      case "(" -> throw new InvalidPatternException("conditional groups are not supported", start);
      case "", "P", "<" -> throw new InvalidPatternException("unexpected end of pattern", inside);
      default -> throw new InvalidPatternException("unknown extension ?" + kind, start + 1);
    };
  }

  private @Nullable PatternNode flagged(int start) throws InvalidPatternException {
    Flags outside = flags;
    Flags read = flags.read(tokens, global);
    if (tokens.take().equals(")")) {
      if (!global.hasAll(read)) {
        // Under the flag x, "#" starts a comment, which may hide flags that we have read already.
        // So start again with x alone.
        throw new NewGlobalFlags(read.has('x') && !global.has('x') ? new Flags("x") : read);
      }
      return null;
    }
    flags = read;
    PatternNode body = body(start);
    flags = outside;
    return body;
  }

  private PatternNode lookbehind(boolean negated, int start) throws InvalidPatternException {
    groups.enterLookbehind();
    PatternNode body = body(start);
    groups.leaveLookbehind();
    if (body.width().min() == Width.UNBOUNDED) {
      throw new InvalidPatternException("looks too much behind", start);
    }
    if (body.width().min() != body.width().max()) {
      throw new InvalidPatternException("look-behind requires fixed-width pattern", start);
    }
    return new PatternNode.Lookaround(true, negated, body);
  }

  private PatternNode body(int start) throws InvalidPatternException {
    if (++depth > MAX_DEPTH) {
      throw new InvalidPatternException(
          "groups nested more than " + MAX_DEPTH + " deep are not supported", start);
    }
    PatternNode body = choice();
    depth--;
    if (!tokens.skip(")")) {
      throw new InvalidPatternException("missing ), unterminated subpattern", start);
    }
    return body;
  }
}
