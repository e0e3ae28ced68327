package io.clustersecret.common.computed;

import io.clustersecret.common.text.Spelling;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a template. A complaint gives a position, and quotes nothing but a function's name. */
public final class TemplateParser {
  public static final int MOST_SUBSTITUTIONS = 1000;
  private static final int MOST_FILTERS = 8;
  private static final int MOST_COMPLAINTS = 10;
  private static final String ESCAPE = "for a literal \"$(\", write \"$$(\"";
  private static final Pattern KEY = Pattern.compile("[-._a-zA-Z0-9]{1,253}");
  private static final Pattern WORD = Pattern.compile("[a-zA-Z0-9]{1,20}");
  private static final List<String> FILTERS =
      Arrays.stream(Filter.values()).map(Filter::word).toList();

  /** What Helm and other template languages call our functions. */
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "b64enc",
          "base64",
          "urlquery",
          "url",
          "urlencode",
          "url",
          "toJson",
          "json",
          "quote",
          "json",
          "strip",
          "trim");

  private final String field;
  private final String text;
  private final boolean multiline;
  private final List<String> complaints = new ArrayList<>();

  /** The line and column of the character at {@link #counted}. */
  private int line = 1;

  private int column = 1;
  private int counted;

  private TemplateParser(String field, String text) {
    this.field = field;
    this.text = text;
    this.multiline = text.stripTrailing().contains("\n");
  }

  /** Leaves out each substitution that it complains of. */
  public static Template parse(String field, String text, Consumer<String> complaint) {
    TemplateParser parser = new TemplateParser(field, text);
    Template template = parser.template();
    parser.complaints.forEach(complaint);
    return template;
  }

  private Template template() {
    List<String> literals = new ArrayList<>();
    List<Template.Substitution> substitutions = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    int next = 0;
    while (next < text.length() && complaints.size() < MOST_COMPLAINTS) {
      if (text.startsWith("$$(", next)) {
        literal.append("$(");
        next += 3;
      } else if (!text.startsWith("$(", next)) {
        literal.append(text.charAt(next++));
      } else if (substitutions.size() == MOST_SUBSTITUTIONS) {
        complaints.add(
            "has more than " + MOST_SUBSTITUTIONS + " substitutions, which is the limit");
        break;
      } else {
        int end = endOfSubstitution(next + 2);
        Template.Substitution substitution = substitution(next, end);
        if (substitution != null) {
          literals.add(literal.toString());
          literal.setLength(0);
          substitutions.add(substitution);
        }
        next = text.startsWith(")", end) ? end + 1 : end;
      }
    }
    literals.add(literal.toString());
    return new Template(field, List.copyOf(literals), List.copyOf(substitutions));
  }

  /** The index of its ")", or of whatever shows that it has none. */
  private int endOfSubstitution(int from) {
    int end = from;
    while (end < text.length()
        && ")\n".indexOf(text.charAt(end)) < 0
        && !text.startsWith("$(", end)) {
      end++;
    }
    return end;
  }

  private Template.@Nullable Substitution substitution(int start, int end) {
    String position = positionOf(start);
    String subject = "the \"$(\"" + position;
    if (!text.startsWith(")", end)) {
      complaints.add(subject + " is not closed; add \")\", or " + ESCAPE);
      return null;
    }
    String[] words = text.substring(start + 2, end).split("\\|", MOST_FILTERS + 2);
    String key = words[0].strip();
    if (!KEY.matcher(key).matches()) {
      complaints.add(subject + " does not name a key; write $(key) or $(key | url), or " + ESCAPE);
      return null;
    }
    if (words.length > MOST_FILTERS + 1) {
      complaints.add(subject + " has more than " + MOST_FILTERS + " functions, which is the limit");
      return null;
    }
    List<Filter> filters = new ArrayList<>();
    for (int i = 1; i < words.length; i++) {
      String word = words[i].strip();
      if (FILTERS.contains(word)) {
        filters.add(Filter.valueOf(word.toUpperCase(Locale.ROOT)));
      } else {
        complaints.add(subject + " has " + unknownFunction(word));
      }
    }
    return new Template.Substitution(new KeyUse(key, field, position), List.copyOf(filters));
  }

  private static String unknownFunction(String word) {
    String all = "; the functions are " + String.join(", ", FILTERS);
    if (!WORD.matcher(word).matches()) {
      return "no function's name after a \"|\"" + all;
    }
    Optional<String> near =
        Optional.ofNullable(SYNONYMS.get(word)).or(() -> Spelling.nearest(word, FILTERS));
    return "the unknown function "
        + Text.quote(word)
        + near.map(meant -> "; did you mean \"" + meant + "\"?").orElse(all);
  }

  /** Calls come in the order of the text, so that each character is counted once. */
  private String positionOf(int index) {
    for (; counted < index; counted++) {
      char c = text.charAt(counted);
      if (c == '\n') {
        line++;
        column = 1;
      } else if (!Character.isLowSurrogate(c)) {
        column++;
      }
    }
    return multiline ? " at line " + line + ", column " + column : " at character " + column;
  }
}
