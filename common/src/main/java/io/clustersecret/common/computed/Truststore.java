package io.clustersecret.common.computed;

import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.UnreadableException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1EncodableVector;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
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
final class Truststore {
  /** Java lists a certificate as trusted only if it has this attribute. */
  private static final String TRUSTED_KEY_USAGE = "2.16.840.1.113894.746875.1.1";

  private Truststore() {}

  /** {@code certificates} are by alias. */
  static byte[] encode(SortedMap<String, byte[]> certificates) {
    ASN1EncodableVector bags = new ASN1EncodableVector();
    certificates.forEach((alias, der) -> bags.add(bag(alias, der)));
    try {
      AuthenticatedSafe safe =
          new AuthenticatedSafe(new ContentInfo[] {plain(new DERSequence(bags))});
      return new Pfx(plain(safe), null).getEncoded(ASN1Encoding.DER);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads only what {@link #encode} writes. */
  static List<Certificate> decode(byte[] store) throws UnreadableException {
    try {
      ContentInfo only =
          AuthenticatedSafe.getInstance(contentOf(Pfx.getInstance(store).getAuthSafe()))
              .getContentInfo()[0];
      List<Certificate> certificates = new ArrayList<>();
      for (ASN1Encodable bag : ASN1Sequence.getInstance(contentOf(only))) {
        ASN1Encodable value =
            CertBag.getInstance(SafeBag.getInstance(bag).getBagValue()).getCertValue();
        certificates.add(
            Certificate.parse(
                ASN1OctetString.getInstance(value).getOctets(), certificates.size() + 1));
      }
      return certificates;
    } catch (RuntimeException | StackOverflowError quotesTheBytes) {
      throw new UnreadableException("is not a truststore");
    }
  }

  /** One certificate that Java cannot read would make it refuse the whole store. */
  static Certificate parseAsJava(byte[] der, int number) throws UnreadableException {
    if (!isReadByJava(der)) {
      throw new UnreadableException(
          "has a certificate, number "
              + number
              + ", that Java cannot read; give it whole, with nothing after it");
    }
    return Certificate.parse(der, number);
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

  private static byte[] contentOf(ContentInfo plain) {
    return ASN1OctetString.getInstance(plain.getContent()).getOctets();
  }

  private static SafeBag bag(String alias, byte[] der) {
    ASN1Encodable[] attributes = {
      new Attribute(
          PKCSObjectIdentifiers.pkcs_9_at_friendlyName, new DERSet(new DERBMPString(alias))),
      new Attribute(
          new ASN1ObjectIdentifier(TRUSTED_KEY_USAGE), new DERSet(KeyPurposeId.anyExtendedKeyUsage))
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
