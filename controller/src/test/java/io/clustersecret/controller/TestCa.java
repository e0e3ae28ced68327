package io.clustersecret.controller;

import io.clustersecret.certs.Pem;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A certificate with its key. Every root has the same name, as cert-manager's renewed ones have.
 *
 * @param chain what a server sends: this certificate, and those between it and the root
 */
record TestCa(KeyPair keys, X509Certificate certificate, List<X509Certificate> chain) {
  private static final AtomicLong SERIALS = new AtomicLong();

  static TestCa root(Instant now, Duration life) {
    return make("root", null, null, now, life);
  }

  /** This root again, as an intermediate of another. */
  TestCa crossSignedBy(TestCa other, Instant now) {
    return make("root", keys, other, now, Duration.ofDays(1000));
  }

  TestCa intermediate(Instant now) {
    return make("intermediate", null, this, now, Duration.ofDays(1000));
  }

  TestCa leaf(Instant now, Duration life) {
    return make("leaf", null, this, now, life);
  }

  String pem() {
    return Pem.of(chain.isEmpty() ? List.of(certificate) : chain);
  }

  private static TestCa make(
      String name, KeyPair given, TestCa issuer, Instant now, Duration life) {
    try {
      KeyPair keys =
          given != null ? given : KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
      KeyPair signer = issuer == null ? keys : issuer.keys;
      X500Name subject = new X500Name("CN=" + name);
      JcaX509ExtensionUtils ids = new JcaX509ExtensionUtils();
      X509Certificate certificate =
          new JcaX509CertificateConverter()
              .getCertificate(
                  new JcaX509v3CertificateBuilder(
                          issuer == null
                              ? subject
                              : X500Name.getInstance(
                                  issuer.certificate.getSubjectX500Principal().getEncoded()),
                          BigInteger.valueOf(SERIALS.incrementAndGet()),
                          Date.from(now.minusSeconds(1)),
                          Date.from(now.plus(life)),
                          subject,
                          keys.getPublic())
                      .addExtension(
                          Extension.basicConstraints,
                          true,
                          new BasicConstraints(!name.equals("leaf")))
                      .addExtension(
                          Extension.subjectKeyIdentifier,
                          false,
                          ids.createSubjectKeyIdentifier(keys.getPublic()))
                      .addExtension(
                          Extension.authorityKeyIdentifier,
                          false,
                          ids.createAuthorityKeyIdentifier(signer.getPublic()))
                      .build(new JcaContentSignerBuilder("Ed25519").build(signer.getPrivate())));
      return new TestCa(
          keys,
          certificate,
          issuer == null
              ? List.of()
              : Stream.concat(Stream.of(certificate), issuer.chain.stream()).toList());
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }
}
