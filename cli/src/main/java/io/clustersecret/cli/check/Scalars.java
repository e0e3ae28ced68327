package io.clustersecret.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Gives a scalar the type that kubectl gives it. kubectl reads YAML 1.1, which has more booleans
 * and numbers than YAML 1.2, such as {@code on}.
 */
final class Scalars {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Pattern TRUE = Pattern.compile("[yY]|[yY]es|YES|[tT]rue|TRUE|[oO]n|ON");
  private static final Pattern FALSE = Pattern.compile("[nN]|[nN]o|NO|[fF]alse|FALSE|[oO]ff|OFF");
  private static final Pattern NULL = Pattern.compile("|~|[nN]ull|NULL");
  private static final Pattern NOT_FINITE =
      Pattern.compile("[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");
  private static final Pattern INTEGER =
      Pattern.compile("[-+]?(0[xX]\\p{XDigit}{1,15}|0[0-7]{0,20}|[1-9]\\d{0,17})");
  private static final Pattern OTHER_NUMBER =
      Pattern.compile(
          "[-+]?(0[bB][01]{1,64}|0[oO][0-7]{1,22}|0[xX]\\p{XDigit}{16}|(\\.\\d+|\\d+(\\.\\d*)?)([eE][-+]?\\d+)?)");

  private Scalars() {}

  static YamlNode of(ScalarEvent scalar, int line) {
    String text = scalar.getValue();
    String tag = scalar.getTag().orElse("").replace("tag:yaml.org,2002:", "!!");
    if (tag.equals("!!binary")) {
      return binary(text, line);
    }
    boolean typed =
        switch (tag) {
          case "" -> scalar.isPlain();
          case "!!null", "!!bool", "!!int", "!!float" -> true;
          default -> false;
        };
    if (typed && NOT_FINITE.matcher(text).matches()) {
      return new YamlNode.Faulty(line, "has a number that JSON cannot hold; put it in quotes");
    }
    JsonNode value = typed ? resolve(text) : JSON.textNode(text);
    boolean fits =
        switch (tag) {
          case "!!null" -> value.isNull();
          case "!!bool" -> value.isBoolean();
          case "!!int" -> value.isIntegralNumber();
          case "!!float" -> value.isNumber();
          default -> true;
        };
    return fits
        ? new YamlNode.Scalar(line, value)
        : new YamlNode.Faulty(line, "has a value that does not fit its tag " + tag);
  }

  /** kubectl sends the decoded bytes as text. */
  private static YamlNode binary(String wrapped, int line) {
    String text = wrapped.replace("\n", "").replace("\r", "");
    if (text.length() % 4 != 0 || !text.matches("[A-Za-z0-9+/]*+={0,2}")) {
      return new YamlNode.Faulty(line, "has a !!binary value that is not base64");
    }
    return new YamlNode.Scalar(
        line, JSON.textNode(new String(Base64.getDecoder().decode(text), UTF_8)));
  }

  private static JsonNode resolve(String text) {
    if (NULL.matcher(text).matches()) {
      return JSON.nullNode();
    }
    if (TRUE.matcher(text).matches() || FALSE.matcher(text).matches()) {
      return JSON.booleanNode(TRUE.matcher(text).matches());
    }
    String digits = text.startsWith("_") ? text : text.replace("_", "");
    if (INTEGER.matcher(digits).matches()) {
      long number = Long.decode(digits);
      return number == (int) number ? JSON.numberNode((int) number) : JSON.numberNode(number);
    }
    if (!OTHER_NUMBER.matcher(digits).matches()) {
      return JSON.textNode(text);
    }
    double number = otherNumber(digits.toLowerCase(Locale.ROOT));
    if (Double.isInfinite(number)) {
      return JSON.textNode(text);
    }
    // kubectl sends a whole number as one, however it is spelt.
    return number == (int) number ? JSON.numberNode((int) number) : JSON.numberNode(number);
  }

  private static double otherNumber(String text) {
    int radix = text.contains("0x") ? 16 : text.contains("0o") ? 8 : text.contains("0b") ? 2 : 10;
    return radix == 10
        ? Double.parseDouble(text)
        : new BigInteger(text.replaceFirst("0[xob]", ""), radix).doubleValue();
  }
}
