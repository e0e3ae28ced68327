package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.valid;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlipsTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
"""
matchNamespace: ['a', ''] => matchNamespace[1]: "" is an empty pattern, as an unset variable leaves, and matches every namespace
matchNamespace: ['^()'] => matchNamespace[0]: "^()" is an empty pattern
matchNamespace: ['team-|'] => matchNamespace[0]: "team-|" has an empty alternative
matchNamespace: ['^(|a)'] => matchNamespace[0]: "^(|a)" has an empty alternative
avoidNamespaces: ['^$'] => avoidNamespaces[0]: "^$" is an empty pattern
anyOf: [{matchNamespace: ['']}] => anyOf[0].matchNamespace[0]: "" is an empty pattern
rollout: {stages: [{name: 'a', matchNamespace: ['']}]} => rollout.stages[0].matchNamespace[0]: "" is an empty pattern
avoidNamespaces: ['a, b'] => avoidNamespaces[0]: "a, b" does not exclude a namespace named a,
avoidNamespaces: ['a b'] => avoidNamespaces[0]: "a b" does not exclude
avoidNamespaces: ['^a$;^b$'] => avoidNamespaces[0]: "^a$;^b$" does not exclude
avoidNamespaces: ['a| b'] => avoidNamespaces[0]: "a| b" does not exclude a namespace named b,
avoidNamespaces: ['Prod'] => avoidNamespaces[0]: "Prod" does not exclude a namespace named prod,
avoidNamespaces: ['team-*-qa'] => avoidNamespaces[0]: "team-*-qa" does not exclude a namespace named team-x-qa,
computed: {u: {template: 'u:${pin}@db'}} => computed[u].template: ${ } is plain text here; to put in the value of the key pin, write $(pin)
computed: {u: {template: 'u:${pin:-x}@db'}} => computed[u].template: ${ } is plain text here
computed: {u: {template: 'u:$pin@db'}} => computed[u].template: $name is plain text here
computed: {u: {template: '{{ .pin | b64enc }}'}} => computed[u].template: {{ }} is plain text here
computed: {u: {template: '{{.Values.pin}}'}} => computed[u].template: {{ }} is plain text here
computed: {u: {dockerConfig: {registry: 'r', username: 'u', password: '${pin}'}}} => computed[u].dockerConfig.password: ${ }
serviceAccounts: ['default'] => serviceAccounts: the kubelet ignores a pull secret of the type "Opaque"
""")
  void aSlipIsRefusedWhenItIsWrittenAndNeverOnceItIsStored(String fields, String message) {
    assertThat(slips(null, fields)).singleElement().asString().startsWith(message);
    assertThat(slips("matchNamespace: ['.*']", fields)).hasSize(1);
    assertThat(slips(fields, fields + ", suspend: true")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "matchNamespace: null",
        "matchNamespace: []",
        "matchNamespace: ['.*', '^(?!kube-)', 'a|b', 'team(-a|)$', '^(a|)$']",
        "avoidNamespaces: ['kube-*', 'a{1,2}', '(?i)Prod', '[A-Za-z]x']",
        "matchNamespace: ['team-'], avoidNamespaces: ['a, b']",
        "avoidNamespaces: ['a, b', 'a', 'b']",
        "computed: {u: {template: '${HOME} $5 {{ other }}'}}",
        "computed: {u: {template: '$(pin) ${pin}'}}"
      })
  void whatServesItsAuthorPasses(String fields) {
    assertThat(slips(null, fields)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
"""
matchNamespace: ['team-'] => matchNamespace: null => matchNamespace
matchNamespace: [] => suspend: false => matchNamespace
matchNamespace: ['team-'], avoidNamespaces: ['team-x'] => avoidNamespaces: ['team-x'] => matchNamespace
matchNamespace: ['team-'], oops: 1 => suspend: false => matchNamespace
namespaceSelector: {matchLabels: {a: 'b'}} => suspend: false => namespaceSelector
anyOf: [{matchNamespace: ['a']}] => suspend: false => anyOf
avoidNamespaces: ['kube-'] => avoidNamespaces: [] => avoidNamespaces
""")
  void removingTheLastFieldThatNarrowsIsRefused(String stored, String next, String field) {
    assertThat(slips(stored, next))
        .singleElement()
        .asString()
        .startsWith(field + ": this edit removes it")
        .endsWith("write matchNamespace: [\".*\"]");
    assertThat(slips(stored, "matchNamespace: ['.*']")).isEmpty();
  }

  @Test
  void aFieldThatDidNotNarrowOrWasNotTheLastMayGo() {
    assertThat(slips("matchNamespace: ['.*']", "suspend: false")).isEmpty();
    assertThat(
            slips(
                "matchNamespace: ['a'], anyOf: [{matchNamespace: ['ab']}]",
                "matchNamespace: ['a']"))
        .isEmpty();
  }

  @Test
  void anExclusionsPieceMayBeTheStartOfANamespaceThatExists() {
    Slips slips = of(null, "matchNamespace: ['team-a'], avoidNamespaces: ['team-, x']");

    assertThat(slips.inManifest()).isEmpty();
    assertThat(slips.withNamespaces(List.of("team-a")))
        .singleElement()
        .asString()
        .contains("named team-a,");
  }

  @Test
  void withUnreadSourcesAnyBracesAreRefusedAndNoWordOfThemIsQuoted() {
    assertThat(of(null, "computed: {u: {template: '${hunter2}'}}").withInputs(Set.of(), false))
        .singleElement()
        .asString()
        .contains("write $(key)")
        .doesNotContain("hunter2");
  }

  private static List<Problem> slips(String stored, String fields) {
    return of(stored, fields).inManifest();
  }

  private static Slips of(String stored, String fields) {
    String data = "stringData: {pin: '1'}, ";
    return new Slips(
        valid(data + fields),
        Fixtures.json(data + fields),
        stored == null ? MissingNode.getInstance() : Fixtures.json(data + stored));
  }
}
