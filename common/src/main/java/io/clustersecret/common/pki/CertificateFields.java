package io.clustersecret.common.pki;

import java.io.IOException;
import java.math.BigInteger;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PSSParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.time.Instant;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a certificate, as RFC 5280 lays them out.
 *
 * @param first the position of the serial number in the body
 */
record CertificateFields(
    ASN1Sequence whole,
    ASN1Sequence body,
    int first,
    BigInteger serial,
    SubjectPublicKeyInfo publicKey) {
  private static final int EXTENSIONS = 3;

  static CertificateFields of(byte[] der) {
    ASN1Sequence whole = ASN1Sequence.getInstance(der);
    ASN1Sequence body = ASN1Sequence.getInstance(whole.getObjectAt(0));
    int first = body.getObjectAt(0) instanceof ASN1TaggedObject ? 1 : 0;
    return new CertificateFields(
        whole,
        body,
        first,
        ASN1Integer.getInstance(body.getObjectAt(first)).getValue(),
        SubjectPublicKeyInfo.getInstance(body.getObjectAt(first + 5)));
  }

  boolean isEncodedAs(byte[] der) throws IOException {
    return whole.size() == 3 && Arrays.equals(der, whole.getEncoded(ASN1Encoding.DL));
  }

  /** 0 is the start, and 1 the end. */
  Instant time(int index) {
    return Time.getInstance(
            ASN1Sequence.getInstance(body.getObjectAt(first + 3)).getObjectAt(index))
        .getDate()
        .toInstant();
  }

  ASN1Encodable issuer() {
    return body.getObjectAt(first + 2);
  }

  ASN1Encodable subject() {
    return body.getObjectAt(first + 4);
  }

  /** Null if it gives none that can be read. */
  byte @Nullable [] issuerKeyId() {
    try {
      if (body.getObjectAt(body.size() - 1) instanceof ASN1TaggedObject last
          && last.getTagNo() == EXTENSIONS) {
        AuthorityKeyIdentifier id =
            AuthorityKeyIdentifier.fromExtensions(Extensions.getInstance(last, true));
        return id == null ? null : id.getKeyIdentifierOctets();
      }
      return null;
    } catch (RuntimeException | StackOverflowError e) {
      return null;
    }
  }

  /** False also for an algorithm that the JDK lacks. */
  boolean isSignedWith(SubjectPublicKeyInfo key) {
    try {
      AlgorithmIdentifier algorithm = AlgorithmIdentifier.getInstance(whole.getObjectAt(1));
      Signature signature = Signature.getInstance(algorithm.getAlgorithm().getId());
      if (algorithm.getAlgorithm().equals(PKCSObjectIdentifiers.id_RSASSA_PSS)) {
        AlgorithmParameters parameters = AlgorithmParameters.getInstance("RSASSA-PSS");
        parameters.init(algorithm.getParameters().toASN1Primitive().getEncoded());
        signature.setParameter(parameters.getParameterSpec(PSSParameterSpec.class));
      }
      ASN1ObjectIdentifier type = key.getAlgorithm().getAlgorithm();
      // JDK 17 does not know elliptic-curve keys by their identifier.
      signature.initVerify(
          KeyFactory.getInstance(
                  type.equals(X9ObjectIdentifiers.id_ecPublicKey) ? "EC" : type.getId())
              .generatePublic(new X509EncodedKeySpec(key.getEncoded())));
      signature.update(body.getEncoded(ASN1Encoding.DL));
      return signature.verify(ASN1BitString.getInstance(whole.getObjectAt(2)).getOctets());
    } catch (GeneralSecurityException | IOException | RuntimeException e) {
      return false;
    }
  }
}
