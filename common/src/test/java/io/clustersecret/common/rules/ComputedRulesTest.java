package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.data;
import static io.clustersecret.common.rules.Fixtures.json;
import static io.clustersecret.common.rules.Fixtures.parse;
import static io.clustersecret.common.rules.Fixtures.valid;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.computed.Bundle;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.SecretData;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules for computed values and ConfigMaps, and the data that they come to. */
class ComputedRulesTest {
  private static final String INLINE = "stringData: {user: 'app', password: 'hunter2'}, ";
  private static final String SOURCE = "sources: [{secretRef: {namespace: 'db', name: 'app'}}], ";
  private static final Place PLACE = new Place(Kind.SECRET, "db", "app");
  private static final String KEY = "-----BEGIN EC PRIVATE KEY-----";

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          computed: {u: {template: 'x:$(pasword)'}} => computed[u].template: the key "pasword" at character 3 is in none of sources, data and stringData; did you mean "password"?
          computed: {u: {template: 'x$(hunter2)'}} => computed[u].template: the key at character 2 is in none of
          computed: {u: {template: 'a\\nb $(user | ulr)'}} => computed[u].template: the "$(" at line 2, column 3 has the unknown function "ulr"; did you mean "url"?
          computed: {u: {template: '$(user | b64enc)'}} => computed[u].template: the "$(" at character 1 has the unknown function "b64enc"; did you mean "base64"?
          computed: {u: {template: '$(user | upper)'}} => computed[u].template: the "$(" at character 1 has the unknown function "upper"; the functions are url, base64, json, trim
          computed: {u: {template: '$(user:$(password)'}} => computed[u].template: the "$(" at character 1 is not closed; add ")", or for a literal "$(", write "$$("
          computed: {u: {template: '$(date +%s)'}} => computed[u].template: the "$(" at character 1 does not name a key
          computed: {u: {template: '$(v)'}, v: {template: ''}} => computed[u].template: the key "v" at character 1 is computed, and
          computed: {u: '$(user)'} => computed[u]: must be a map; put the text under it as "template: ..."
          computed: {u: {}} => computed[u]: needs exactly one of
          computed: {u: {template: '', truststore: {}}} => computed[u]: needs exactly one of
          computed: {u: {tempalte: ''}} => computed[u].tempalte: unknown field; did you mean "template"?
          computed: {u: {template: {a: null}}} => computed[u].template: must be a string, not a map
          computed: {u: {dockerConfig: {registry: 'r', username: 'u'}}} => computed[u].dockerConfig.password: is missing
          computed: {u: {truststore: {from: []}}} => computed[u].truststore.from: names no key
          computed: {u: {truststore: {from: ['ca.crt']}}} => computed[u].truststore.from[0]: the key "ca.crt" is in none of
          target: {keys: ['usr']} => target.keys: the key "usr" is in none of sources, data, stringData and computed; did you mean "user"?
          target: {keys: []} => target.keys: is empty
          type: 'kubernetes.io/ssh-auth', sources: [{secretRef: {namespace: 'a', name: 'b'}}], target: {keys: ['user']} => target.keys: lacks ssh-privatekey
          target: {kind: 'configmap'} => target.kind: "configmap" is not a kind of copy; write Secret or ConfigMap
          target: {kind: 'ConfigMap'}, type: 'Opaque' => type: a ConfigMap has no type
          target: {kind: 'ConfigMap'}, serviceAccounts: ['a'] => serviceAccounts: a ConfigMap cannot be a pull secret
          target: {kind: 'ConfigMap'}, sources: [{secretRef: {namespace: 'a', name: 'b'}, keys: ['c']}] => target.keys: is missing, so all of the Secret a/b would go into ConfigMaps
          target: {kind: 'ConfigMap'}, data: {valueFrom: {secretKeyRef: {namespace: 'a', name: 'b'}}} => target.keys: is missing
          data: {valueFrom: {configMapKeyRef: {}}} => data.valueFrom.configMapKeyRef: valueFrom takes only a Secret
          sources: [{secretRef: {}, configMapRef: {namespace: 'a', name: 'b'}}] => sources[0]: has both secretRef and configMapRef
          sources: [{configMapRef: {namespace: 'a', name: 'b'}, keys: ['host'], rename: {host: 'h'}}], computed: {u: {template: '$(h)$(host)'}} => computed[u].template: the key at character 5
          binaryData: {} => binaryData: unknown field; put base64 values in data
          """)
  void aMistakeGetsOneMessage(String fields, String message) {
    assertThat(parse(INLINE + fields).problems())
        .singleElement()
        .asString()
        .startsWith(message)
        .doesNotContain("hunter2");
  }

  @Test
  void anInstallationCanSwitchConfigMapsOff() {
    JsonNode manifest =
        json(
            "metadata: {name: 'a'}, sources: [{configMapRef: {namespace: 'a', name: 'b'}}], target: {kind: 'ConfigMap'}");

    assertThat(
            ClusterSecretParser.parse(
                    manifest, new Settings(false, List.of(), true, false, true, Scope.CLUSTER))
                .problems())
        .allMatch(problem -> problem.message().contains("the chart's configMaps"))
        .map(Problem::field)
        .containsExactly("sources[0].configMapRef", "target.kind");
  }

  @Test
  void computedValuesReadTheInputsAndNotEachOtherAndWinOverThem() {
    assertThat(
            complete(
                SOURCE
                    + "stringData: {b: 'inline'}, computed: {a: {template: '<$(a)>'}, c: {template: '$(a) $(b)'}}",
                "a",
                "source",
                "b",
                "hidden"))
        .isEqualTo(data("a", "<source>", "b", "inline", "c", "source inline"));
  }

  @Test
  void targetKeysNarrowTheCopyAndWhatTheyLeaveOutCannotStopIt() {
    String fields =
        SOURCE
            + "computed: {url: {template: '$(a)'}, unused: {template: '$(absent)'}}, target: {keys: ['url']}";

    assertThat(complete(fields, "a", "1", "large", "x".repeat(1 << 20)))
        .isEqualTo(data("url", "1"));
  }

  @Test
  void aMissingKeyStopsTheDataButRevokesNothing() {
    assertThat(
            compose(
                SOURCE + "computed: {url: {template: '$(tokn)'}}, missingSourcePolicy: 'Delete'",
                "token",
                "1"))
        .isInstanceOfSatisfying(
            Composition.Missing.class,
            missing -> {
              assertThat(missing.sourceGone()).isFalse();
              assertThat(missing.problems())
                  .singleElement()
                  .asString()
                  .endsWith("did you mean \"token\"?");
            });
  }

  @Test
  void whatNeedsAMissingOptionalKeyIsLeftOutUnlessNothingWouldRemain() {
    String fields =
        "sources: [{secretRef: {namespace: 'db', name: 'app'}, keys: ['a', 'b'], optional: true}], computed: {c: {template: '$(b)'}}, target: {keys: %s}";

    assertThat(complete(fields.formatted("['a', 'b', 'c']"), "a", "1")).isEqualTo(data("a", "1"));
    assertThat(compose(fields.formatted("['b', 'c']"), "a", "1"))
        .isInstanceOf(Composition.Missing.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"$(a)$(b)", "$(a) $(b)", "$(a)-----BEGIN CERTIFICATE-----"})
  void aTemplateThatPutsTwoPemBlocksOnOneLineIsRejected(String template) {
    String block = "-----BEGIN CERTIFICATE-----\\nAAAA\\n-----END CERTIFICATE-----";
    String fields =
        "stringData: {a: '%s', b: '%1$s', flat: '%1$s%1$s'}, computed: {c: {template: '%s'}}";

    assertThat(
            Composition.of(valid(fields.formatted(block, template)), Map.of(), BundleContext.NONE)
                .lack()
                .message())
        .contains("joins two PEM blocks", "bundle");
    assertThat(
            Composition.of(
                    valid(fields.formatted(block, "$(a)\\n$(flat)")), Map.of(), BundleContext.NONE)
                .lack())
        .isNull();
  }

  @Test
  void aComputedKeyIsNotLostWithAnOptionalInput() {
    String fields =
        "sources: [{secretRef: {namespace: 'n', name: 'old'}, keys: ['old.crt'], optional: true}], stringData: {'new.crt': 'n'}, computed: {'ca.crt': {template: '$(old.crt)$(new.crt)'}}";
    BundleContext now = new BundleContext(Instant.EPOCH, Map.of());
    Soundness before =
        WantedData.of(
                valid(fields),
                Map.of(new Place(Kind.SECRET, "n", "old"), data("old.crt", "o")),
                Set.of(),
                now)
            .assessment()
            .soundness(null);

    WantedData without = WantedData.of(valid(fields), Map.of(), Set.of(), now);

    assertThat(without.composition().toString()).contains("is left out", "use bundle");
    assertThat(Problem.summary(without.assessment().lossesSince(before)))
        .contains("computed[ca.crt]: would leave the copies", "use bundle");
    assertThat(
            WantedData.of(
                    valid(fields + ", safeguards: {allowEmpty: ['ca.crt']}"),
                    Map.of(),
                    Set.of(),
                    now)
                .assessment()
                .lossesSince(before))
        .isEmpty();
  }

  @Test
  void aTruststoreDoesWithoutAMissingOptionalKey() throws IOException {
    String pem;
    try (InputStream in = Bundle.class.getResourceAsStream("first.pem")) {
      pem = new String(in.readAllBytes(), UTF_8);
    }
    String fields =
        "sources: [{secretRef: {namespace: 'db', name: 'app'}, keys: ['a', 'b'], optional: true}], computed: {c: {truststore: {from: %s}}}, target: {keys: ['c']}";

    assertThat(complete(fields.formatted("['a', 'b']"), "a", pem))
        .isEqualTo(complete(fields.formatted("['a']"), "a", pem));
  }

  @Test
  void theLimitOnSubstitutionsIsForAllTemplatesTogether() {
    String half = "{template: '" + "$(user)".repeat(500) + "'}";
    String two = INLINE + "computed: {a: " + half + ", b: " + half;

    assertThat(parse(two + "}").problems()).isEmpty();
    assertThat(parse(two + ", c: " + half + ", d: " + half + "}").problems())
        .singleElement()
        .asString()
        .startsWith(
            "computed[c].template: with it, the templates have more than 1000 substitutions");
  }

  @Test
  void aDockerConfigMergesWithTheOneThatIsThereAndATemplateReplacesIt() {
    String there = "{\"auths\":{\"other\":{}}}";
    String start =
        SOURCE
            + "type: 'kubernetes.io/dockerconfigjson', target: {keys: ['.dockerconfigjson']}, computed: {'.dockerconfigjson': ";

    assertThat(
            complete(
                start
                    + "{dockerConfig: {registry: 'r', username: 'AWS', password: '$(token | trim)'}}}",
                "token",
                "a\"b\n",
                ".dockerconfigjson",
                there))
        .isEqualTo(
            data(
                ".dockerconfigjson",
                "{\"auths\":{\"other\":{},\"r\":{\"username\":\"AWS\",\"password\":\"a\\\"b\",\"auth\":\"QVdTOmEiYg==\"}}}"));
    assertThat(complete(start + "{template: '{}'}}", ".dockerconfigjson", there))
        .isEqualTo(data(".dockerconfigjson", "{}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"$(key)", "$(key | base64)", "$(key | url)", "$(start)$(end)"})
  void aPrivateKeyNeverReachesAConfigMap(String template) {
    String fields =
        SOURCE
            + "computed: {out: {template: '"
            + template
            + "'}}, target: {keys: ['out'], kind: '%s'}";
    String[] source = {
      "key", "text\n" + KEY, "start", KEY.substring(0, 12), "end", KEY.substring(12)
    };

    assertThat(compose(fields.formatted("ConfigMap"), source))
        .isInstanceOf(Composition.Rejected.class);
    assertThat(compose(fields.formatted("Secret"), source))
        .isInstanceOf(Composition.Complete.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          stringData: {k: '-----BEGIN OPENSSH PRIVATE KEY-----'}, target: {kind: 'ConfigMap'} => holds a private key
          stringData: {k: '-----BEGIN PGP PRIVATE KEY BLOCK-----'}, sources: [{configMapRef: {namespace: 'a', name: 'b'}}], target: {kind: 'ConfigMap'} => holds a private key
          stringData: {k: 'text'}, computed: {t: {truststore: {from: ['k']}}} => holds no PEM certificate
          computed: {c: {dockerConfig: {registry: 'r', username: 'a:b', password: ''}}} => has a ":"
          computed: {c: {dockerConfig: {registry: 'r', username: 'a', password: ''}}} => password: is empty
          computed: {c: {dockerConfig: {registry: 'r', username: 'a', password: '\\n'}}} => password: is empty
          computed: {c: {dockerConfig: {registry: 'r', username: '', password: 'p'}}} => username: is empty
          computed: {c: {dockerConfig: {registry: 'r\\n', username: 'a', password: ''}}} => write $(key | trim)
          type: 'kubernetes.io/dockerconfigjson', computed: {'.dockerconfigjson': {template: 'text'}} => is not a JSON object
          """)
  void whatNeedsNoSourceIsForeseen(String fields, String message) {
    assertThat(Composition.foreseeable(valid(fields))).singleElement().asString().contains(message);
  }

  @Test
  void textThatNoRequestCouldCarryIsNamed() {
    assertThat(
            compose(SOURCE + "target: {kind: 'ConfigMap', keys: ['a']}", "a", "\0".repeat(1 << 19)))
        .isInstanceOfSatisfying(
            Composition.Unfit.class,
            unfit ->
                assertThat(unfit.problems())
                    .singleElement()
                    .asString()
                    .contains("control characters"));
  }

  @Test
  void aClusterSecretDoesNotShowItsTemplates() {
    assertThat(valid("computed: {a: {template: 'hunter2'}}").toString()).doesNotContain("hunter2");
  }

  private static Composition compose(String fields, String... source) {
    return Composition.of(valid(fields), Map.of(PLACE, data(source)), BundleContext.NONE);
  }

  private static SecretData complete(String fields, String... source) {
    return ((Composition.Complete) compose(fields, source)).data();
  }
}
