package io.clustersecret.common.computed;

import java.io.IOException;
import java.io.StringReader;
import java.math.BigInteger;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAPublicKey;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Tells whether a PEM private key is the one that a certificate certifies. */
public final class KeyPairs {
  private static final String ED25519 = "1.3.101.112";

  private KeyPairs() {}

  /** For RSA, ECDSA and Ed25519, in PKCS#8 or OpenSSL's older forms. */
  public static boolean matches(byte[] pem, KeyUse use, X509Certificate certificate)
      throws ComputeException {
    try {
      PemObject block = firstKey(pem, use);
      return switch (block.getType()) {
        case "RSA PRIVATE KEY" ->
            matches(RSAPrivateKey.getInstance(block.getContent()), certificate);
        case "EC PRIVATE KEY" -> matches(ECPrivateKey.getInstance(block.getContent()), certificate);
        default -> matches(PrivateKeyInfo.getInstance(block.getContent()), certificate, use);
      };
    } catch (IOException | RuntimeException | StackOverflowError e) {
      // The library's message can quote the bytes.
      throw PemCertificates.failure(
          use, "has a private key that cannot be read; give it whole, as PEM");
    }
  }

  private static PemObject firstKey(byte[] pem, KeyUse use) throws IOException, ComputeException {
    try (PemReader reader = new PemReader(new StringReader(PemCertificates.tidy(pem)))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        if (block.getType().endsWith("PRIVATE KEY")
            && block.getContent().length <= PemCertificates.LARGEST) {
          if (block.getType().startsWith("ENCRYPTED") || !block.getHeaders().isEmpty()) {
            throw PemCertificates.failure(
                use, "is encrypted, so it cannot be checked; give it without a passphrase");
          }
          return block;
        }
      }
    }
    throw PemCertificates.failure(use, "holds no PEM private key; give the certificate's own");
  }

  private static boolean matches(PrivateKeyInfo key, X509Certificate certificate, KeyUse use)
      throws IOException, ComputeException {
    ASN1ObjectIdentifier algorithm = key.getPrivateKeyAlgorithm().getAlgorithm();
    if (algorithm.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
      return matches(ECPrivateKey.getInstance(key.parsePrivateKey()), certificate);
    }
    if (algorithm.on(PKCSObjectIdentifiers.pkcs_1)) {
      return matches(RSAPrivateKey.getInstance(key.parsePrivateKey()), certificate);
    }
    if (algorithm.getId().equals(ED25519)) {
      byte[] seed = ASN1OctetString.getInstance(key.parsePrivateKey()).getOctets();
      return Arrays.equals(
          new Ed25519PrivateKeyParameters(seed).generatePublicKey().getEncoded(),
          publicKey(certificate).getPublicKeyData().getBytes());
    }
    throw PemCertificates.failure(
        use, "is none of RSA, ECDSA and Ed25519, so it cannot be checked");
  }

  private static boolean matches(RSAPrivateKey key, X509Certificate certificate) {
    return certificate.getPublicKey() instanceof RSAPublicKey certified
        && certified.getModulus().equals(key.getModulus());
  }

  private static boolean matches(ECPrivateKey key, X509Certificate certificate) {
    SubjectPublicKeyInfo certified = publicKey(certificate);
    if (!(certified.getAlgorithm().getParameters() instanceof ASN1ObjectIdentifier name)) {
      return false;
    }
    X9ECParameters curve = ECNamedCurveTable.getByOID(name);
    BigInteger secret = key.getKey();
    return secret.compareTo(curve.getN()) < 0
        && curve
            .getG()
            .multiply(secret)
            .equals(curve.getCurve().decodePoint(certified.getPublicKeyData().getBytes()));
  }

  private static SubjectPublicKeyInfo publicKey(X509Certificate certificate) {
    return SubjectPublicKeyInfo.getInstance(certificate.getPublicKey().getEncoded());
  }
}
