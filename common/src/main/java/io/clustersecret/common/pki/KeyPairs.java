package io.clustersecret.common.pki;

import static java.math.BigInteger.ONE;

import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.jspecify.annotations.Nullable;

/** Tells whether a PEM private key is the one that a certificate certifies. */
public final class KeyPairs {
  private static final String ED25519 = "1.3.101.112";

  /** The curves that Go has. */
  private static final Set<ASN1ObjectIdentifier> CURVES =
      Set.of(
          SECObjectIdentifiers.secp224r1,
          SECObjectIdentifiers.secp256r1,
          SECObjectIdentifiers.secp384r1,
          SECObjectIdentifiers.secp521r1);

  private KeyPairs() {}

  /** For RSA, ECDSA and Ed25519, in PKCS#8 or OpenSSL's older forms. */
  public static boolean matches(byte[] pem, Certificate certificate) throws UnreadableException {
    PemBlock block = firstKey(pem);
    SubjectPublicKeyInfo certified = certificate.publicKey();
    try {
      return switch (block.label()) {
        case "RSA PRIVATE KEY" -> matches(RSAPrivateKey.getInstance(block.content()), certified);
        case "EC PRIVATE KEY" -> {
          ECPrivateKey key = ECPrivateKey.getInstance(block.content());
          yield matches(key, key.getParametersObject(), certified);
        }
        case "PRIVATE KEY" -> matches(PrivateKeyInfo.getInstance(block.content()), certified);
        default -> throw unsupported();
      };
    } catch (IOException | RuntimeException | StackOverflowError e) {
      // The library's message can quote the bytes.
      throw damaged();
    }
  }

  private static PemBlock firstKey(byte[] pem) throws UnreadableException {
    for (PemBlock block : PemBlock.readStrictly(pem)) {
      if (block.label().endsWith("PRIVATE KEY")) {
        if (block.label().startsWith("ENCRYPTED") || block.hasHeaders()) {
          throw new UnreadableException(
              "is encrypted, so it cannot be checked; give it without a passphrase");
        }
        if (block.content().length > Certificate.LARGEST) {
          throw damaged();
        }
        return block;
      }
    }
    throw new UnreadableException("holds no PEM private key; give the certificate's own");
  }

  private static boolean matches(PrivateKeyInfo key, SubjectPublicKeyInfo certified)
      throws IOException, UnreadableException {
    ASN1ObjectIdentifier algorithm = key.getPrivateKeyAlgorithm().getAlgorithm();
    if (algorithm.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
      return matches(
          ECPrivateKey.getInstance(key.parsePrivateKey()),
          key.getPrivateKeyAlgorithm().getParameters(),
          certified);
    }
    if (algorithm.equals(PKCSObjectIdentifiers.rsaEncryption)) {
      return matches(RSAPrivateKey.getInstance(key.parsePrivateKey()), certified);
    }
    if (algorithm.getId().equals(ED25519)) {
      byte[] seed = ASN1OctetString.getInstance(key.parsePrivateKey()).getOctets();
      return Arrays.equals(
          new Ed25519PrivateKeyParameters(seed).generatePublicKey().getEncoded(),
          certified.getPublicKeyData().getBytes());
    }
    throw unsupported();
  }

  private static boolean matches(RSAPrivateKey key, SubjectPublicKeyInfo certified)
      throws IOException, UnreadableException {
    if (!certified.getAlgorithm().getAlgorithm().equals(PKCSObjectIdentifiers.rsaEncryption)) {
      return false;
    }
    RSAPublicKey expected = RSAPublicKey.getInstance(certified.parsePublicKey());
    if (!expected.getModulus().equals(key.getModulus())
        || !expected.getPublicExponent().equals(key.getPublicExponent())) {
      return false;
    }
    if (!isConsistent(key)) {
      throw damaged();
    }
    return true;
  }

  /** The modulus is public, so it can be right in a key whose secret numbers are damaged. */
  private static boolean isConsistent(RSAPrivateKey key) {
    BigInteger p = key.getPrime1();
    BigInteger q = key.getPrime2();
    BigInteger d = key.getPrivateExponent();
    BigInteger e = key.getPublicExponent();
    return key.getModulus().mod(p.multiply(q)).signum() == 0
        && d.mod(p.subtract(ONE)).equals(key.getExponent1())
        && d.mod(q.subtract(ONE)).equals(key.getExponent2())
        && e.multiply(key.getExponent1()).mod(p.subtract(ONE)).equals(ONE)
        && e.multiply(key.getExponent2()).mod(q.subtract(ONE)).equals(ONE)
        && q.multiply(key.getCoefficient()).mod(p).equals(ONE);
  }

  private static boolean matches(
      ECPrivateKey key, @Nullable Object curveName, SubjectPublicKeyInfo certified)
      throws UnreadableException {
    if (!(curveName instanceof ASN1ObjectIdentifier name) || !CURVES.contains(name)) {
      throw unsupported();
    }
    if (!name.equals(certified.getAlgorithm().getParameters())) {
      return false;
    }
    X9ECParameters curve = ECNamedCurveTable.getByOID(name);
    BigInteger secret = key.getKey();
    byte[] point = certified.getPublicKeyData().getBytes();
    // OpenSSL believes the public half, if the key has one.
    return secret.compareTo(curve.getN()) < 0
        && Arrays.equals(curve.getG().multiply(secret).getEncoded(false), point)
        && (key.getPublicKey() == null || Arrays.equals(key.getPublicKey().getBytes(), point));
  }

  private static UnreadableException damaged() {
    return new UnreadableException("has a private key that cannot be read; give it whole, as PEM");
  }

  private static UnreadableException unsupported() {
    return new UnreadableException(
        "is none of RSA, ECDSA on a named NIST curve, and Ed25519, so Go cannot use it; give one of those");
  }
}
