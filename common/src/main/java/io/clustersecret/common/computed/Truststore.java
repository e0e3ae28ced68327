package io.clustersecret.common.computed;

import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.UnreadableException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1EncodableVector;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERBMPString;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.DERSet;
import org.bouncycastle.asn1.pkcs.Attribute;
import org.bouncycastle.asn1.pkcs.AuthenticatedSafe;
import org.bouncycastle.asn1.pkcs.CertBag;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.asn1.pkcs.SafeBag;
import org.bouncycastle.asn1.x509.KeyPurposeId;

/**
 * A PKCS#12 truststore with no password. The JDK's own writer is not used, because nothing promises
 * that its bytes stay the same from one version to the next.
 */
public record Truststore(List<KeyUse> uses) implements Computed {
  /** Java lists a certificate as trusted only if it has this attribute. */
  private static final String TRUSTED_KEY_USAGE = "2.16.840.1.113894.746875.1.1";

  @Override
  public List<Template> templates() {
    return List.of();
  }

  @Override
  public Computed without(Set<String> keys) {
    List<KeyUse> rest = uses.stream().filter(use -> !keys.contains(use.key())).toList();
    return rest.isEmpty() ? this : new Truststore(rest);
  }

  @Override
  public byte[] compute(Workspace workspace) throws ComputeException {
    // Sorted by fingerprint, so that neither the order of the input nor a duplicate changes the
    // store.
    SortedMap<String, byte[]> certificates = new TreeMap<>();
    long size = 0;
    for (KeyUse use : uses) {
      List<byte[]> found = certificatesIn(workspace.read(use), use);
      for (int i = 0; i < found.size(); i++) {
        byte[] der = found.get(i);
        if (certificates.put(fingerprint(der), der) == null) {
          size += der.length;
          Workspace.requireRoom(use.field(), size);
          // One certificate that Java cannot read would make it refuse the whole store.
          if (!isReadByJava(der)) {
            throw ComputeException.ofInput(
                use,
                "has a certificate, number "
                    + (i + 1)
                    + ", that Java cannot read; give it whole, with nothing after it");
          }
        }
      }
    }
    if (certificates.isEmpty()) {
      throw new ComputeException(uses.get(0).field(), "none of these keys holds a certificate");
    }
    try {
      return Encoder.encode(certificates);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<byte[]> certificatesIn(byte[] value, KeyUse use) throws ComputeException {
    try {
      return Certificate.extractLeniently(value);
    } catch (UnreadableException e) {
      throw ComputeException.ofInput(use, e.getMessage());
    }
  }

  private static boolean isReadByJava(byte[] der) {
    try {
      return der.length <= Certificate.LARGEST
          && Arrays.equals(
              der,
              CertificateFactory.getInstance("X.509")
                  .generateCertificate(new ByteArrayInputStream(der))
                  .getEncoded());
    } catch (CertificateException | RuntimeException | StackOverflowError quotesTheBytes) {
      return false;
    }
  }

  private static String fingerprint(byte[] der) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(der));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A class of its own, so that Bouncy Castle is loaded only to make a store. */
  private static final class Encoder {
    static byte[] encode(SortedMap<String, byte[]> certificates) throws IOException {
      ASN1EncodableVector bags = new ASN1EncodableVector();
      certificates.forEach((alias, der) -> bags.add(bag(alias, der)));
      AuthenticatedSafe safe =
          new AuthenticatedSafe(new ContentInfo[] {plain(new DERSequence(bags))});
      return new Pfx(plain(safe), null).getEncoded(ASN1Encoding.DER);
    }

    private static SafeBag bag(String alias, byte[] der) {
      ASN1Encodable[] attributes = {
        new Attribute(
            PKCSObjectIdentifiers.pkcs_9_at_friendlyName, new DERSet(new DERBMPString(alias))),
        new Attribute(
            new ASN1ObjectIdentifier(TRUSTED_KEY_USAGE),
            new DERSet(KeyPurposeId.anyExtendedKeyUsage))
      };
      CertBag certificate =
          new CertBag(PKCSObjectIdentifiers.x509Certificate, new DEROctetString(der));
      return new SafeBag(PKCSObjectIdentifiers.certBag, certificate, new DERSet(attributes));
    }

    private static ContentInfo plain(ASN1Object content) throws IOException {
      return new ContentInfo(
          PKCSObjectIdentifiers.data, new DEROctetString(content.getEncoded(ASN1Encoding.DER)));
    }
  }
}
