package io.clustersecret.certs;

import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.PrivateKey;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/**
 * Writes and reads PEM. Reading ignores a byte-order mark, indentation, the kind of line ending,
 * text around the blocks, and blocks of other types. No message quotes the text.
 */
public final class Pem {
  private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(64, new byte[] {'\n'});

  private Pem() {}

  public static String of(X509Certificate certificate) {
    try {
      return block("CERTIFICATE", certificate.getEncoded());
    } catch (CertificateEncodingException e) {
      throw new IllegalArgumentException("the certificate has no encoding", e);
    }
  }

  /** As unencrypted PKCS#8. */
  public static String of(PrivateKey key) {
    return block("PRIVATE KEY", key.getEncoded());
  }

  public static String of(List<X509Certificate> certificates) {
    return certificates.stream().map(Pem::of).collect(Collectors.joining());
  }

  /**
   * Bouncy Castle's PemWriter is not used: its line endings depend on the platform, and replicas
   * compare this text.
   */
  static String block(String type, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(type, BASE64.encodeToString(der), type);
  }

  /** The certificates in the order written; at least one. */
  public static List<X509Certificate> certificates(String pem) throws GeneralSecurityException {
    List<X509Certificate> certificates = new ArrayList<>();
    for (PemObject block : blocks(pem)) {
      if (block.getType().equals("CERTIFICATE")) {
        try {
          certificates.add(Certificates.decode(block.getContent()));
        } catch (CertificateException e) {
          throw new CertificateException(
              "certificate number "
                  + (certificates.size() + 1)
                  + " "
                  + CertificateFaults.cause(block.getContent()));
        }
      }
    }
    if (certificates.isEmpty()) {
      throw new CertificateException("there is no certificate (no BEGIN CERTIFICATE line)");
    }
    return List.copyOf(certificates);
  }

  /** The one private key: RSA, ECDSA or Ed25519, as unencrypted PKCS#1, PKCS#8 or SEC1. */
  public static PrivateKey privateKey(String pem) throws GeneralSecurityException {
    List<PemObject> keys = new ArrayList<>();
    byte[] curve = null;
    for (PemObject block : blocks(pem)) {
      if (block.getType().endsWith("PRIVATE KEY")) {
        keys.add(block);
      } else if (block.getType().equals("EC PARAMETERS")) {
        curve = block.getContent();
      }
    }
    if (keys.isEmpty()) {
      throw new KeyException("there is no private key (no BEGIN PRIVATE KEY line)");
    }
    if (keys.size() > 1) {
      throw new KeyException("there are " + keys.size() + " private keys; keep one");
    }
    PemObject key = keys.get(0);
    // In the older formats, headers (Proc-Type, DEK-Info) are how encryption is declared.
    if (key.getType().startsWith("ENCRYPTED") || !key.getHeaders().isEmpty()) {
      throw new KeyException("the private key is encrypted; decrypt it with openssl pkey");
    }
    return PrivateKeys.decode(key, curve);
  }

  private static List<PemObject> blocks(String pem) throws GeneralSecurityException {
    // Joining files can leave a byte-order mark in the middle, or two boundaries on one line.
    String lines =
        pem.replace("\ufeff", "")
            .replace("----------BEGIN ", "-----\n-----BEGIN ")
            .lines()
            .map(String::strip)
            .collect(Collectors.joining("\n"));
    List<PemObject> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(lines))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        blocks.add(block);
      }
    } catch (IOException | RuntimeException e) {
      throw new GeneralSecurityException(
          "PEM block number " + (blocks.size() + 1) + " is cut short or is not base64");
    }
    return blocks;
  }
}
