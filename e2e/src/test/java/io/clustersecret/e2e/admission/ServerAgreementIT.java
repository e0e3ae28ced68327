package io.clustersecret.e2e.admission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Our rules for a Secret's data, held against the API server's own. */
class ServerAgreementIT {
  private static final long SEED = 20260101;
  private static final int CASES = 400;
  private static final Map<String, List<String>> KEYS_OF_TYPE =
      Map.of(
          "", List.of("user"),
          "Opaque", List.of("user", "tls.key"),
          "example.com/custom", List.of(".dockercfg"),
          "kubernetes.io/tls", List.of("tls.crt", "tls.key"),
          "kubernetes.io/basic-auth", List.of("username", "password"),
          "kubernetes.io/ssh-auth", List.of("ssh-privatekey"),
          "kubernetes.io/dockercfg", List.of(".dockercfg"),
          "kubernetes.io/dockerconfigjson", List.of(".dockerconfigjson"));
  private static final List<String> ODD_KEYS =
      List.of(
          "",
          ".",
          "..",
          "..a",
          ".a",
          "a..b",
          "-",
          "_A",
          "a b",
          "a/b",
          "a\n",
          "é",
          "valueFrom",
          "k".repeat(253),
          "k".repeat(254));
  private static final List<String> DOCUMENTS =
      List.of(
          "",
          " ",
          "{}",
          " {}\n",
          "{}{}",
          "{} x",
          "null",
          "[]",
          "1",
          "\"a\"",
          "{",
          "{\"a\":1,}",
          "{'a':1}",
          "{\"a\":1,\"a\":2}",
          "{\"a\":01}",
          "{\"a\":1e999}",
          "{\"a\":-0.5e-999}",
          "{\"a\":NaN}",
          "{\"a\":\"\\ud800\"}",
          "{\"a\":\"\\x\"}",
          "{\"a\":\"\t\"}",
          "\ufeff{}",
          "{}\0",
          "{/**/}",
          "{\"auths\":{\"é\":[null,true]}}");
  private static final List<String> DAMAGE =
      List.of("\n", "\r\n", " ", "\t", "=", "==", "-", "_", "A", "AAAA", "é", "");

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  private final Requests requests = new Requests(cluster);
  private final Random random = new Random(SEED);

  @Test
  void weAcceptExactlyWhatTheServerAcceptsAndDecodeTheSameBytes() {
    int accepted = 0;
    for (int i = 0; i < CASES; i++) {
      ObjectNode fields = generate();
      accepted += agreesOn(fields, fields.toString()) ? 1 : 0;
    }
    assertThat(accepted).as("both outcomes are common").isBetween(CASES / 4, CASES * 3 / 4);
  }

  @Test
  void weAgreeOnWhatADockerConfigIs() {
    for (String document : DOCUMENTS) {
      ObjectNode fields = Json.object().put("type", "kubernetes.io/dockerconfigjson");
      fields.putObject("stringData").put(".dockerconfigjson", document);
      agreesOn(fields, document);
    }
  }

  @Test
  void weAgreeOnTheLastByteThatFits() {
    for (int more : List.of(0, 1)) {
      ObjectNode fields = Json.object();
      fields.putObject("data").put("large", new byte[(1 << 20) - 2]);
      fields.putObject("stringData").put("small", "é" + "x".repeat(more));
      fields.withObjectProperty("data").put("large", fields.at("/data/large").asText());
      assertThat(agreesOn(fields, "1 MiB + " + more)).isEqualTo(more == 0);
    }
  }

  /** Returns whether both accept it. */
  private boolean agreesOn(ObjectNode fields, String description) {
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    secret.setAll(fields);
    secret.putObject("metadata").put("name", cluster.name("db"));
    ObjectNode manifest = Requests.clusterSecret(cluster.name("db")).setAll(fields);

    Requests.Reply server = requests.dryRun(Paths.all(Kind.SECRET, "default"), secret);
    Requests.Reply ours = requests.dryRun(Paths.CLUSTER_SECRETS, manifest);

    assertThat(ours.code())
        .as("%s%nthe server: %s%nours: %s", description, server.message(), ours.message())
        .isEqualTo(server.succeeded() ? 201 : 422);
    if (server.succeeded()) {
      assertThat(ClusterSecretParser.parse(ours.body(), Settings.DEFAULT).valid().inline())
          .as(description)
          .isEqualTo(Kind.SECRET.valuesOf(server.body()));
    }
    return server.succeeded();
  }

  /**
   * Keeps clear of where we differ on purpose: the refused types, a null value, no data at all, and
   * a Docker config in both maps, which we merge.
   */
  private ObjectNode generate() {
    String type = pick(KEYS_OF_TYPE.keySet().stream().sorted().toList());
    ObjectNode fields = Json.object().put("type", type);
    ObjectNode data = fields.putObject("data");
    ObjectNode stringData = fields.putObject("stringData");
    List<String> keys = new ArrayList<>(KEYS_OF_TYPE.get(type));
    keys.removeIf(key -> random.nextInt(8) == 0);
    if (random.nextInt(4) == 0) {
      keys.add(pick(ODD_KEYS));
    }
    for (String key : keys) {
      int where = random.nextInt(key.equals(".dockerconfigjson") ? 4 : 5);
      if (where != 0) {
        data.put(key, damaged(Base64.getEncoder().encodeToString(value(key))));
      }
      if (where == 0 || where == 4) {
        stringData.put(key, new String(value(key), UTF_8));
      }
    }
    return fields;
  }

  private byte[] value(String key) {
    if (key.startsWith(".docker")) {
      return (random.nextBoolean() ? "{\"auths\":{}}" : pick(DOCUMENTS)).getBytes(UTF_8);
    }
    byte[] bytes = new byte[random.nextInt(8)];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Half of the values get an insertion, or a character replaced: stray trailing bits come so. */
  private String damaged(String base64) {
    if (random.nextBoolean()) {
      return base64;
    }
    int at = random.nextInt(base64.length() + 1);
    return base64.substring(0, at)
        + pick(DAMAGE)
        + base64.substring(Math.min(base64.length(), at + random.nextInt(2)));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
