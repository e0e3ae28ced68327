package io.clustersecret.common.registration;

import static io.clustersecret.common.rules.Fixtures.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.Fixtures;
import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistrationParserTest {
  private static final Place PLACE = new Place(Kind.SECRET, "home", "hub");
  private static final String TOKEN = "token: canary-1";
  private static final String SERVER = "server: 'https://hub.example:6443/k8s/c-1'";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      | exec: {command: canary}                | exec would run a program
      | exec: {}                               | exec would run a program
      | auth-provider: {name: canary}          | auth-provider would run a program
      | tokenFile: /canary                     | tokenFile is a file's path
      | client-key: /canary                    | client-key is a file's path
      | client-certificate: /canary            | client-certificate is a file's path
      | as: canary                             | as is not supported
      | password: canary                       | password is not supported
      | "token:canary": x                      | a misspelt field is not supported
      | client-certificate-data: Y2FuYXJ5      | client-certificate-data needs client-key-data
      | as-user-extra: {canary: [x]}           | as-user-extra is not supported
      | <<: {exec: {command: canary}}          | exec would run a program
      | <<: [{tokenFile: /canary}]             | tokenFile is a file's path
      | <<: canary                             | it is not valid YAML
      | extensions: *canary                    | it is not valid YAML
      | token: canary-2                        | it repeats a field
      | client-key-data: [canary               | it is not valid YAML
      certificate-authority: /canary      |    | certificate-authority is a file's path
      certificate-authority-data: canary! |    | certificate-authority-data is not base64
      insecure-skip-tls-verify: true      |    | insecure-skip-tls-verify skips the TLS check
      proxy-url: "http://canary"          |    | proxy-url is not supported
      tls-server-name: canary/x           |    | tls-server-name is not a host's name
      """)
  void anythingButTheAllowedFieldsIsRefusedByName(String cluster, String user, String words) {
    assertRefused(
        kubeconfig(
            SERVER + (cluster == null ? "" : ", " + cluster),
            TOKEN + (user == null ? "" : ", " + user)),
        words);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://canary",
        "canary:6443",
        "https://user:canary@hub",
        "https://hub?canary",
        "https://hub#canary",
        "https://canary:99999",
        "https:// canary",
        ""
      })
  void theServerMustBeAPlainHttpsUrl(String server) {
    assertRefused(kubeconfig("server: '" + server + "'", TOKEN), "server must be https://");
  }

  @Test
  void otherMistakesNameTheirCause() {
    String good = kubeconfig(SERVER, TOKEN);

    assertRefused(kubeconfig(SERVER, ""), "neither a token nor");
    assertRefused(kubeconfig(SERVER, "client-key-data: Y2FuYXJ5"), "neither a token nor");
    assertRefused(kubeconfig(SERVER, "token: {canary: x}"), "token is not text");
    assertRefused("{\n\t\"users\": [], \"users\": []}", "it repeats a field");
    assertRefused(kubeconfig(SERVER, "token: \"canary\\r\\nHost: x\""), "token has a character");
    assertRefused(
        good.replace("current-context: c", "current-context: canary"), "contexts has no item");
    assertRefused(base64(good), "base64-encoded twice");
    assertRefused("", "it is not a kubeconfig");
    assertRefused(good + "#".repeat(300_000), "larger than 256 KiB");
    assertRefused(
        kubeconfig(SERVER, "token: " + "x".repeat(16_385)), "token is longer than 16 KiB");
    assertRefused(
        kubeconfig("server: 'https://hub/" + "x".repeat(1024) + "'", TOKEN),
        "server is longer than 1 KiB");
  }

  @Test
  void aliasesCannotMakeASmallKubeconfigLarge() {
    StringBuilder doubling = new StringBuilder("a0: &a0 [canary]\n");
    for (int i = 1; i < 24; i++) {
      doubling.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
    }

    for (String aliases : List.of(doubling.toString(), "a: &a [*a]\n", "a: &a {<<: *a}\n")) {
      assertRefused(aliases + kubeconfig(SERVER, TOKEN), "its aliases make it too large");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"kubeconfig", "value", "config"})
  void theKubeconfigMayBeUnderTheKeyOfAnyUsualTool(String key) throws Unreachable {
    assertThat(RegistrationParser.parse(PLACE, secret(key, kubeconfig(SERVER, TOKEN))).token())
        .isEqualTo("canary-1");
  }

  @Test
  void aSecretWithoutTheLabelIsNoRegistration() {
    ObjectNode secret = secret("kubeconfig", kubeconfig(SERVER, TOKEN));
    secret.remove("metadata");

    assertThatThrownBy(() -> RegistrationParser.parse(PLACE, secret))
        .hasMessage(
            "the cluster hub is not registered; create the Secret home/hub with the label clustersecret.io/cluster=true");
  }

  static Stream<String> variants() throws IOException {
    String good = kubeconfig(SERVER, TOKEN);
    String json = new YAMLMapper().readTree(good).toPrettyString();
    return Stream.of(
        good,
        "\ufeff---\r\n" + good.replace("\n", "\r\n"),
        good.replace("current-context: c", "current-context: ''"),
        good.replace("users: [", "users: [{name: unused, user: {exec: {command: x}}}, "),
        json,
        json.replace("  ", "\t"),
        json.replace("/", "\\/"),
        "{" + String.join(",\n", good.lines().toList()) + "}",
        "x: &secret canary-1\n" + kubeconfig(SERVER, "token: *secret"),
        "x: &user {" + TOKEN + "}\n" + kubeconfig(SERVER, "<<: *user"),
        kubeconfig(SERVER, TOKEN + ", as-user-extra: {}"),
        kubeconfig(SERVER, TOKEN + ", client-key-data: c3RyYXk="),
        kubeconfig(SERVER + ", insecure-skip-tls-verify: no", TOKEN),
        kubeconfig(
            SERVER + ", insecure-skip-tls-verify: false, extensions: [{name: x}]",
            "token: \"canary-1\\n\", exec: null, as-groups: []"));
  }

  @ParameterizedTest
  @MethodSource("variants")
  void theWaysInWhichToolsWriteOneKubeconfigAllGiveTheSameRegistration(String variant)
      throws Unreachable {
    Registration registration = RegistrationParser.parse(PLACE, secret("kubeconfig", variant));

    assertThat(registration)
        .isEqualTo(
            new Registration(
                URI.create("https://hub.example:6443/k8s/c-1"), null, null, "canary-1", null));
    assertThat(registration.toString()).doesNotContain("canary");
  }

  private static void assertRefused(String kubeconfig, String words) {
    assertThatThrownBy(() -> RegistrationParser.parse(PLACE, secret("kubeconfig", kubeconfig)))
        .isInstanceOf(Unreachable.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("canary");
  }

  private static String kubeconfig(String cluster, String user) {
    return """
        current-context: c
        contexts: [{name: c, context: {cluster: hub, user: me, namespace: ignored}}]
        clusters: [{name: hub, cluster: {%s}}]
        users: [{name: me, user: {%s}}]
        """
        .formatted(cluster, user);
  }

  private static ObjectNode secret(String key, String kubeconfig) {
    ObjectNode secret = Fixtures.json("metadata: {labels: {'clustersecret.io/cluster': 'true'}}");
    secret.putObject("data").put(key, base64(kubeconfig));
    return secret;
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
