package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code check} over a directory, where most files are not ClusterSecrets. */
class CheckRepositoryTest {
  private static final String DATA = "stringData: {token: " + Rig.CANARY + "}\n";

  @TempDir private Path dir;

  @Test
  void filesThatAreNoManifestsAreSkippedWithTheReason() throws IOException {
    write("apps/db.yaml", head("db") + DATA);
    write("apps/ops.yaml", "- {op: add, path: /spec/replicas, value: 2}\n");
    write("apps/fields.yaml", "- {kind: ClusterSecret, path: metadata/name}\n");
    write("dashboards.json", "[\n\t{\"title\": \"a\"}\n]");
    write("tsconfig.json", "{\n  // a: comment: here\n  \"a\": 1\n}");
    write("locked.yaml", "\0GITCRYPT\0\1\2");
    write("all.sops.yaml", "kind: ENC[AES256_GCM,data:YQ==,type:str]\nsops: {mac: a}\n");
    write("chart/Chart.yaml", "name: a\n");
    write(
        "chart/templates/store.yaml", "{{- if .Values.a }}\nkind: ClusterSecretStore\n{{- end }}");
    write("chart/templates/db.yaml", head("a") + "type: \"{{ default \"a\" .Values.type }}\"\n");
    write("roles/db.yml", head("b") + "{% if a %}\n" + DATA + "{% endif %}\n");
    Files.createSymbolicLink(dir.resolve("apps/loop"), dir);
    Files.createSymbolicLink(dir.resolve("link.yaml"), dir.resolve("apps/db.yaml"));

    assertThat(check())
        .isEqualTo(
            new Rig.Result(
                0,
                """
                all.sops.yaml: skipped: SOPS has encrypted even the kind; decrypt it, and pipe it to check -f -
                apps/fields.yaml, apps/ops.yaml, dashboards.json, locked.yaml: skipped: not a Kubernetes object
                chart/templates/db.yaml, roles/db.yml: skipped: a template of a ClusterSecret; render it, and pipe it to check -f -
                chart/templates/store.yaml: skipped: a template that names no ClusterSecret
                tsconfig.json: skipped: not valid YAML or JSON, and names no ClusterSecret
                1 ClusterSecret checked: 0 errors, 0 warnings
                """,
                ""));
    JsonNode json = Json.MAPPER.readTree(check("-o", "json").out());
    assertThat(json.path("findings")).isEmpty();
    assertThat(json.path("skipped")).hasSize(9);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HEADstringData:\n  a: b\n c: d",
        "HEADstringData:\n  a: '{{ .b }}'\n  c: d: '{{ .e }}'",
        "HEADstringData:\n  password: {{a",
        "HEADstringData:\n  password: a{%b: c",
        "a: b: c\nHEAD",
        "a: b: c\n---\nHEADstringData: {a: b}",
        "%YAML 1.1\n---\nHEADstringData: {a: b}",
        "[{\"apiVersion\": \"clustersecret.io/v1\", \"kind\": \"ClusterSecret\", \"metadata\": {}}]",
        "{\"kind\":\"ClusterSecret\",,}",
        "apiVersion:clustersecret.io/v1\nkind:ClusterSecret",
        "apiVersion:\u00a0clustersecret.io/v1\nkind:\u00a0ClusterSecret",
        "kind: Secret\n...\nHEADstringData: {a: b}"
      })
  void aClusterSecretThatKubectlCannotApplyStillFails(String text) throws IOException {
    write("db.yaml", text.replace("HEAD", head("db")));

    Rig.Result result = check();

    assertThat(result.out()).containsPattern("^db.yaml:\\d+: error: ").doesNotContain("skipped");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void aFileThatIsNamedIsNeverSkipped() throws IOException {
    write("ops.yaml", "- {op: remove, path: /a}\n");

    assertThat(new Rig().run("check", dir + "/ops.yaml").out())
        .contains("ops.yaml:1: error: is not a Kubernetes object");
  }

  @Test
  void aKustomizePatchIsNoClusterSecretAndItsBaseMayLackData() throws IOException {
    write("base/db.yaml", head("db") + "type: kubernetes.io/tls\n");
    write("base/inline.yaml", head("inline") + "matchNamespace: ['*']\n");
    write("base/other.yaml", head("other"));
    write("base/targeted.yaml", head("targeted"));
    write("prod/patches/db.yaml", head("db") + "suspend: true\n");
    write("qa/db.yaml", head("db") + "$patch: delete\n");
    write("qa/kustomization.yml", "patchesStrategicMerge: [./db.yaml]");
    write(
        "prod/kustomization.yaml",
        """
        resources: [../base]
        patches:
          - path: patches/db.yaml
          - {target: {kind: ClusterSecret, name: targeted}, patch: '[]'}
          - patch: |
        """
            + (head("inline") + DATA).indent(6));

    assertThat(check().out())
        .isEqualTo(
            """
            base/db.yaml:1: skipped: db: the keys that a kustomize patch may add
            base/inline.yaml:1: skipped: inline: the keys that a kustomize patch may add
            base/targeted.yaml:1: skipped: targeted: the keys that a kustomize patch may add
            prod/patches/db.yaml, qa/db.yaml: skipped: a kustomize patch; pipe kustomize build to check -f -
            base/inline.yaml:4: error: inline: matchNamespace[0]: "*" is a glob, not a regular expression; write ".*"
            base/other.yaml:1: error: other: data: there is no data; give data, stringData, data.valueFrom or sources
            4 ClusterSecrets checked: 2 errors, 0 warnings
            """);
  }

  @Test
  void oneNameTwiceIsAnErrorInOneFileAndAWarningInTwo() throws IOException {
    write("a.yaml", head("db") + DATA);
    write("b.yaml", head("db") + DATA + "---\n" + head("db") + DATA);

    assertThat(check().out())
        .isEqualTo(
            """
            b.yaml:3: warning: db: metadata.name: is also the name at a.yaml:3; in one cluster, one would replace the other
            b.yaml:8: error: db: metadata.name: is also the name at b.yaml:3, which this one would replace; rename or remove one
            3 ClusterSecrets checked: 1 error, 1 warning
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        ";;default",
        "matchNamespace: [web$];;web",
        "matchNamespace: [team];matchNamespace: [team-b$];team-b",
        "matchNamespace: ['^(qa|prod)-\\d+$'];matchNamespace: ['prod-.*'];prod-0",
        "matchNamespace: ['.*-[b-d]{2}$'];avoidNamespaces: [kube-];a-bb",
        "anyOf: [{matchNamespace: [a$]}, {matchNamespace: [b$]}];matchNamespace: [b];b",
        "namespaceSelector: {matchLabels: {a: b}};namespaceSelector: {matchLabels: {a: b, c: d}};default with the labels a=b, c=d",
        "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: web}};matchNamespace: [w];web",
        "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: web}};matchNamespace: [x];",
        "matchNamespace: [web$];matchNamespace: [web-b$];",
        "matchNamespace: [web];avoidNamespaces: [web];",
        "matchNamespace: [];;",
        "avoidNamespaces: ['${OTHERS}'];;",
        "namespaceSelector: {matchLabels: {a: b}};namespaceSelector: {matchLabels: {a: c}};"
      })
  void oneTargetInOneNamespaceIsAWarning(String one, String other, String namespace)
      throws IOException {
    write("a.yaml", head("db") + DATA + (one == null ? "" : one));
    write("b.yaml", head("b") + DATA + "target: {name: db}\n" + (other == null ? "" : other));
    write("c.yaml", head("c") + DATA + "target: {name: db, kind: ConfigMap}\n");

    Rig.Result result = check();

    assertThat(result.out().lines().filter(line -> line.contains("warning:")))
        .containsExactly(
            namespace == null
                ? new String[0]
                : new String[] {
                  "b.yaml:5: warning: b: target.name: the ClusterSecret db at a.yaml:3 also writes the Secret db in a namespace such as "
                      + namespace
                      + ", and only one of them can; change a target.name or a selection"
                });
    assertThat(result.exitCode()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aListOfTenMebibytesNeedsLittleMemory(boolean json) throws Exception {
    String keys =
        IntStream.range(0, 100)
            .mapToObj(i -> "  key" + i + ": " + "v".repeat(100) + "\n")
            .collect(Collectors.joining());
    String good = head("NAME") + "stringData:\n" + keys;
    String item = json ? Rig.yaml(good).toString() : "-\n" + good.indent(2);
    String items =
        IntStream.range(0, 1000)
            .mapToObj(i -> item.replace("NAME", i == 999 ? "Last" : "db" + i))
            .collect(Collectors.joining(json ? "," : ""));
    write(
        "list.yaml",
        json ? "{\"items\":[" + items + "],\"kind\":\"List\"}" : "items:\n" + items + "kind: List");
    assertThat(Files.size(dir.resolve("list.yaml"))).isGreaterThan(10 << 20);

    Process plugin =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx24m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                PluginCommand.class.getName(),
                "check",
                "-f",
                dir.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(plugin.inputReader().lines())
        .last()
        .isEqualTo("1000 ClusterSecrets checked: 1 error, 0 warnings");
    assertThat(plugin.waitFor()).isEqualTo(1);
  }

  private static String head(String name) {
    return "apiVersion: clustersecret.io/v1\nkind: ClusterSecret\nmetadata: {name: " + name + "}\n";
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(dir.resolve(name).getParent());
    Files.writeString(dir.resolve(name), text);
  }

  private Rig.Result check(String... flags) {
    Rig.Result result =
        new Rig()
            .run(
                Stream.concat(Stream.of("check", "-R", "-f", dir.toString()), Stream.of(flags))
                    .toArray(String[]::new));
    return new Rig.Result(result.exitCode(), result.out().replace(dir + "/", ""), result.err());
  }
}
