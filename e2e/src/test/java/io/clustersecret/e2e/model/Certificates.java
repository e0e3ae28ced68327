package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toSet;

import io.clustersecret.certs.Pem;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Reads the values of a rollover. Each root has a name of its own, which stands for it here. */
final class Certificates {
  static final String ROOT = "ca.crt";
  static final String BUNDLE = "bundle.pem";
  static final String LEAF = "tls.crt";
  static final String KEY = "tls.key";

  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z ]+)-----[^-]*-----END \\1-----\\s*");

  private Certificates() {}

  /** The issuers of the certificates under this key; none if they cannot be read. */
  static Set<String> issuers(Map<String, String> values, String key) {
    return read(values.getOrDefault(key, "")).stream()
        .map(certificate -> certificate.getIssuerX500Principal().getName())
        .collect(toSet());
  }

  static Predicate<Map<String, String>> bundlesWithRootOf(Map<String, String> source) {
    return values -> issuers(values, BUNDLE).containsAll(issuers(source, ROOT));
  }

  /** Whether the certificate can be read, is in date, and matches the key. */
  static boolean isSoundPair(Map<String, String> values) {
    try {
      for (X509Certificate leaf : read(values.get(LEAF))) {
        leaf.checkValidity();
        Signature signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign(Pem.privateKey(values.get(KEY)));
        byte[] signed = signature.sign();
        signature.initVerify(leaf.getPublicKey());
        return signature.verify(signed);
      }
      return false;
    } catch (GeneralSecurityException unsound) {
      return false;
    }
  }

  /** The text, with a few words in place of each PEM block. */
  static String abridge(String text) {
    return BLOCK
        .matcher(text)
        .replaceAll(
            block ->
                "<%s %x %s>"
                    .formatted(
                        block.group(1),
                        block.group().strip().hashCode(),
                        issuers(Map.of(LEAF, block.group()), LEAF)));
  }

  private static List<X509Certificate> read(String pem) {
    try {
      return Pem.certificates(pem);
    } catch (GeneralSecurityException unreadable) {
      return List.of();
    }
  }
}
