package io.clustersecret.common.pki;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.Time;

/**
 * What we need to know of an X.509 certificate. The JDK's parser is not used, because it refuses
 * some that servers take, such as cert-manager's self-signed ones without a subject.
 */
public record Certificate(
    Instant start,
    Instant end,
    ASN1Encodable issuer,
    ASN1Encodable subject,
    SubjectPublicKeyInfo publicKey) {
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

  /** At least one certificate, provided that Go and OpenSSL would both read every one of them. */
  public static List<Certificate> readStrictly(byte[] pem) throws UnreadableException {
    List<Certificate> certificates = new ArrayList<>();
    for (PemBlock block : certificatesAmong(PemBlock.readStrictly(pem))) {
      if (!block.label().equals(LABEL) || block.hasHeaders()) {
        throw new UnreadableException(
            "has a certificate with headers or the label X509 CERTIFICATE, which Go skips; convert it with openssl x509");
      }
      certificates.add(parse(block.content(), certificates.size() + 1));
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

  public boolean isValidAt(Instant time) {
    return !time.isBefore(start) && time.isBefore(end);
  }

  /** Whether the names say so. No signature is checked. */
  public boolean isIssuedBy(Certificate other) {
    return !issuer.equals(subject) && issuer.equals(other.subject);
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

  private static Certificate parse(byte[] der, int number) throws UnreadableException {
    String subject = "has a certificate, number " + number + ", ";
    try {
      if (der.length <= LARGEST) {
        ASN1Sequence whole = ASN1Sequence.getInstance(der);
        ASN1Sequence body = ASN1Sequence.getInstance(whole.getObjectAt(0));
        int serial = body.getObjectAt(0) instanceof ASN1TaggedObject ? 1 : 0;
        if (ASN1Integer.getInstance(body.getObjectAt(serial)).getValue().signum() < 0) {
          throw new UnreadableException(
              subject + "whose serial number is negative, which Go refuses; have it issued again");
        }
        ASN1Sequence validity = ASN1Sequence.getInstance(body.getObjectAt(serial + 3));
        if (whole.size() == 3 && Arrays.equals(der, whole.getEncoded(ASN1Encoding.DL))) {
          return new Certificate(
              Time.getInstance(validity.getObjectAt(0)).getDate().toInstant(),
              Time.getInstance(validity.getObjectAt(1)).getDate().toInstant(),
              body.getObjectAt(serial + 2),
              body.getObjectAt(serial + 4),
              SubjectPublicKeyInfo.getInstance(body.getObjectAt(serial + 5)));
        }
      }
    } catch (IOException | RuntimeException | StackOverflowError e) {
      // The library's message can quote the bytes.
    }
    throw new UnreadableException(subject + "that cannot be read; give it whole");
  }
}
