package io.clustersecret.common.pki;

import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.jspecify.annotations.Nullable;

/**
 * What we need to know of an X.509 certificate. The JDK's parser is not used, because it refuses
 * some that servers take, such as cert-manager's self-signed ones without a subject.
 */
public final class Certificate {
  /** Far more bytes than a real certificate or key has. Parsers recurse into nested input. */
  public static final int LARGEST = 64 << 10;

  private static final String LABEL = "CERTIFICATE";
  private static final String OLD_LABEL = "X509 CERTIFICATE";

  /** With private keys, the blocks that rightly stand among certificates, and hold none. */
  private static final Set<String> COMPANIONS =
      Set.of(
          "PUBLIC KEY",
          "RSA PUBLIC KEY",
          "EC PARAMETERS",
          "DH PARAMETERS",
          "DSA PARAMETERS",
          "X509 CRL",
          "CERTIFICATE REQUEST",
          "NEW CERTIFICATE REQUEST");

  private final byte[] der;
  private final int hash;
  private final Instant start;
  private final Instant end;
  private final byte[] issuer;
  private final byte[] subject;

  // Only the bytes are kept, since the parsed form takes several times the memory.
  private Certificate(byte[] der, CertificateFields parts) throws IOException {
    this.der = der;
    hash = Arrays.hashCode(der);
    start = parts.time(0);
    end = parts.time(1);
    issuer = parts.issuer().toASN1Primitive().getEncoded();
    subject = parts.subject().toASN1Primitive().getEncoded();
  }

  /** At least one certificate, provided that Go and OpenSSL would both read every one of them. */
  public static List<Certificate> readStrictly(byte[] pem) throws UnreadableException {
    List<Certificate> certificates = new ArrayList<>();
    for (PemBlock block : certificatesAmong(PemBlock.readStrictly(pem))) {
      if (!block.label().equals(LABEL) || block.hasHeaders()) {
        throw new UnreadableException(
            "has a certificate with headers or the label X509 CERTIFICATE, which Go skips; convert it with openssl x509");
      }
      certificates.add(parseAsGo(block.content(), certificates.size() + 1));
    }
    if (certificates.isEmpty()) {
      throw new UnreadableException("has PEM blocks, but no certificate; give one");
    }
    return certificates;
  }

  /**
   * The DER of each certificate in PEM however it was saved, or of the one in a DER file. It is
   * empty for a value that holds only private keys, and the caller must parse each result.
   */
  public static List<byte[]> extractLeniently(byte[] value) throws UnreadableException {
    return PemBlock.beginsAsDer(value)
        ? List.of(value)
        : certificatesAmong(PemBlock.readLeniently(value)).stream().map(PemBlock::content).toList();
  }

  /** The certificates that {@link #extractLeniently} finds. */
  public static List<Certificate> readLeniently(byte[] value) throws UnreadableException {
    List<Certificate> certificates = new ArrayList<>();
    for (byte[] der : extractLeniently(value)) {
      certificates.add(parse(der, certificates.size() + 1));
    }
    return certificates;
  }

  public Instant start() {
    return start;
  }

  public Instant end() {
    return end;
  }

  public byte[] der() {
    return der.clone();
  }

  /** Such as {@code "CN=root", serial 1f}. A renewed root often has the old one's name. */
  public String inWords() {
    String serial = parts().serial().toString(16);
    return nameInWords(subject) + ", serial " + Text.brief(serial);
  }

  /** The issuer's name, and the identifier of its key if the certificate gives that. */
  public String issuerInWords() {
    String key = issuerKeyId();
    return nameInWords(issuer) + (key == null ? "" : " with the key ID " + Text.brief(key));
  }

  public boolean isValidAt(Instant time) {
    return !time.isBefore(start) && time.isBefore(end);
  }

  /** Whether the names say so. No signature is checked. */
  public boolean isIssuedBy(Certificate other) {
    return !isSelfIssued() && namesAsIssuer(other);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Certificate that && hash == that.hash && Arrays.equals(der, that.der);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  boolean isSelfIssued() {
    return Arrays.equals(issuer, subject);
  }

  boolean namesAsIssuer(Certificate other) {
    return Arrays.equals(issuer, other.subject);
  }

  /** Whether both name one issuer and one key of it. No signature is checked. */
  boolean claimsSameIssuerAs(Certificate other) {
    String key = issuerKeyId();
    return Arrays.equals(issuer, other.issuer) && key != null && key.equals(other.issuerKeyId());
  }

  SubjectPublicKeyInfo publicKey() {
    return parts().publicKey();
  }

  CertificateFields parts() {
    return CertificateFields.of(der);
  }

  private @Nullable String issuerKeyId() {
    byte[] id = parts().issuerKeyId();
    return id == null ? null : HexFormat.of().formatHex(id);
  }

  private static String nameInWords(byte[] name) {
    try {
      return Text.quote(new X500Principal(name).getName());
    } catch (IllegalArgumentException e) {
      return "a name that cannot be read";
    }
  }

  private static List<PemBlock> certificatesAmong(List<PemBlock> blocks)
      throws UnreadableException {
    if (blocks.isEmpty()) {
      throw new UnreadableException("holds no PEM certificate (no BEGIN CERTIFICATE line)");
    }
    List<PemBlock> certificates = new ArrayList<>();
    for (PemBlock block : blocks) {
      String label = block.label();
      if (label.equals(LABEL) || label.equals(OLD_LABEL)) {
        certificates.add(block);
      } else if (!label.endsWith("PRIVATE KEY") && !COMPANIONS.contains(label)) {
        throw new UnreadableException(
            switch (label) {
              case "PKCS7", "CMS" ->
                  "has a PKCS7 block; unpack its certificates with openssl pkcs7 -print_certs";
              case "TRUSTED CERTIFICATE" ->
                  "has a TRUSTED CERTIFICATE block, whose trust settings only OpenSSL reads; convert it with openssl x509";
              default ->
                  "has a PEM block, number "
                      + (blocks.indexOf(block) + 1)
                      + ", with an unknown label; a certificate's is CERTIFICATE";
            });
      }
    }
    return certificates;
  }

  /** As {@link #parse}, but it also refuses what only Go refuses. */
  public static Certificate parseAsGo(byte[] der, int number) throws UnreadableException {
    Certificate certificate = parse(der, number);
    if (certificate.parts().serial().signum() < 0) {
      throw flawed(
          number, "whose serial number is negative, which Go refuses; have it issued again");
    }
    return certificate;
  }

  /** {@code number} is its place in its file, for the message. */
  public static Certificate parse(byte[] der, int number) throws UnreadableException {
    try {
      if (der.length <= LARGEST) {
        CertificateFields parts = CertificateFields.of(der);
        if (parts.isEncodedAs(der)) {
          return new Certificate(der, parts);
        }
      }
    } catch (IOException | RuntimeException | StackOverflowError e) {
      // The library's message can quote the bytes.
    }
    throw flawed(number, "that cannot be read; give it whole");
  }

  private static UnreadableException flawed(int number, String what) {
    return new UnreadableException("has a certificate, number " + number + ", " + what);
  }
}
