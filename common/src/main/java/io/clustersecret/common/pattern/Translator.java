package io.clustersecret.common.pattern;

import io.clustersecret.common.pattern.PatternNode.Anchor;
import io.clustersecret.common.pattern.PatternNode.Greed;
import java.util.List;
import java.util.OptionalInt;

/**
 * Writes a parsed pattern as a {@code java.util.regex} pattern for a {@link MeteredName}. None of
 * the author's text is passed through, so no Java-only syntax can take effect.
 */
final class Translator {
  /**
   * Always passes, and reads a character to do so. It goes wherever the matcher could otherwise
   * work without reading, which makes the number of reads a bound on all of its work.
   */
  private static final String STEP = "(?!\\r)";

  private static final String NEVER = "\\r";
  private static final String ANY = "[^" + MeteredName.END + "]";

  /** One more than the longest name: a larger count or distance behaves as this one does. */
  private static final int BEYOND_A_NAME = 64;

  private static final int MAX_UNROLLED_LENGTH = 10_000;

  private final StringBuilder out = new StringBuilder();
  private final Groups groups;
  private int unrolledLength;
  private int wildcards;

  private Translator(Groups groups) {
    this.groups = groups;
  }

  static String translate(PatternNode tree, Groups groups) throws InvalidPatternException {
    Translator translator = new Translator(groups);
    translator.write(tree, new Context(false, false));
    // Also match the end mark, so that Matcher.matches() succeeds on the whole name.
    return translator.out.append(MeteredName.END).append('?').toString();
  }

  /**
   * What surrounds a group. Java keeps the text that a group captured even after it backtracks out
   * of a {@code committed} part, such as a lookaround or an atomic group. If a match can also skip
   * the group ({@code avoidable}), a reference could see that stale text.
   */
  private record Context(boolean committed, boolean avoidable) {
    Context and(boolean committed, boolean avoidable) {
      return new Context(this.committed || committed, this.avoidable || avoidable);
    }
  }

  private void write(PatternNode node, Context context) throws InvalidPatternException {
    if (node instanceof PatternNode.OneOf one) {
      out.append(oneOf(one.characters()));
    } else if (node instanceof Anchor anchor) {
      out.append(anchor(anchor));
    } else if (node instanceof PatternNode.Choice choice) {
      choice(choice.branches(), context);
    } else if (node instanceof PatternNode.Capture capture) {
      capture(capture, context);
    } else if (node instanceof PatternNode.Reference reference) {
      out.append(STEP).append("\\k<g").append(reference.number()).append('>');
    } else if (node instanceof PatternNode.Atomic atomic) {
      enclose("(?>", atomic.body(), context.and(true, false), ")");
    } else if (node instanceof PatternNode.Lookaround lookaround) {
      lookaround(lookaround, context.and(true, lookaround.negated()));
    } else {
      repeat((PatternNode.Repeat) node, context);
    }
  }

  private void enclose(String before, PatternNode body, Context context, String after)
      throws InvalidPatternException {
    out.append(before);
    write(body, context);
    out.append(after);
  }

  private static String oneOf(CharacterSet characters) {
    String members = characters.members();
    return switch (members.length()) {
      case 0 -> NEVER;
      case 1 -> members;
      default -> characters.equals(CharacterSet.ALL) ? ANY : "[" + members + "]";
    };
  }

  private static String anchor(Anchor anchor) {
    return switch (anchor) {
      case START -> STEP + "\\A";
      case END -> "(?=" + MeteredName.END + ")";
      case WORD_BOUNDARY -> "\\b";
      case NO_WORD_BOUNDARY -> "\\B";
    };
  }

  private void choice(List<List<PatternNode>> branches, Context context)
      throws InvalidPatternException {
    String separator = "(?:";
    for (List<PatternNode> branch : branches) {
      out.append(separator);
      separator = "|";
      if (branch.isEmpty() || !(branch.get(0) instanceof PatternNode.OneOf)) {
        out.append(STEP);
      }
      for (PatternNode node : branch) {
        write(node, context.and(false, branches.size() > 1));
      }
    }
    out.append(')').append(STEP);
  }

  private void capture(PatternNode.Capture capture, Context context)
      throws InvalidPatternException {
    OptionalInt reference = groups.firstReference(capture.number());
    if (reference.isEmpty()) {
      write(capture.body(), context);
    } else if (context.committed() && context.avoidable()) {
      throw new InvalidPatternException(
          "a reference into an optional lookaround or atomic group, or into a repeat that is"
              + " possessive or can be empty, is not supported",
          reference.getAsInt());
    } else {
      enclose("(?<g" + capture.number() + ">", capture.body(), context, ")");
    }
  }

  private void lookaround(PatternNode.Lookaround look, Context context)
      throws InvalidPatternException {
    String sense = look.negated() ? "!" : "=";
    out.append(STEP);
    if (look.behind()) {
      // Java cannot measure every body that Python can, so step back and look ahead from there.
      long distance = Math.min(look.body().width().min(), BEYOND_A_NAME);
      enclose("(?<" + sense + "(?=", look.body(), context, ")" + ANY + "{" + distance + "})");
    } else {
      enclose("(?" + sense, look.body(), context, ")");
    }
  }

  private void repeat(PatternNode.Repeat repeat, Context outside) throws InvalidPatternException {
    PatternNode body = repeat.body();
    long limit = body.width().max() == 0 ? 1 : BEYOND_A_NAME;
    long min = Math.min(repeat.min(), limit);
    long optional = repeat.max() - repeat.min();
    // Java's general loop is slower than its loop over one character, but remembers where it
    // failed. That saves steps from the third wildcard on, as in .*-.*-.*-.*-prod.
    if (body instanceof PatternNode.OneOf && (optional < BEYOND_A_NAME || ++wildcards < 3)) {
      enclose(
          repeat.max() == 0 ? STEP : "", body, outside, quantifier(min, optional, repeat.greed()));
      return;
    }
    boolean possessive = repeat.greed() == Greed.POSSESSIVE;
    boolean canBeEmpty = body.width().min() == 0;
    Context context = outside.and(possessive || (canBeEmpty && repeat.max() > 1), true);
    out.append(possessive ? "(?>" : "");
    // After a round that matches nothing, Python goes on to the minimum count, but Java leaves the
    // loop. So write the required rounds out one by one.
    for (; canBeEmpty && min > 1; min--) {
      int before = out.length();
      enclose(possessive ? "(?>" : "", body, context, possessive ? ")" : "");
      unrolledLength += out.length() - before;
      if (unrolledLength > MAX_UNROLLED_LENGTH) {
        throw new InvalidPatternException(
            "so many repeats of what can be empty are not supported", repeat.position());
      }
    }
    // Add a branch that never matches. Without it, Java optimizes a simple body in a way that
    // leaves stale captures.
    enclose(possessive ? "(?:(?>" : "(?:", body, context, possessive ? ")|" : "|");
    out.append(NEVER).append(')');
    out.append(quantifier(min, optional, possessive ? Greed.GREEDY : repeat.greed()));
    out.append(possessive ? ")" : "").append(STEP);
  }

  private static String quantifier(long min, long optional, Greed greed) {
    String counts = "{" + min + "," + (optional >= BEYOND_A_NAME ? "" : min + optional) + "}";
    return switch (greed) {
      case GREEDY -> counts;
      case LAZY -> counts + "?";
      case POSSESSIVE -> counts + "+";
    };
  }
}
