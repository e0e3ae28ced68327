package io.clustersecret.e2e.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.Pem;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A certificate in files that another program replaces. */
@Tag("long")
class MountedIT {
  private static final String ERRORS = "clustersecret_certificate_errors_total";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  @TempDir Path volume;

  private record Pair(X509Certificate certificate, String key) {}

  @Test
  void eachNewPairIsServedAndABadOneKeepsTheOld() throws Exception {
    Pair rsa = pair("RSA", "SHA256withRSA");
    Pair ecdsa = pair("EC", "SHA256withECDSA");
    Pair ed25519 = pair("Ed25519", "Ed25519");
    // The self-signed replica would take its caBundle back.
    cluster.webhook().kill();
    Direct.setBundles(
        cluster, Pem.of(List.of(rsa.certificate(), ecdsa.certificate(), ed25519.certificate())));
    Replica replica =
        cluster
            .newReplica(Role.WEBHOOK)
            .set("TLS_CERT_FILE", link("tls.crt"))
            .set("TLS_KEY_FILE", link("tls.key"))
            .set("CERTIFICATE_CHECK_INTERVAL", "100ms")
            .launch();
    await().until(() -> replica.log().text().contains("tls.crt: there is no such file"));
    assertThat(replica.statusOf("/readyz")).isEqualTo(503);
    assertThat(replica.statusOf("/healthz")).isEqualTo(200);
    mount(rsa);
    replica.awaitReady();

    try (Balancer service = new Balancer(List.of(replica.webhookUrl()))) {
      cluster.pointWebhooksAt(service.url());
      for (Pair pair : List.of(rsa, ed25519, ecdsa)) {
        mount(pair);
        await().until(() -> new Direct(cluster, replica).certificate().equals(pair.certificate()));
        assertAdmits(service);
      }

      double errors = replica.metrics().sum(ERRORS);
      mount(new Pair(rsa.certificate(), ed25519.key()));
      await().until(() -> replica.metrics().sum(ERRORS) > errors + 2);

      assertThat(replica.log().problems())
          .filteredOn(line -> line.contains("Still serving the old certificate"))
          .singleElement()
          .asString()
          .contains("tls.key: the private key does not match any certificate in");
      assertThat(new Direct(cluster, replica).certificate()).isEqualTo(ecdsa.certificate());
      assertThat(replica.isReady()).isTrue();
      assertAdmits(service);
    }
  }

  private void assertAdmits(Balancer service) {
    service.hangUp();
    Requests.Reply reply = new Requests(cluster).admit();
    assertThat(reply.code()).as(reply.message()).isEqualTo(201);
  }

  private String link(String name) throws IOException {
    return Files.createSymbolicLink(volume.resolve(name), Path.of("..data", name)).toString();
  }

  /** As the kubelet does it: a new directory, and one symlink swapped. */
  private void mount(Pair pair) throws IOException {
    Path version = Files.createTempDirectory(volume, "..version");
    Files.writeString(version.resolve("tls.crt"), Pem.of(pair.certificate()));
    Files.writeString(version.resolve("tls.key"), pair.key());
    Path next = Files.createSymbolicLink(volume.resolve("..data_tmp"), version.getFileName());
    Files.move(next, volume.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }

  private Pair pair(String algorithm, String signature) throws Exception {
    KeyPair keys = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    X500Name name = new X500Name("CN=" + algorithm);
    Instant now = Instant.now();
    GeneralName address =
        new GeneralName(GeneralName.iPAddress, cluster.webhook().webhookUrl().getHost());
    var signed =
        new JcaX509v3CertificateBuilder(
                name,
                BigInteger.ONE,
                Date.from(now.minusSeconds(60)),
                Date.from(now.plusSeconds(3600)),
                name,
                keys.getPublic())
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(address))
            .build(new JcaContentSignerBuilder(signature).build(keys.getPrivate()));
    return new Pair(
        new JcaX509CertificateConverter().getCertificate(signed), Pem.of(keys.getPrivate()));
  }
}
