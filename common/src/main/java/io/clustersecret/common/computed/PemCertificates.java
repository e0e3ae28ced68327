package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/**
 * Finds the certificates in PEM text, and tolerates stray whitespace and joined files. It skips
 * other blocks, such as keys.
 */
public final class PemCertificates {
  private static final String BYTE_ORDER_MARK = "\ufeff";
  private static final Set<String> TYPES = Set.of("CERTIFICATE", "X509 CERTIFICATE");

  private static final Pattern BEGIN = Pattern.compile("(?m)^-----BEGIN ");

  /**
   * The most bytes in a certificate or a key, far more than a real one has. The limit is needed
   * because the JDK's parser recurses into nested input.
   */
  static final int LARGEST = 64 << 10;

  private PemCertificates() {}

  /** The DER of each certificate, in the order written. */
  static List<byte[]> read(byte[] pem, KeyUse use) throws ComputeException {
    String lines = tidy(pem);
    List<byte[]> certificates = new ArrayList<>();
    List<String> otherTypes = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(lines))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        if (TYPES.contains(block.getType())) {
          certificates.add(block.getContent());
        } else {
          otherTypes.add(block.getType());
        }
      }
    } catch (IOException | RuntimeException e) {
      throw badBlock(use, certificates.size() + otherTypes.size() + 1);
    }
    int read = certificates.size() + otherTypes.size();
    if (read < BEGIN.matcher(lines).results().count()) {
      // The reader takes a BEGIN line with more text on it for the end of the input.
      throw badBlock(use, read + 1);
    }
    if (otherTypes.contains("PKCS7")) {
      throw failure(
          use, "has a PKCS7 block; unpack its certificates with openssl pkcs7 -print_certs");
    }
    if (otherTypes.contains("TRUSTED CERTIFICATE")) {
      throw failure(
          use,
          "has a TRUSTED CERTIFICATE block, whose trust settings a truststore cannot keep; convert it with openssl x509");
    }
    if (certificates.isEmpty() && otherTypes.isEmpty()) {
      throw failure(use, "holds no PEM certificate (no BEGIN CERTIFICATE line)");
    }
    return certificates;
  }

  /** The first certificate, provided that all of them can be read. */
  public static X509Certificate firstOfChain(byte[] pem, KeyUse use) throws ComputeException {
    List<byte[]> chain = read(pem, use);
    if (chain.isEmpty()) {
      throw failure(use, "has PEM blocks, but no certificate");
    }
    X509Certificate first = parse(chain.get(0), 1, use);
    for (int i = 1; i < chain.size(); i++) {
      parse(chain.get(i), i + 1, use);
    }
    return first;
  }

  /** {@code number} is its place in the key's value, for a message. */
  static X509Certificate parse(byte[] der, int number, KeyUse use) throws ComputeException {
    try {
      if (der.length <= LARGEST
          && CertificateFactory.getInstance("X.509")
                  .generateCertificate(new ByteArrayInputStream(der))
              instanceof X509Certificate parsed
          && Arrays.equals(der, parsed.getEncoded())) {
        return parsed;
      }
    } catch (CertificateException | RuntimeException | StackOverflowError e) {
      // The JDK's message can quote the bytes.
    }
    throw failure(use, "has a certificate, number " + number + ", that Java cannot read");
  }

  /** Joining files can leave a byte-order mark in the middle, or two boundaries on one line. */
  static String tidy(byte[] pem) {
    StringBuilder lines = new StringBuilder(pem.length);
    new String(pem, UTF_8)
        .replace(BYTE_ORDER_MARK, "")
        .replace("----------BEGIN ", "-----\n-----BEGIN ")
        .lines()
        .forEach(line -> lines.append(line.strip()).append('\n'));
    return lines.toString();
  }

  private static ComputeException badBlock(KeyUse use, int number) {
    return failure(
        use,
        "has a PEM block, number "
            + number
            + ", that is cut short, has lost its line breaks or is not base64");
  }

  static ComputeException failure(KeyUse use, String what) {
    return new ComputeException(use.field(), use.inWords() + " " + what);
  }
}
