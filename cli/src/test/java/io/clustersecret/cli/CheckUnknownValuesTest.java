package io.clustersecret.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code check} of a manifest whose values another tool decrypts or fills in. */
class CheckUnknownValuesTest {
  private static final String HEAD =
      "apiVersion: clustersecret.io/v1\nkind: ClusterSecret\nmetadata: {name: db}\n";

  @Test
  void whatIsNotCheckedIsNamed() {
    assertThat(check("data:\n  a: ENCRYPTED\n  b: ENCRYPTED\n  c: ${TOKEN}\nsops: {mac: a}"))
        .isEqualTo(
            new Rig.Result(
                0,
                """
                (standard input):5: skipped: db: encrypted by SOPS: data[a], data[b]
                (standard input):7: skipped: db: not filled in yet: data[c]
                1 ClusterSecret checked: 0 errors, 0 warnings
                """,
                ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "data: {a: '${TOKEN:=CANARY}', b: $TOKEN, c: '{{ .Values.a | b64enc }}'}",
        "data: {a: '<path:kv/data/db#a | base64encode>', b: 'ref+vault://a#b', c: 'op://a/b/c'}",
        "metadata: {name: db, annotations: {avp.kubernetes.io/path: a}}\ndata: {a: <password>}",
        "metadata: {name: '${APP}-db', labels: {a: '${A}'}}\nstringData: {'${KEY}': a}",
        "data: {valueFrom: {secretKeyRef: {name: ENCRYPTED, namespace: ENCRYPTED, keys: [ENCRYPTED]}}}\ncomputed: {b: {template: $(a)}}",
        "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: ENCRYPTED}",
        "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: '{\"auths\": ${A}}'}",
        "type: kubernetes.io/tls\ndata: {tls.crt: ENCRYPTED, tls.key: ENCRYPTED}\nsafeguards: {validCertificate: true}",
        "type: kubernetes.io/tls\nstringData: ${PAIR}",
        "data: {ca.crt: ENCRYPTED}\ncomputed: {a.p12: {truststore: {from: [ca.crt]}}}",
        "stringData: {a: b}\ntype: ${TYPE}\nserviceAccounts: [default]",
        "stringData: {a: b}\nsuspend: ${OFF}\nconflictPolicy: ${POLICY}\nmatchNamespace: ${LIST}",
        "stringData: {a: b}\nmatchNamespace: ['${ENV}-.*']\ntarget: {keys: ['${KEY}']}",
        "sources: [{secretRef: {name: a, namespace: '${NS}'}, keys: ['${KEY}']}]\ncomputed: {b: {template: $(a)}}"
      })
  void anUnknownValueIsNoError(String fields) {
    assertThat(check(fields).out()).contains(": skipped: ").endsWith(" 0 errors, 0 warnings\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "data: {a: ENCRYPTED, b: CANARY}|error: db: data[b]: is not base64",
        "data: {a: ENCRYPTED, b: '$${A}'}|error: db: data[b]: is not base64",
        "data: {a: ENCRYPTED, b: <password>}|error: db: data[b]: is not base64",
        "data: {a/b: ENCRYPTED}|error: db: data[a/b]: ",
        "stringData: {a: 'ENC[AES256_GCM,data:YQ==,type:int]'}|error: db: stringData[a]: must be a string",
        "data: {tls.crt: ENCRYPTED}~type: kubernetes.io/tls|error: db: data[tls.key]: is missing",
        "data: {a: ENCRYPTED}~typ: ENCRYPTED|error: db: typ: unknown field",
        "data: {a: ENCRYPTED}~safeguards: {requiredKeys: [b]}|error: db: safeguards.requiredKeys",
        "data: {a: ENCRYPTED}~computed: {b: {template: $(c)}}|error: db: computed[b]",
        "data: {a: ENCRYPTED}~computed: {b: {template: '${a}'}}|error: db: computed[b]",
        "data: {a: '${A}'}~suspend: ${B}~matchNamespace: ['']|error: db: matchNamespace[0]",
        "data: {a: '${A}'}~suspend: ${B}~type: tls|warning: db: type: "
      })
  void theRestIsStillChecked(String fields, String finding) {
    assertThat(check(fields.replace('~', '\n')).out())
        .contains(finding)
        .containsPattern("1 error, 0 warnings|0 errors, 1 warning");
  }

  @Test
  void aStoredValueIsTakenAsItIs() {
    Rig rig = new Rig();
    rig.clusterSecret("db", HEAD + "data: {a: '${TOKEN}'}");

    assertThat(rig.run("check").out()).startsWith("error: db: data[a]: is not base64");
  }

  private static Rig.Result check(String fields) {
    String manifest =
        (HEAD + fields)
            .replace("ENCRYPTED", "'ENC[AES256_GCM,data:YQ==,iv:Yg==,tag:Yw==,type:str]'")
            .replace("CANARY", Rig.CANARY);
    return new Rig().withInput(manifest.getBytes(UTF_8)).run("check", "-f", "-");
  }
}
