package io.clustersecret.common.desire;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.rules.Fixtures;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
  private static final Explanation MISSING = new Explanation(ReadyReason.SourceNotFound, "gone");
  private static final Map<String, Supply> SUPPLIES =
      Map.of(
          "data",
          new Supply.Available(
              new Payload(
                  Content.of("Opaque", false, Map.of()),
                  Set.of(),
                  OurMetadata.of(Map.of(), Map.of()),
                  0,
                  HeldCertificates.NONE)),
          "missing",
          new Supply.Withheld(MISSING, false),
          "revoked",
          new Supply.Withheld(MISSING, true));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          suspend: false                                  | data    | ACTIVE      | present, selected
          matchNamespace: ['other']                       | data    | ACTIVE      | absent NOT_MATCHED
          avoidNamespaces: ['a']                          | missing | ACTIVE      | absent AVOIDED
          namespaceSelector: {matchLabels: {env: 'prod'}} | data    | ACTIVE      | absent LABELS_DIFFER
          metadata: {name: 'unwanted'}                    | data    | ACTIVE      | absent OPTED_OUT
          matchNamespace: ['(.*a){20}x']                  | data    | ACTIVE      | keep COPIES PATTERN_TOO_COSTLY, selected
          suspend: false                                  | missing | ACTIVE      | keep VALUES NO_DATA, selected
          suspend: false                                  | revoked | ACTIVE      | absent SOURCE_GONE, selected
          suspend: true                                   | revoked | ACTIVE      | keep COPIES SUSPENDED, selected
          suspend: true, matchNamespace: []               | data    | ACTIVE      | keep COPIES SUSPENDED
          suspend: false                                  | revoked | TERMINATING | keep EVERYTHING NAMESPACE_TERMINATING
          suspend: true, matchNamespace: []               | data    | TERMINATING | absent NOT_MATCHED
          suspend: true                                   | data    | ABANDONED   | absent NAMESPACE_ABANDONED
          """)
  void whatIsWantedComesWithItsReason(
      String fields, String supply, NamespaceView.Phase phase, String expected) {
    Outline outline = Fixtures.valid("data: {}, " + fields).outline();

    assertThat(words(Plan.of(outline, "uid", SUPPLIES.get(supply)), phase)).isEqualTo(expected);
  }

  @Test
  void theNamespaceOfItsOwnSourceIsNotSelected() {
    String source =
        "sources: [{secretRef: {namespace: '%s', name: 'db'}}]".formatted("a".repeat(50));

    assertThat(
            words(Plan.withoutData(Fixtures.valid(source).outline()), NamespaceView.Phase.ACTIVE))
        .isEqualTo("absent OWN_SOURCE");
  }

  @Test
  void aFrozenClusterSecretKeepsEverythingUntilKubernetesAbandonsTheNamespace() {
    Plan frozen = Plan.frozen("db", Set.of(), false, MISSING);

    assertThat(NamespaceView.Phase.values())
        .extracting(phase -> words(frozen, phase))
        .containsExactly(
            "keep EVERYTHING FROZEN",
            "keep EVERYTHING NAMESPACE_TERMINATING",
            "absent NAMESPACE_ABANDONED");
  }

  private static String words(Plan plan, NamespaceView.Phase phase) {
    DesiredState desire =
        plan.desireIn(
            new NamespaceView(
                "a".repeat(50),
                "n",
                ResourceVersion.NONE,
                Map.of(),
                List.of("unwanted"),
                phase,
                false));
    String words = "present";
    if (desire instanceof DesiredState.Absent absent) {
      words = "absent " + absent.why();
    } else if (desire instanceof DesiredState.Keep keep) {
      words = "keep " + keep.extent() + " " + keep.why();
    }
    return words + (desire.selected() ? ", selected" : "");
  }
}
