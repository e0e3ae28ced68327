package io.clustersecret.certs;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;

/** Questions about an X.509 certificate. */
final class Certificates {
  private static final byte[] CHALLENGE = {1};

  private Certificates() {}

  static X509Certificate decode(byte[] der) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
  }

  static Instant notBefore(X509Certificate certificate) {
    return certificate.getNotBefore().toInstant();
  }

  static Instant notAfter(X509Certificate certificate) {
    return certificate.getNotAfter().toInstant();
  }

  static boolean isExpired(X509Certificate certificate, Instant now) {
    return now.isAfter(notAfter(certificate));
  }

  static boolean isValid(X509Certificate certificate, Instant now) {
    return !now.isBefore(notBefore(certificate)) && !isExpired(certificate, now);
  }

  static boolean isIssuedBy(X509Certificate certificate, X509Certificate issuer) {
    if (!certificate.getIssuerX500Principal().equals(issuer.getSubjectX500Principal())) {
      return false;
    }
    try {
      certificate.verify(issuer.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  /**
   * The certificates that belong to this private key. A test signature finds them, because not
   * every kind of private key carries its public key.
   */
  static List<X509Certificate> forKey(PrivateKey key, List<X509Certificate> certificates)
      throws KeyException {
    String algorithm =
        switch (key.getAlgorithm()) {
          case "RSA" -> "SHA256withRSA";
          case "EC" -> "SHA256withECDSA";
          default -> "Ed25519";
        };
    byte[] proof;
    try {
      Signature signature = Signature.getInstance(algorithm);
      signature.initSign(key);
      signature.update(CHALLENGE);
      proof = signature.sign();
    } catch (GeneralSecurityException e) {
      throw new KeyException("the private key cannot sign; " + PrivateKeys.SUPPORTED);
    }
    return certificates.stream().filter(each -> verifies(each, algorithm, proof)).toList();
  }

  private static boolean verifies(X509Certificate certificate, String algorithm, byte[] proof) {
    try {
      Signature signature = Signature.getInstance(algorithm);
      signature.initVerify(certificate.getPublicKey());
      signature.update(CHALLENGE);
      return signature.verify(proof);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
