package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.clustersecret.common.text.Text;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The functions of a template. Each works on bytes, and knows its result's size before it makes it.
 */
public enum Filter {
  URL,
  BASE64,
  JSON,
  TRIM;

  private static final String UNRESERVED = "-._~";
  private static final String WHITESPACE = " \t\n\u000b\f\r";

  /** For each byte, what stands in its place. */
  private static final byte[][] PERCENT_ENCODED = table(Filter::percentEncoded);

  private static final byte[][] JSON_ESCAPED = table(Filter::jsonEscaped);

  /** As a template spells it. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** {@code subject} says in words what the value is, for a message. */
  byte[] apply(byte[] value, Workspace workspace, String field, String subject)
      throws ComputeException {
    return switch (this) {
      case URL -> replace(value, PERCENT_ENCODED, "", workspace, field);
      case BASE64 -> {
        workspace.reserve(field, (value.length + 2L) / 3 * 4);
        yield Base64.getEncoder().encode(value);
      }
      case JSON -> {
        if (!Text.isUtf8(value)) {
          throw new ComputeException(field, subject + " is not UTF-8 text, so JSON cannot hold it");
        }
        yield replace(value, JSON_ESCAPED, "\"", workspace, field);
      }
      case TRIM -> trim(value);
    };
  }

  private static byte[] replace(
      byte[] value, byte[][] table, String quote, Workspace workspace, String field)
      throws ComputeException {
    int size = 2 * quote.length();
    for (byte each : value) {
      size += table[Byte.toUnsignedInt(each)].length;
    }
    workspace.reserve(field, size);
    ByteBuffer result = ByteBuffer.allocate(size).put(quote.getBytes(UTF_8));
    for (byte each : value) {
      result.put(table[Byte.toUnsignedInt(each)]);
    }
    return result.put(quote.getBytes(UTF_8)).array();
  }

  private static byte[] trim(byte[] value) {
    int start = 0;
    int end = value.length;
    while (start < end && WHITESPACE.indexOf(value[start]) >= 0) {
      start++;
    }
    while (start < end && WHITESPACE.indexOf(value[end - 1]) >= 0) {
      end--;
    }
    return Arrays.copyOfRange(value, start, end);
  }

  private static byte[][] table(IntFunction<String> replacement) {
    return IntStream.range(0, 256)
        .mapToObj(each -> replacement.apply(each).getBytes(ISO_8859_1))
        .toArray(byte[][]::new);
  }

  /** URLEncoder writes a space as "+", which is wrong everywhere but in a form. */
  private static String percentEncoded(int c) {
    boolean plain = c < 0x80 && (Character.isLetterOrDigit(c) || UNRESERVED.indexOf(c) >= 0);
    return plain ? Character.toString(c) : "%%%02X".formatted(c);
  }

  private static String jsonEscaped(int c) {
    return new String(JsonStringEncoder.getInstance().quoteAsString(Character.toString(c)));
  }
}
