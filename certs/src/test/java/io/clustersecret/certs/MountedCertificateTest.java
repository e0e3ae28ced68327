package io.clustersecret.certs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Certificate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MountedCertificateTest {
  private static final Clock CLOCK = Clock.fixed(Issued.NOW, ZoneOffset.UTC);

  @TempDir Path directory;
  private Path certificate;
  private Path key;
  private Issued root;
  private Issued leaf;

  @BeforeEach
  void issue() throws Exception {
    certificate = directory.resolve("tls.crt");
    key = directory.resolve("tls.key");
    root = Issued.root();
    leaf = root.issue("leaf");
  }

  @ParameterizedTest
  @CsvSource({
    "RSA, PKCS#1",
    "RSA, PKCS#8",
    "secp256r1, PKCS#8",
    "secp256r1, PKCS#8 with public key",
    "secp256r1, SEC1",
    "secp256r1, SEC1 without point",
    "secp256r1, SEC1 after parameters",
    "secp256r1, SEC1 with curve only in parameters",
    "secp384r1, SEC1",
    "secp521r1, SEC1",
    "Ed25519, PKCS#8",
    "Ed25519, PKCS#8 with public key"
  })
  void servesTlsWithEachKindOfKey(String kind, String format) throws Exception {
    Issued issued = root.issue("leaf", Issued.keys(kind), -1, 1);

    ServingCertificate serving = load(issued.certificatePem(), issued.keyPem(format));

    for (String protocol : List.of("TLSv1.2", "TLSv1.3")) {
      assertThat(Client.handshake(serving, root.certificate(), "localhost", protocol))
          .isEqualTo(issued.certificate());
    }
    assertThat(refresh()).isEqualTo(serving);
  }

  @Test
  void putsAChainInOrderAndLeavesOutWhatIsNoPartOfIt() throws Exception {
    Issued upper = root.issue("upper");
    Issued lower = upper.issue("lower");
    Issued server = lower.issue("leaf");
    Issued outdated = lower.issue("leaf", server.keys(), -2, -1);
    String shuffled =
        Stream.of(upper, leaf, outdated, root, server, lower, upper)
            .map(Issued::certificatePem)
            .collect(Collectors.joining());

    ServingCertificate serving = load(shuffled, server.keyPem());

    assertThat(serving.chain())
        .containsExactly(
            server.certificate(), lower.certificate(), upper.certificate(), root.certificate());
    assertThat(Client.handshake(serving, root.certificate(), "127.0.0.1", "TLSv1.3"))
        .isEqualTo(server.certificate());
  }

  static Stream<UnaryOperator<String>> untidiness() {
    return Stream.of(
        pem -> pem.replace("\n", "\r\n"),
        pem -> pem.replace("-----BEGIN", "\ufeff-----BEGIN"),
        pem -> "# gr\u00fc\u00dfe\nBag Attributes\n    localKeyID: 01\n" + pem + "\nthe end",
        pem -> pem.indent(4).replace("\n", " \n\n"),
        pem -> pem.replace("-----\n-----", "----------").strip());
  }

  @ParameterizedTest
  @MethodSource("untidiness")
  void readsKeyAndCertificateFromOneUntidyFile(UnaryOperator<String> untidy) throws Exception {
    Files.writeString(key, untidy.apply(leaf.keyPem("SEC1") + leaf.certificatePem()));

    assertThat(new MountedCertificate(key, key, CLOCK).refresh().chain())
        .containsExactly(leaf.certificate());
  }

  @Test
  void readsUtf16() throws Exception {
    Files.writeString(certificate, "\ufeff" + leaf.certificatePem(), StandardCharsets.UTF_16LE);
    Files.writeString(key, leaf.keyPem(), StandardCharsets.UTF_16);

    assertThat(refresh().chain()).containsExactly(leaf.certificate());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void followsTheKubeletsSwapBeforeAnyOfItsReads(int readsBeforeSwap) throws Exception {
    Issued renewed = root.issue("leaf");
    project(leaf, "..first");
    Files.createSymbolicLink(certificate, Path.of("..data/tls.crt"));
    Files.createSymbolicLink(key, Path.of("..data/tls.key"));
    AtomicInteger reads = new AtomicInteger(-3);
    MountedCertificate mounted =
        new MountedCertificate(
            certificate,
            key,
            CLOCK,
            file -> {
              if (reads.getAndIncrement() == readsBeforeSwap) {
                project(renewed, "..second");
              }
              return Files.newInputStream(file);
            });

    assertThat(mounted.refresh().chain()).containsExactly(leaf.certificate());
    assertThat(mounted.refresh().chain()).containsExactly(renewed.certificate());
  }

  @Test
  void readsAgainWhenAFileVanishesForAMoment() throws Exception {
    ServingCertificate expected = load(leaf.certificatePem(), leaf.keyPem());
    AtomicInteger reads = new AtomicInteger();
    MountedCertificate.Opener opener =
        file ->
            Files.newInputStream(reads.incrementAndGet() == 2 ? file.resolveSibling("x") : file);

    assertThat(new MountedCertificate(certificate, key, CLOCK, opener).refresh())
        .isEqualTo(expected);
  }

  @Test
  void saysWhatIsWrongWithTheKey() throws Exception {
    String encrypted = "the private key is encrypted; decrypt it with openssl pkey";
    String pem = leaf.keyPem();
    assertKeyRefused(" \n", "the file is empty");
    assertKeyRefused("x".repeat((1 << 20) + 1), "the file is larger than 1 MiB");
    assertKeyRefused(leaf.certificatePem(), "there is no private key (no BEGIN PRIVATE KEY line)");
    assertKeyRefused(pem + root.keyPem(), "there are 2 private keys; keep one");
    assertKeyRefused(pem.replace("PRIVATE", "ENCRYPTED PRIVATE"), encrypted);
    assertKeyRefused(
        leaf.keyPem("SEC1").replaceFirst("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES,00\n\n"),
        encrypted);
    assertKeyRefused(pem.substring(0, 60), "PEM block number 1 is cut short or is not base64");
    assertKeyRefused(
        pem.replaceFirst("\n.", "\n!"), "PEM block number 1 is cut short or is not base64");
    assertKeyRefused(pem.replaceFirst("\n....", "\n"), "the private key is damaged");
    assertKeyRefused(Pem.block("EC PRIVATE KEY", new byte[0]), "the private key is damaged");
    assertKeyRefused(leaf.keyPem("SEC1 without curve"), "the EC private key names no curve");
    assertKeyRefused(
        Base64.getEncoder().encodeToString(pem.getBytes(StandardCharsets.UTF_8)),
        "the file is PEM in a second layer of base64; decode it once");
    assertKeyRefused(
        Pem.of(Issued.keys("Ed448").getPrivate()),
        "this kind of private key is not supported; " + PrivateKeys.SUPPORTED);
    for (String kind : List.of("secp256r1", "secp384r1", "Ed25519")) {
      assertKeyRefused(
          Pem.of(Issued.keys(kind).getPrivate()),
          "the private key does not match any certificate in " + certificate);
    }
  }

  @Test
  void saysWhatIsWrongWithTheCertificate() throws Exception {
    assertCertificateRefused("", "the file is empty");
    assertCertificateRefused(leaf.keyPem(), "there is no certificate (no BEGIN CERTIFICATE line)");
    assertCertificateRefused(
        leaf.certificatePem() + Pem.block("CERTIFICATE", new byte[] {0x30, 0}),
        "certificate number 2 is damaged");
    assertCertificateRefused(
        withoutNames(""),
        "certificate number 1 has an empty issuer name, as a self-signed one with no subject has; give it a common name (commonName in cert-manager)");
    assertCertificateRefused(
        withoutNames("CN=issuer"),
        "certificate number 1 has no subject, and no critical subjectAltName in its place; give it a common name (commonName in cert-manager)");
    assertCertificateRefused(
        root.issue("leaf", leaf.keys(), -2, -1).certificatePem(),
        "the certificate expired at " + Issued.NOW.minus(Duration.ofDays(1)));
    assertCertificateRefused(
        root.issue("leaf", leaf.keys(), 1, 2).certificatePem(),
        "the certificate is not valid until " + Issued.NOW.plus(Duration.ofDays(1)));
    Issued expired = root.issue("issuer", Issued.keys("secp256r1"), -2, -1);
    assertCertificateRefused(
        expired.issue("leaf", leaf.keys(), -2, 1).certificatePem() + expired.certificatePem(),
        "the issuer's certificate expired at " + Issued.NOW.minus(Duration.ofDays(1)));
  }

  @Test
  void namesAFileThatIsMissingOrADirectoryOrDer() throws Exception {
    assertThatThrownBy(this::refresh).hasMessage(certificate + ": there is no such file");

    Files.write(certificate, leaf.certificate().getEncoded());
    Files.createDirectory(key);
    assertThatThrownBy(this::refresh).hasMessage(key + ": it is a directory");

    Files.delete(key);
    Files.writeString(key, leaf.keyPem());
    assertThatThrownBy(this::refresh)
        .hasMessage(certificate + ": the file looks like DER or PKCS#12; convert it to PEM");
  }

  private void assertKeyRefused(String keyPem, String cause) {
    assertThatThrownBy(() -> load(leaf.certificatePem(), keyPem))
        .isInstanceOf(GeneralSecurityException.class)
        .hasMessage(key + ": " + cause)
        .hasNoCause();
  }

  private void assertCertificateRefused(String certificatePem, String cause) {
    assertThatThrownBy(() -> load(certificatePem, leaf.keyPem()))
        .isInstanceOf(GeneralSecurityException.class)
        .hasMessage(certificate + ": " + cause);
  }

  private ServingCertificate load(String certificatePem, String keyPem) throws Exception {
    Files.writeString(certificate, certificatePem);
    Files.writeString(key, keyPem);
    return refresh();
  }

  private ServingCertificate refresh() throws Exception {
    return new MountedCertificate(certificate, key, CLOCK).refresh();
  }

  /** As the kubelet updates a volume: a new directory, and a rename over the link to the old. */
  private void project(Issued issued, String name) throws IOException {
    Path version = Files.createDirectory(directory.resolve(name));
    Files.writeString(version.resolve("tls.crt"), issued.certificatePem());
    Files.writeString(version.resolve("tls.key"), issued.keyPem());
    Path link = Files.createSymbolicLink(directory.resolve("..data_tmp"), Path.of(name));
    Files.move(link, directory.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }

  /** As cert-manager issues it for a Certificate that has only dnsNames. */
  private String withoutNames(String issuer) throws Exception {
    Certificate whole = Certificate.getInstance(leaf.certificate().getEncoded());
    ASN1Encodable[] fields = ASN1Sequence.getInstance(whole.getTBSCertificate()).toArray();
    fields[3] = issuer.isEmpty() ? new DERSequence() : new X500Name(issuer);
    fields[5] = new DERSequence();
    ASN1Encodable[] signed = {
      new DERSequence(fields), whole.getSignatureAlgorithm(), whole.getSignature()
    };
    return Pem.block("CERTIFICATE", new DERSequence(signed).getEncoded());
  }
}
