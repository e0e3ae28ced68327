package io.clustersecret.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CheckTest {
  private static final String HEAD =
      "apiVersion: clustersecret.io/v1\nkind: ClusterSecret\nmetadata: {name: db}\n";
  private static final String GOOD = HEAD + "stringData:\n  token: " + Rig.CANARY + "\n";
  private static final String CLEAN = "1 ClusterSecret checked: 0 errors, 0 warnings\n";

  static Stream<byte[]> variants() throws IOException {
    String json = Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(Rig.yaml(GOOD));
    return Stream.concat(
        Stream.of(
                GOOD,
                GOOD.strip(),
                GOOD.replace("\n", "\r\n"),
                "\ufeff" + GOOD,
                "---\n# Source: chart/templates/empty.yaml\n---\n# Source: chart/templates/db.yaml\n"
                    + GOOD
                    + "---\n",
                "kind: Secret\napiVersion: v1\n---\n"
                    + GOOD
                    + "...\n---\napiVersion: other.example.com/v1\nkind: ClusterSecret\nspec: {}\n",
                "apiVersion: v1\nkind: List\nitems:\n- {kind: ConfigMap}\n-\n" + GOOD.indent(2),
                GOOD
                    + "target:\n  labels: &shared {a: b}\n  annotations:\n    <<: *shared\n    c: d\n",
                GOOD
                    + "  pin: !!str 1234\n  date: 2026-01-01\n  time: 12:30\n  version: 1.2.3\nsuspend: no\nrollout: {maxRestarts: 5}\n",
                GOOD + "  text: gr\u00fc\u00df \ud83d\udd11\n",
                GOOD + "  text: a" + "\ud83d\udd11".repeat(70_000) + "\n",
                "kind: Secret\n---\n\ufeff" + GOOD,
                "kind: Secret\n%YAML 1.1\n---\n" + GOOD,
                GOOD + "data: {a: !!binary YUdrPQ==}",
                "kind: List\nitems:\n- {kind: Secret, a: &a " + json + "}\n- {<<: *a}",
                "apiVersion: clustersecret.io/v1\nkind: ClusterSecretList\nitems:\n- {metadata: {name: db}, stringData: {a: b}}",
                "{\"kind\": \"Secret\", \"a\": \"\\\"}{\"}" + json,
                "kind: List\nall: &all [" + json + "]\nitems: *all",
                json,
                json.replace("  ", "\t"),
                "{\"kind\": \"Secret\"}\n" + json,
                GOOD + "matchNamespace:\t[a$]\t\t# a comment\n",
                json.replace("/", "\\/"),
                "{\"kind\":\"List\",\"items\":[" + Rig.yaml(GOOD) + "]}")
            .map(text -> text.getBytes(UTF_8)),
        Stream.of(("\ufeff" + GOOD).getBytes(StandardCharsets.UTF_16LE)));
  }

  @ParameterizedTest
  @MethodSource("variants")
  void aFileAsPeopleKeepItIsClean(byte[] file) {
    assertThat(new Rig().withInput(file).run("check", "-f", "-"))
        .isEqualTo(new Rig.Result(0, CLEAN, ""));
  }

  @Test
  void eachProblemHasItsFileAndLine(@TempDir Path dir) throws IOException {
    Files.writeString(dir.resolve("notes.txt"), "not: [yaml");
    Files.writeString(
        dir.resolve("a.yml"),
        GOOD
            + "---\n"
            + HEAD
            + "matchNamespace:\n  - web\n  - '*-qa'\nsources:\n  - secretRef:\n      name: a\n");
    Files.writeString(
        Files.createDirectory(dir.resolve("inner")).resolve("b.yaml"),
        GOOD.replace("db", "b") + "type: tls\n");

    Rig.Result result =
        new Rig().run("check", "-R", "-f", dir.toString(), "-f", dir + "/gone.yaml");

    assertThat(result.out().replace(dir + "/", ""))
        .isEqualTo(
            """
        a.yml:12: error: db: matchNamespace[1]: "*-qa" is a glob, not a regular expression; write ".*-qa$"
        a.yml:14: error: db: sources[0].secretRef.namespace: is missing; give a namespace's name
        inner/b.yaml:6: warning: b: type: "tls" is not one of Kubernetes' own; did you mean "kubernetes.io/tls"?
        gone.yaml: error: does not exist
        3 ClusterSecrets checked: 3 errors, 1 warning
        """);
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "a: *CANARY|6: error: is not valid YAML or JSON: a value that starts with * names an anchor",
        "a: @CANARY|6: error: is not valid YAML or JSON: a value cannot start with this character",
        "a: CANARY: x|6: error: is not valid YAML or JSON: a colon is out of place",
        "a: 'CANARY|6: error: is not valid YAML or JSON: a quote is not closed",
        "a: {{ .Values.CANARY }}|6: error: has a key that is not text",
        "a: &a [*a]|1: error: is too complex",
        "a: !!binary CANARY|6: error: has a !!binary value that is not base64",
        "a: !!int CANARY|6: error: has a value that does not fit its tag",
        "a: on|6: error: db: stringData[a]: must be a string, but YAML read it as a boolean",
        "a: 1_000|6: error: db: stringData[a]: must be a string, but YAML read it as a number"
      })
  void aBrokenValueGetsItsLineAndCauseAndIsNotShown(String line, String expected) {
    Rig.Result result = check(GOOD + "  " + line.replace("CANARY", Rig.CANARY));

    assertThat(result.out()).startsWith("(standard input):" + expected);
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void whatKubernetesWouldRefuseFirstIsAnErrorToo() {
    assertThat(
            check(GOOD.replace("/v1", "/v2").replace("{name: db}", "{name: Db, labels: {a: 1}}"))
                .out())
        .contains(
            ":1: error: Db: apiVersion: must be",
            ":3: error: Db: metadata.name: ",
            "metadata.labels[a]: must be a string");
  }

  @Test
  void inputThatKubectlWouldNotApplyDoesNotPassUnchecked() {
    assertThat(check("").out()).startsWith("(standard input): error: is empty");
    assertThat(check(GOOD.replace("secret.io", "secrets.io")).out())
        .contains("apiVersion: must be");
    assertThat(check(GOOD.replace("name: db", "name: db, lables: {}, annotations: [a]")).out())
        .contains("did you mean \"labels\"?", "metadata.annotations: must be a map");
    assertThat(check(HEAD + "stringData: {a: b," + Rig.CANARY + "}").out())
        .contains(":4: error: has a key with no value");
  }

  @Test
  void whatKubectlCannotSplitIntoDocumentsGetsItsCause() {
    assertThat(check("---\n\ufeff" + GOOD).out()).contains(":2: error: has a byte-order mark");
    assertThat(check("%YAML 1.1\n---\n" + GOOD).out()).contains(":1: error: has a directive");
    assertThat(check("--- !!map\n" + GOOD).out()).contains(":1: error: has text after ---");
    assertThat(check(GOOD + "...\n" + GOOD).out()).contains(":8: error: kubectl would ignore");
  }

  @Test
  void bytesThatKubectlWouldReplaceAreAWarning() {
    byte[] latin =
        (GOOD + "  a: gr\u00fcn\n  b: !!binary /w==").getBytes(StandardCharsets.ISO_8859_1);

    assertThat(new Rig().withInput(latin).run("check", "-f", "-").out())
        .contains(
            ":6: warning: db: stringData[a]: has bytes that are not UTF-8",
            ":7: warning: db: stringData[b]: has bytes that are not UTF-8");
  }

  @Test
  void inputPastALimitIsRefused() {
    assertThat(check(GOOD + "  a: " + "a".repeat(9 << 20)).out()).contains("longer than 8 MiB");
    assertThat(check("a: [" + "a,".repeat(250_000) + "]\n" + GOOD).out())
        .contains("is too complex");
    assertThat(check("[".repeat(50_000)).exitCode()).isEqualTo(1);
    assertThat(check("\0").out()).contains("is not YAML or JSON text");
  }

  @Test
  void aNameCannotSteerTheTerminal() {
    assertThat(check(GOOD.replace("name: db", "name: \"\\e[2J\"")).out())
        .contains("\\u001b[2J")
        .doesNotContain("\u001b");
  }

  @Test
  void theExamplesAreClean() {
    assertThat(new Rig().run("check", "-f", "../examples").out())
        .matches("\\d\\d ClusterSecrets checked: 0 errors, 0 warnings\n");
  }

  private static Rig.Result check(String text) {
    return new Rig().withInput(text.getBytes(UTF_8)).run("check", "-f", "-");
  }

  @ParameterizedTest
  @CsvSource({
    "5.0, 0",
    "5e0, 0",
    "0o5, 0",
    "0b101, 0",
    "5.5, 1",
    "1e30, 1",
    "0xFFFFFFFFFFFFFFFF, 1"
  })
  void aWholeNumberMayBeSpeltInAnyWayThatKubectlReads(String number, int exitCode) {
    assertThat(check(GOOD + "rollout: {maxRestarts: " + number + "}").exitCode())
        .isEqualTo(exitCode);
  }
}
