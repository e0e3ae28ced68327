package io.clustersecret.common.rules;

import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Base64 as the API server reads it: line breaks are skipped, and padding is required. */
final class ServerBase64 {
  private static final String ENCODE = "encode it with \"base64 -w0\", or move it to stringData";

  private ServerBase64() {}

  /** Decodes the text, or tells why not without showing any of it. */
  static Optional<byte[]> decode(String wrapped, Consumer<String> complaint) {
    String text = wrapped.replace("\n", "").replace("\r", "");
    try {
      // The JDK would accept missing padding.
      if (text.length() % 4 == 0) {
        return Optional.of(Base64.getDecoder().decode(text));
      }
    } catch (IllegalArgumentException notBase64) {
      // Its message could quote a character, so we find the fault ourselves.
    }
    complaint.accept("is not base64: " + fault(text));
    return Optional.empty();
  }

  private static String fault(String text) {
    boolean spaces = false;
    boolean urlSafe = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == ' ' || c == '\t') {
        spaces = true;
      } else if (c == '-' || c == '_') {
        urlSafe = true;
      } else if (c > 'z' || !(Character.isLetterOrDigit(c) || c == '+' || c == '/' || c == '=')) {
        return "it has a character that base64 does not use; " + ENCODE;
      }
    }
    if (spaces) {
      return "it has a space; write wrapped base64 as a \"|\" block, and plain text in stringData";
    }
    if (urlSafe) {
      return "it has \"-\" or \"_\", as plain text and URL-safe base64 do; " + ENCODE;
    }
    int padding = text.indexOf('=');
    if (padding >= 0 && !List.of("=", "==").contains(text.substring(padding))) {
      return "it goes on after the \"=\" padding; " + ENCODE;
    }
    return "its length is not a multiple of 4, so it is plain text or lacks its \"=\" padding; "
        + ENCODE;
  }
}
