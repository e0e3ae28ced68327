package io.clustersecret.common.pki;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One block of PEM text. Libraries skip what they do not recognise as a block. This reader refuses
 * it instead, if it looks like a certificate or a key, so that nothing is lost in silence.
 */
final class PemBlock {

  /** UTF-8's byte-order mark, one character for each byte. */
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  private static final String DASHES = "-----";
  private static final String BEGIN = DASHES + "BEGIN ";
  private static final Pattern LINE_END = Pattern.compile("\r?\n");
  private static final Pattern BEGIN_LINE = Pattern.compile(BEGIN + "([^-\r]+)-----[ \t]*");
  private static final Pattern END_LINE = Pattern.compile("^(-----END [A-Z0-9 ]*[A-Z0-9])-*");

  /** The first bytes of a certificate in DER. No UTF-8 text has them. */
  private static final Pattern DER = Pattern.compile("(?s)0(\\x81.|\\x82..)0");

  private static final String BOUNDARY =
      "(BEGIN|END) [A-Z0-9 ]{0,40}(CERTIFICATE|PKCS7|PRIVATE KEY)";

  /**
   * A boundary's words beside a dash or alone on a line, or a line of base64 that begins as DER or
   * PEM does. Those words in a sentence are a comment.
   */
  private static final Pattern REMAINS =
      Pattern.compile(
          "- ?%s|%1$s ?-|^\\W{0,80}(%1$s\\W{0,80}$|MI[A-Za-z0-9+/]{40}|LS0tLS1CRUdJTi)"
              .formatted(BOUNDARY));

  private final String label;
  private final boolean hasHeaders;
  private final byte[] content;

  private PemBlock(String label, boolean hasHeaders, byte[] content) {
    this.label = label;
    this.hasHeaders = hasHeaders;
    this.content = content;
  }

  String label() {
    return label;
  }

  boolean hasHeaders() {
    return hasHeaders;
  }

  byte[] content() {
    return content;
  }

  /** Accepts only what both Go and OpenSSL read whole. */
  static List<PemBlock> readStrictly(byte[] pem) throws UnreadableException {
    String text = new String(pem, ISO_8859_1);
    refuseBinary(text);
    return read(LINE_END.splitAsStream(text).iterator());
  }

  /** Also accepts UTF-16, any line endings, indentation, and files that were joined carelessly. */
  static List<PemBlock> readLeniently(byte[] pem) throws UnreadableException {
    String text = new String(pem, ISO_8859_1);
    if ((text.startsWith("\u00ff\u00fe") || text.startsWith("\u00fe\u00ff"))
        && !text.contains(DASHES)
        && !DER.matcher(text).find()) {
      text = new String(new String(pem, UTF_16).getBytes(UTF_8), ISO_8859_1);
    }
    refuseBinary(text);
    return read(
        text.replace(BYTE_ORDER_MARK, "")
            .replace(DASHES + BEGIN, DASHES + "\n" + BEGIN)
            .lines()
            .flatMap(line -> END_LINE.matcher(line.strip()).replaceFirst("$1-----\n").lines())
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .iterator());
  }

  static boolean beginsAsDer(byte[] value) {
    return DER.matcher(new String(value, 0, Math.min(8, value.length), ISO_8859_1)).lookingAt();
  }

  private static void refuseBinary(String text) throws UnreadableException {
    if (text.contains("-\0-\0-")) {
      throw new UnreadableException("has text in UTF-16; save all of it as UTF-8");
    }
    if (DER.matcher(text).find()) {
      throw new UnreadableException(
          "has binary DER where PEM text belongs; convert that part, as with openssl x509 -inform der");
    }
  }

  private static List<PemBlock> read(Iterator<String> lines) throws UnreadableException {
    List<PemBlock> blocks = new ArrayList<>();
    while (lines.hasNext()) {
      String line = lines.next();
      int number = blocks.size() + 1;
      Matcher begin = BEGIN_LINE.matcher(line);
      if (begin.matches()) {
        blocks.add(readBlock(begin.group(1), lines, number));
      } else if (!line.startsWith("#") && REMAINS.matcher(line).find()) {
        throw unrecognised(line, number);
      }
    }
    return blocks;
  }

  private static PemBlock readBlock(String label, Iterator<String> lines, int number)
      throws UnreadableException {
    String end = DASHES + "END " + label + DASHES;
    StringBuilder base64 = new StringBuilder();
    boolean hasHeaders = false;
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.startsWith(end)) {
        String rest = line.substring(end.length());
        if (rest.contains(BEGIN)) {
          throw failure(number, "has no line break between it and the next; add one");
        }
        if (rest.chars().allMatch(c -> c == ' ' || c == '\t')) {
          return new PemBlock(label, hasHeaders, decode(base64, number));
        }
        break;
      } else if (base64.isEmpty() && line.contains(":")) {
        hasHeaders = true;
      } else if (line.isBlank() && !(hasHeaders && base64.isEmpty())) {
        throw failure(number, "has an empty line in it, which OpenSSL refuses; remove that line");
      } else {
        base64.append(line.replace(" ", "").replace("\t", ""));
      }
    }
    throw broken(number);
  }

  private static byte[] decode(StringBuilder base64, int number) throws UnreadableException {
    // Java's decoder would do without the padding.
    if (base64.length() % 4 != 0) {
      throw broken(number);
    }
    try {
      return Base64.getDecoder().decode(base64.toString());
    } catch (IllegalArgumentException quotesTheText) {
      throw broken(number);
    }
  }

  private static UnreadableException unrecognised(String line, int number) {
    if (line.startsWith(BYTE_ORDER_MARK)) {
      return failure(number, "follows a byte-order mark, which Go refuses; remove the mark");
    }
    if (line.startsWith(BEGIN)) {
      return broken(number);
    }
    return line.strip().startsWith(BEGIN)
        ? failure(number, "is indented; begin each line at the margin")
        : failure(
            number,
            "is quoted, is encoded twice or has a damaged BEGIN line; give it as plain PEM, with five dashes on each side");
  }

  private static UnreadableException broken(int number) {
    return failure(
        number, "is cut short, has lost its line breaks or is not base64; give it whole");
  }

  private static UnreadableException failure(int number, String what) {
    return new UnreadableException("has a PEM block, number " + number + ", that " + what);
  }
}
