package io.clustersecret.e2e.admission;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.certs.Pem;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.InlineValues;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Command;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Our verdict on a certificate and its key, held against Go's and OpenSSL's on the same bytes. */
@Tag("long")
class CertificateAgreementIT {
  private static final long SEED = Long.getLong("certificates.seed", 21);
  private static final int CASES = Integer.getInteger("certificates.cases", 150);
  private static final List<String> ALGORITHMS =
      List.of("RSA", "ED25519", "P-256", "P-384", "secp256k1");
  private static final Command OPENSSL = Command.of(List.of("openssl"));

  /** Ways in which people and their tools save, join and damage PEM. */
  private static final List<BiFunction<String, Random, String>> EDITS =
      List.of(
          (pem, random) -> pem,
          (pem, random) -> pem.replace("\n", "\r\n"),
          (pem, random) -> pem.replace("\n", "\r"),
          (pem, random) -> pem.replace("\n", " \n"),
          (pem, random) -> pem.replace("\n", " "),
          (pem, random) -> pem.replace("\n", "\\n"),
          (pem, random) -> pem.replace("\n", "\n\n"),
          (pem, random) -> pem.replaceAll("(?<=[^-])\n(?=[^-])", ""),
          (pem, random) -> pem.strip(),
          (pem, random) -> pem.indent(2),
          (pem, random) -> "\ufeff" + pem,
          (pem, random) -> "\"" + pem.strip() + "\"\n",
          (pem, random) -> "Bag Attributes\nsubject=CN = Zürich\n\n" + pem + "\n# the end\n",
          (pem, random) -> pem.replace("=", ""),
          (pem, random) -> pem.substring(0, random.nextInt(pem.length())),
          (pem, random) -> pem.substring(1),
          (pem, random) -> pem.replaceFirst("-\\s*$", "\n"),
          (pem, random) ->
              new StringBuilder(pem).deleteCharAt(random.nextInt(pem.length())).toString(),
          (pem, random) ->
              new StringBuilder(pem)
                  .insert(random.nextInt(pem.length()), " \t\n*".charAt(random.nextInt(4)))
                  .toString());

  /** The key is there in PKCS#8 and in OpenSSL's older form, if the algorithm has one. */
  private record Pair(String certificate, List<String> keys) {}

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  @TempDir Path dir;

  @Test
  void weAcceptWhatBothReadWholeAndNothingElse() throws GeneralSecurityException {
    String caKey = newKey("RSA", -SEED);
    Pair second = new Pair(certificate(caKey, List.of()), List.of(caKey));
    List<String> byTheCa =
        List.of("-CA", file("ca.crt", second.certificate()), "-CAkey", file("ca.key", caKey));
    List<Pair> pairs = new ArrayList<>();
    for (String algorithm : ALGORITHMS) {
      String key = newKey(algorithm, SEED);
      Command.Result older = OPENSSL.withInput(key).run("pkey", "-traditional");
      pairs.add(
          new Pair(
              certificate(key, byTheCa),
              older.succeeded() ? List.of(key, older.out()) : List.of(key)));
    }
    Random random = new Random(SEED);
    int accepted = 0;
    List<String> disagreements = new ArrayList<>();
    for (int i = 0; i < CASES; i++) {
      Pair own = pick(pairs, random);

      List<String> parts =
          new ArrayList<>(
              List.of(
                  pick((random.nextInt(8) == 0 ? pick(pairs, random) : own).keys(), random),
                  own.certificate()));
      if (random.nextBoolean()) {
        parts.add(second.certificate());
      }
      int edited = random.nextInt(parts.size());
      parts.set(edited, pick(EDITS, random).apply(parts.get(edited), random));
      String key = parts.get(0);
      String chain = String.join("", parts.subList(1, parts.size()));

      List<Problem> ours = problems(chain, key);
      boolean theirs =
          opensslAccepts(chain, key, parts.size() - 1)
              && goAccepts(chain, key)
              // Go skips a later block that it cannot read, so it is also asked about that block
              // alone.
              && (edited != 2 || goAccepts(parts.get(2), second.keys().get(0)));

      if (ours.isEmpty() != theirs) {
        disagreements.add("case %d, where we say %s of:%n%s".formatted(i, ours, parts.get(edited)));
      }
      accepted += theirs ? 1 : 0;
    }
    assertThat(disagreements).as("with the seed %d", SEED).isEmpty();
    assertThat(accepted).isBetween(CASES / 10, CASES * 9 / 10);
  }

  private static List<Problem> problems(String chain, String key) {
    ObjectNode manifest = Json.object();
    manifest.putObject("metadata").put("name", "tls");
    manifest.putObject("safeguards").put("validCertificate", true);
    manifest.putObject("stringData").put("tls.crt", chain).put("tls.key", key);
    return InlineValues.check(
        ClusterSecretParser.parse(manifest, Settings.DEFAULT).valid(), null, Instant.now());
  }

  private boolean goAccepts(String chain, String key) {
    return cluster
        .kubectl(
            "create",
            "secret",
            "tls",
            "tls",
            "--dry-run=client",
            "--cert=" + file("tls.crt", chain),
            "--key=" + file("tls.key", key))
        .succeeded();
  }

  private boolean opensslAccepts(String chain, String key, int certificates) {
    Command.Result all = OPENSSL.run("crl2pkcs7", "-nocrl", "-certfile", file("tls.crt", chain));
    return all.succeeded()
        && OPENSSL
                .withInput(all.out())
                .run("pkcs7", "-print_certs", "-noout")
                .out()
                .lines()
                .filter(line -> line.startsWith("subject="))
                .count()
            == certificates
        && isKeyOf(chain, key);
  }

  private boolean isKeyOf(String chain, String key) {
    Command.Result certified =
        OPENSSL.run("x509", "-pubkey", "-noout", "-in", file("tls.crt", chain));
    return certified.succeeded()
        && certified
            .out()
            .equals(OPENSSL.run("pkey", "-pubout", "-in", file("tls.key", key)).out());
  }

  /** The length of an RSA key varies, so it is seeded. Each run then edits the same places. */
  private static String newKey(String algorithm, long seed) throws GeneralSecurityException {
    if (algorithm.equals("RSA")) {
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(seed);
      KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
      generator.initialize(2048, random);
      return Pem.of(generator.generateKeyPair().getPrivate());
    }
    Command generate = OPENSSL.with("genpkey", "-algorithm");
    return (algorithm.equals("ED25519")
            ? generate.run(algorithm)
            : generate.run("EC", "-pkeyopt", "ec_paramgen_curve:" + algorithm))
        .orThrow()
        .out();
  }

  private String certificate(String key, List<String> issuer) {
    return OPENSSL
        .with("req", "-x509", "-subj", "/CN=test", "-set_serial", "1", "-key", file("new.key", key))
        .run(issuer.toArray(String[]::new))
        .orThrow()
        .out();
  }

  private String file(String name, String text) {
    try {
      return Files.writeString(dir.resolve(name), text).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
