package io.clustersecret.common.pattern;

import io.clustersecret.common.pattern.PatternNode.Anchor;
import java.util.List;

/**
 * The plain text with which every name that a pattern matches begins. Most patterns are no more
 * than that, and most names differ within it. Both are then spared a matcher, which costs far more
 * time and memory.
 */
record Prefix(String text, Rest rest) {
  /** What the pattern has after the text. */
  enum Rest {
    NOTHING,
    END,
    MORE
  }

  static Prefix of(PatternNode tree) {
    if (!(tree instanceof PatternNode.Choice choice) || choice.branches().size() > 1) {
      return new Prefix("", Rest.MORE);
    }
    List<PatternNode> nodes = choice.branches().get(0);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < nodes.size(); i++) {
      PatternNode node = nodes.get(i);
      if (node instanceof PatternNode.OneOf one && one.characters().members().length() == 1) {
        text.append(one.characters().members());
      } else if (i > 0 || node != Anchor.START) {
        return new Prefix(
            text.toString(), node == Anchor.END && i == nodes.size() - 1 ? Rest.END : Rest.MORE);
      }
    }
    return new Prefix(text.toString(), Rest.NOTHING);
  }
}
