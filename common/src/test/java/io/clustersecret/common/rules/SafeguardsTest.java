package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.data;
import static io.clustersecret.common.rules.Fixtures.parse;
import static io.clustersecret.common.rules.Fixtures.valid;
import static io.clustersecret.common.rules.Pem.keys;
import static io.clustersecret.common.rules.Pem.pem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Safeguards;
import java.io.IOException;
import java.math.BigInteger;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of {@code safeguards} and {@code rollout}, and the checks of the data. */
class SafeguardsTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Instant END = Instant.parse("2030-04-01T00:00:00Z");
  private static final Safeguards CERTIFICATE =
      new Safeguards(null, List.of(), Safeguards.ValidCertificate.ALWAYS, List.of(), null);

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
"""
safeguards: {revocationLimit: '110%'} => safeguards.revocationLimit: must be a count
safeguards: {revocationLimit: -1} => safeguards.revocationLimit: must be a count
safeguards: {revocationLimit: 0.1} => safeguards.revocationLimit: must be a count
safeguards: {requiredKeys: ['b']}, target: {keys: ['a']} => safeguards.requiredKeys[0]: could never pass
safeguards: {allowEmpty: 'a'} => safeguards.allowEmpty: must be a list
revocationLimit: 1 => revocationLimit: unknown field here; it belongs under safeguards
rollout: {restart: true} => rollout.restart: must be a string
rollout: {restart: 'Always'} => rollout.restart: "Always" is not a policy; write Never, OptIn or All
rollout: {maxRestarts: 0} => rollout.maxRestarts: must be a whole number from 1
rollout: {timeout: 600} => rollout.timeout: must be a time
rollout: {timeout: '0s'} => rollout.timeout: is zero
rollout: {timeout: '999h'} => rollout.timeout: is more than 720h
rollout: {stages: [{name: 'a'}]} => rollout.stages[0]: needs matchNamespace or namespaceSelector
rollout: {stages: [{matchNamespace: []}]} => rollout.stages[0].name: is missing
rollout: {stages: [{name: 'a', matchNamespace: ['*-qa']}]} => rollout.stages[0].matchNamespace[0]: "*-qa" is a glob
rollout: {stages: [{name: 'a', matchNamespace: []}, {name: 'a', matchNamespace: []}]} => rollout.stages[1].name: an earlier stage
""")
  void aMistakeGetsOneMessage(String fields, String message) {
    assertThat(parse("stringData: {a: 'x'}, " + fields).problems())
        .singleElement()
        .asString()
        .startsWith(message);
  }

  @Test
  void timesAndLimitsAreReadAsPeopleWriteThem() {
    ClusterSecret parsed =
        valid("data: {}, safeguards: {revocationLimit: '10%'}, rollout: {timeout: '1h30m'}");

    assertThat(parsed.rollout().timeout()).isEqualTo(Duration.ofMinutes(90));
    assertThat(parsed.safeguards().revocationLimit().of(39)).isEqualTo(3);
    assertThat(
            valid("data: {}, safeguards: {revocationLimit: 0}")
                .safeguards()
                .revocationLimit()
                .of(39))
        .isZero();
  }

  @Test
  void whatASourceMayStillGiveIsNotRefusedInline() {
    String fields =
        "stringData: {a: ''}, safeguards: {requiredKeys: ['a', 'b'], validCertificate: true}";

    assertThat(InlineValues.check(valid(fields), null, START)).hasSize(3);
    assertThat(
            InlineValues.check(
                valid(fields + ", sources: [{secretRef: {namespace: 'n', name: 's'}}]"),
                null,
                START))
        .singleElement()
        .asString()
        .contains("the key \"a\" is empty");
  }

  @ParameterizedTest
  @CsvSource({
    "RSA, RSA PRIVATE KEY",
    "secp256r1, EC PRIVATE KEY",
    "secp384r1, EC PRIVATE KEY",
    "Ed25519, "
  })
  void aKeyInAnyUsualFormMustBeTheCertificates(String algorithm, String olderForm)
      throws Exception {
    KeyPair own = keys(algorithm);
    String certificate = certificate(own);
    byte[] key = own.getPrivate().getEncoded();

    assertThat(check(START, certificate, pem("PRIVATE KEY", key)).problems()).isEmpty();
    if (olderForm != null) {
      String older =
          pem("EC PARAMETERS", new byte[] {5, 0})
              + pem(olderForm, inOlderForm(PrivateKeyInfo.getInstance(key)));
      assertThat(check(START, certificate, older.replace("\n", "\r\n")).problems()).isEmpty();
    }
    for (String other : List.of("RSA", "secp256r1", "secp521r1", "Ed25519")) {
      assertThat(
              check(START, certificate, pem("PRIVATE KEY", keys(other).getPrivate().getEncoded()))
                  .problems())
          .singleElement()
          .asString()
          .contains("tls.key does not belong to the first certificate");
    }
  }

  @Test
  void theAnswerChangesWhenTheCertificateBecomesValidAndWhenItExpires() throws Exception {
    KeyPair own = keys("secp256r1");
    String key = pem("PRIVATE KEY", own.getPrivate().getEncoded());
    DataChecks early = check(START.minusSeconds(1), certificate(own), key);

    assertThat(early.problems()).singleElement().asString().contains("is not valid until " + START);
    assertThat(early.changesAt()).isEqualTo(START);
    assertThat(check(START, certificate(own), key)).isEqualTo(new DataChecks(List.of(), END));
    assertThat(check(END, certificate(own), key).problems())
        .singleElement()
        .asString()
        .contains("expired at " + END);
  }

  @Test
  void whatIsNoCertificateOrKeyIsNamedAndNeverQuoted() throws Exception {
    String good = certificate(keys("secp256r1"));
    String junk = pem("PRIVATE KEY", "hunter2".getBytes(UTF_8));

    assertThat(
            Stream.of(
                    check(START, "", ""),
                    check(START, "hunter2", ""),
                    check(START, good + good.substring(0, 99), ""),
                    check(START, good, "hunter2"),
                    check(START, good, junk),
                    check(START, good, junk.replace("PRIVATE", "ENCRYPTED PRIVATE")))
                .map(checks -> checks.problems().get(0).message()))
        .noneMatch(message -> message.contains("hunter2"))
        .zipSatisfy(
            List.of(
                "is empty",
                "holds no PEM certificate",
                "cut short",
                "holds no PEM private key",
                "cannot be read",
                "is encrypted"),
            (message, part) -> assertThat(message).contains(part));
  }

  @Test
  void undoOnFailureWithoutStagesOnlyWarns() {
    assertThat(
            ManifestAdvice.on(
                Fixtures.valid("stringData: {a: 'b'}, rollout: {undoOnFailure: true}")))
        .singleElement()
        .asString()
        .contains("does nothing without stages");
  }

  private static DataChecks check(Instant now, String certificate, String key) {
    return DataChecks.of(CERTIFICATE, data("tls.crt", certificate, "tls.key", key), true, now);
  }

  /** An EC key in this form names its curve itself. */
  private static byte[] inOlderForm(PrivateKeyInfo key) throws IOException {
    if (!(key.getPrivateKeyAlgorithm().getParameters() instanceof ASN1ObjectIdentifier curve)) {
      return key.getPrivateKey().getOctets();
    }
    BigInteger secret = ECPrivateKey.getInstance(key.parsePrivateKey()).getKey();
    return new ECPrivateKey(secret.bitLength(), secret, curve).getEncoded();
  }

  private static String certificate(KeyPair keys) {
    return Pem.certificate(keys, START, END);
  }
}
