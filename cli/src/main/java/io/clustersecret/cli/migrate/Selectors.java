package io.clustersecret.cli.migrate;

import io.clustersecret.common.model.LabelRequirement;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a label selector in the form that {@code kubectl get -l} takes. */
final class Selectors {
  private static final String KEY = "([-\\w./]+)";
  private static final Pattern COMMA_OUTSIDE_BRACKETS = Pattern.compile(",(?![^()]*\\))");
  private static final Pattern EXISTS = Pattern.compile("(!?)\\s*" + KEY);
  private static final Pattern EQUALS = Pattern.compile(KEY + "\\s*(==?|!=)\\s*([-\\w.]*)");
  private static final Pattern IN = Pattern.compile(KEY + "\\s+(in|notin)\\s*\\(([-\\w.,\\s]+)\\)");

  private Selectors() {}

  static SelectionTerm read(String selector) throws Untranslatable {
    if (selector.isBlank()) {
      return SelectionTerm.ALL;
    }
    List<LabelRequirement> labels = new ArrayList<>();
    Set<String> equated = new HashSet<>();
    for (String part : COMMA_OUTSIDE_BRACKETS.split(selector, -1)) {
      Matcher exists = EXISTS.matcher(part.strip());
      Matcher equals = EQUALS.matcher(part.strip());
      Matcher in = IN.matcher(part.strip());
      if (exists.matches()) {
        labels.add(new LabelRequirement(exists.group(2), Set.of(), exists.group(1).equals("!")));
      } else if (equals.matches()
          && (equals.group(2).equals("!=") || equated.add(equals.group(1)))) {
        // The tools disagree on a selector such as "a=1,a=2", so its second part is not taken here
        // and is refused below.
        labels.add(
            new LabelRequirement(
                equals.group(1), Set.of(equals.group(3)), equals.group(2).equals("!=")));
      } else if (in.matches() && Stream.of(in.group(3).split(",", -1)).noneMatch(String::isBlank)) {
        labels.add(
            new LabelRequirement(
                in.group(1),
                Set.copyOf(Text.commaSeparated(in.group(3))),
                in.group(2).equals("notin")));
      } else {
        throw new Untranslatable(
            "the part "
                + Text.quote(part.strip())
                + " of its selector has no equivalent in namespaceSelector");
      }
    }
    return new SelectionTerm(null, labels);
  }
}
