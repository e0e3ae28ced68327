package io.clustersecret.certs;

import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** Works out why the JDK refuses a certificate. The JDK's own message can quote the file. */
final class CertificateFaults {
  private static final String GIVE_A_NAME = "; give it a common name (commonName in cert-manager)";

  private CertificateFaults() {}

  /** The cause, worded to follow "the certificate", such as "is damaged". */
  static String cause(byte[] der) {
    try {
      ASN1Sequence signed = ASN1Sequence.getInstance(ASN1Sequence.getInstance(der).getObjectAt(0));
      // The fields of RFC 5280's TBSCertificate, whose first, the version, is optional.
      int serial = signed.getObjectAt(0) instanceof ASN1TaggedObject ? 1 : 0;
      if (isEmpty(signed.getObjectAt(serial + 2))) {
        return "has an empty issuer name, as a self-signed one with no subject has" + GIVE_A_NAME;
      }
      SubjectPublicKeyInfo key = SubjectPublicKeyInfo.getInstance(signed.getObjectAt(serial + 5));
      if (key.getAlgorithm().getAlgorithm().equals(X9ObjectIdentifiers.id_ecPublicKey)
          && !(key.getAlgorithm().getParameters() instanceof ASN1ObjectIdentifier
              && key.getPublicKeyData().getBytes()[0] == 4)) {
        return "has an EC key with explicit parameters or a compressed point";
      }
      if (isEmpty(signed.getObjectAt(serial + 4))) {
        return "has no subject, and no critical subjectAltName in its place" + GIVE_A_NAME;
      }
      return "is damaged";
    } catch (RuntimeException notACertificate) {
      return "is damaged";
    }
  }

  private static boolean isEmpty(ASN1Encodable name) {
    return ASN1Sequence.getInstance(name).size() == 0;
  }
}
