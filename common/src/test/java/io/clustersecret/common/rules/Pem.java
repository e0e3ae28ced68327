package io.clustersecret.common.rules;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V1TBSCertificateGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** Makes keys and certificates for the rules' tests. */
final class Pem {
  private Pem() {}

  static KeyPair keys(String algorithm) {
    try {
      boolean curve = algorithm.startsWith("secp");
      KeyPairGenerator generator = KeyPairGenerator.getInstance(curve ? "EC" : algorithm);
      if (curve) {
        generator.initialize(new ECGenParameterSpec(algorithm));
      }
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static String privateKey(KeyPair keys) {
    return pem("PRIVATE KEY", keys.getPrivate().getEncoded());
  }

  /** Its signature is not valid, which the checks do not look at. */
  static String certificate(KeyPair keys, Instant start, Instant end) {
    AlgorithmIdentifier signature = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
    V1TBSCertificateGenerator body = new V1TBSCertificateGenerator();
    body.setSerialNumber(new ASN1Integer(1));
    body.setSignature(signature);
    body.setIssuer(new X500Name("CN=test"));
    body.setSubject(new X500Name("CN=test"));
    body.setStartDate(new Time(Date.from(start)));
    body.setEndDate(new Time(Date.from(end)));
    body.setSubjectPublicKeyInfo(SubjectPublicKeyInfo.getInstance(keys.getPublic().getEncoded()));
    try {
      return pem(
          "CERTIFICATE",
          new DERSequence(
                  new ASN1Encodable[] {
                    body.generateTBSCertificate(), signature, new DERBitString(new byte[] {1})
                  })
              .getEncoded());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String pem(String type, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
        .formatted(type, Base64.getEncoder().encodeToString(der));
  }
}
