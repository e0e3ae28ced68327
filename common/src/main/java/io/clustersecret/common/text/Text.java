package io.clustersecret.common.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Formats users' text and counts for messages, and splits comma-separated lists. */
public final class Text {
  private static final int LONGEST = 120;
  private static final int EXAMPLES = 5;

  private Text() {}

  public static String quote(String text) {
    return '"' + brief(text) + '"';
  }

  /** The text on one line, and cut short if it is long. */
  public static String brief(String text) {
    if (text.codePointCount(0, text.length()) <= LONGEST) {
      return oneLine(text);
    }
    return oneLine(text.substring(0, text.offsetByCodePoints(0, LONGEST))) + "...";
  }

  /** Escapes line breaks, control characters and invisible characters. */
  public static String oneLine(String text) {
    StringBuilder line = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            c -> {
              if (c == '\n') {
                line.append("\\n");
              } else if (isInvisible(c)) {
                line.append(String.format("\\u%04x", c));
              } else {
                line.appendCodePoint(c);
              }
            });
    return line.toString();
  }

  public static boolean isUtf8(byte[] bytes) {
    try {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  /** Whether the bytes are none, or only ASCII white space. */
  public static boolean isBlank(byte[] bytes) {
    for (byte each : bytes) {
      if (each != ' ' && (each < '\t' || each > '\r')) {
        return false;
      }
    }
    return true;
  }

  /** The items of a comma-separated list, without spaces or empty ones. */
  public static List<String> commaSeparated(String list) {
    return Arrays.stream(list.split(",", -1)).map(String::strip).filter(s -> !s.isEmpty()).toList();
  }

  /** {@code 1 namespace}, {@code 2 namespaces}. */
  public static String count(long count, String noun) {
    return count + " " + (count == 1 ? noun : plural(noun));
  }

  /** The first few names, and how many more there are. */
  public static String some(Collection<String> names) {
    return some(names, EXAMPLES);
  }

  public static String some(Collection<String> names, int most) {
    String first = names.stream().limit(most).map(Text::brief).collect(Collectors.joining(", "));
    return names.size() > most ? first + " and " + (names.size() - most) + " more" : first;
  }

  private static String plural(String noun) {
    return noun.equals("copy") ? "copies" : noun + "s";
  }

  private static boolean isInvisible(int c) {
    int type = Character.getType(c);
    return type == Character.CONTROL
        || type == Character.FORMAT
        || type == Character.SURROGATE
        || (c != ' ' && Character.isSpaceChar(c));
  }
}
