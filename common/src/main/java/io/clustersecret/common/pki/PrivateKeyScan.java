package io.clustersecret.common.pki;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a private key anywhere in a value, in the forms in which people keep one. */
public final class PrivateKeyScan {
  /** A kubeconfig holds its key in base64, and a manifest holds the kubeconfig in base64. */
  private static final int MOST_ENCODINGS = 3;

  /** PEM (PGP's "PRIVATE KEY BLOCK" too), ssh.com, OpenSSH's binary form, PuTTY and age. */
  private static final Pattern MARKER =
      Pattern.compile(
          "---- ?BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY|openssh-key-v1\\x00"
              + "|Private-Lines: \\d|AGE-SECRET-KEY-1[A-Z0-9]{58}");

  /** The quotes may be escaped, in a JSON string. */
  private static final Pattern JWK_SECRET =
      Pattern.compile("[\"']d\\\\?[\"']\\s{0,20}:\\s{0,20}\\\\?[\"'][-_+/A-Za-z0-9]{40}");

  /** Base64 in either alphabet, and white space. The shortest key has 48 bytes. */
  private static final Pattern BASE64 = Pattern.compile("[-_+/A-Za-z0-9\\s]{64,}+");

  private static final Pattern WHITE_SPACE = Pattern.compile("\\s+");

  private PrivateKeyScan() {}

  public static boolean findsKeyIn(byte[] value) {
    return findsKeyIn(value, MOST_ENCODINGS);
  }

  private static boolean findsKeyIn(byte[] value, int encodings) {
    String raw = new String(value, ISO_8859_1);
    // Without its zero bytes, UTF-16 reads as ASCII.
    String text = raw.replace("\0", "");
    return MARKER.matcher(raw).find()
        || (text.length() < raw.length() && MARKER.matcher(text).find())
        || (text.contains("kty") && JWK_SECRET.matcher(text).find())
        || DerKeys.areIn(value)
        || (encodings > 0 && findsKeyInBase64(text, encodings));
  }

  private static boolean findsKeyInBase64(String text, int encodings) {
    Matcher runs = BASE64.matcher(text.replace("\\n", "\n").replace("\\r", "\r"));
    while (runs.find()) {
      String run =
          WHITE_SPACE.matcher(runs.group()).replaceAll("").replace('-', '+').replace('_', '/');
      // A word before the base64 is part of the run, so each of the four alignments is tried.
      for (int start = 0; start < 4 && run.length() - start >= 64; start++) {
        int end = (run.length() - start) % 4 == 1 ? run.length() - 1 : run.length();
        if (findsKeyIn(Base64.getDecoder().decode(run.substring(start, end)), encodings - 1)) {
          return true;
        }
      }
    }
    return false;
  }
}
