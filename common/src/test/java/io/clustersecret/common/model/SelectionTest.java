package io.clustersecret.common.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.rules.Fixtures;
import io.clustersecret.common.rules.RolloutRules;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectionTest {
  private static final Selection SELECTION =
      Fixtures.valid(
              """
      data: {}, matchNamespace: ['t'], avoidNamespaces: ['team-x'],
      anyOf: [{matchNamespace: ['tools']},
              {matchNamespace: ['team-'], namespaceSelector: {matchLabels: {env: 'prod'}}}]""")
          .selection();

  @ParameterizedTest
  @CsvSource({
    "tools, dev, ",
    "team-a, prod, ",
    "team-a, dev, NO_TERM_MATCHES",
    "test, prod, NO_TERM_MATCHES",
    "web, prod, NOT_MATCHED",
    "team-x, prod, AVOIDED"
  })
  void oneWholeTermMustMatchAndSoMustTheTopLevel(String name, String env, SkipReason expected) {
    assertThat(SELECTION.objection("db", namespace(name, env))).isEqualTo(expected);
  }

  @Test
  void aNameThatSomeLabelsWouldLetInIsNotRuledOut() {
    assertThat(SELECTION.objectionToName("team-a")).isNull();
    assertThat(SELECTION.objectionToName("test")).isEqualTo(SkipReason.NO_TERM_MATCHES);
  }

  @Test
  void aCostlyTermLeavesDoubtOnlyIfNoOtherTermMatches() {
    Selection costly =
        Fixtures.valid(
                "data: {}, anyOf: [{matchNamespace: ['(a+)+(a+)+b']}, {namespaceSelector: {matchLabels: {env: 'prod'}}}]")
            .selection();

    assertThat(costly.objection("db", namespace("a".repeat(60), "dev")))
        .isEqualTo(SkipReason.PATTERN_TOO_COSTLY);
    assertThat(costly.objection("db", namespace("a".repeat(60), "prod"))).isNull();
  }

  @Test
  void theSelectionThatIsStoredWithARevisionKeepsItsTerms() {
    String fields = "data: {}, anyOf: [{matchNamespace: ['tools']}]";

    assertThat(RolloutRules.parseSelection(RolloutRules.selectionOf(Fixtures.json(fields))))
        .contains(Fixtures.valid(fields).selection());
  }

  private static NamespaceView namespace(String name, String env) {
    return new NamespaceView(
        name,
        "uid",
        ResourceVersion.NONE,
        Map.of("env", env),
        List.of(),
        NamespaceView.Phase.ACTIVE,
        false);
  }
}
