package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.data;
import static io.clustersecret.common.rules.Fixtures.json;
import static io.clustersecret.common.rules.Fixtures.parse;
import static io.clustersecret.common.rules.Fixtures.valid;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Policies;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.text.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The messages themselves are tested through kubectl, in the e2e module. */
class ClusterSecretParserTest {
  private static final NamespaceView PROD =
      new NamespaceView(
          "shop",
          "uid",
          ResourceVersion.NONE,
          Map.of("env", "prod"),
          List.of(),
          NamespaceView.Phase.ACTIVE,
          false);

  @Test
  void whatIsLeftOutGetsTheSafeDefault() {
    ClusterSecret parsed = valid("stringData: {a: 'b'}");

    assertThat(parsed.type()).isEqualTo("Opaque");
    assertThat(parsed.target().name()).isEqualTo("db");
    assertThat(parsed.policies()).isEqualTo(new Policies(ConflictPolicy.Skip, false, false, false));
  }

  @Test
  void aNullFieldIsAnAbsentOne() {
    for (String field : ClusterSecretParser.FIELDS) {
      String rest = field.equals("data") ? "stringData: {a: 'b'}" : "data: {a: 'Yg=='}";
      assertThat(valid(field + ": null, " + rest)).as(field).isEqualTo(valid(rest));
    }
  }

  @Test
  void replaceExistingIsOnlyADefault() {
    Settings replacing = new Settings(true, List.of(), true, true, true, Scope.CLUSTER);

    assertThat(ClusterSecretParser.parse(json("data: {}"), replacing).valid().policies().conflict())
        .isEqualTo(ConflictPolicy.Replace);
    assertThat(
            ClusterSecretParser.parse(json("data: {}, conflictPolicy: 'Skip'"), replacing)
                .valid()
                .policies()
                .conflict())
        .isEqualTo(ConflictPolicy.Skip);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      matchNamespace: null |
      matchNamespace: [] | NOT_MATCHED
      matchNamespace: ['sh'] |
      matchNamespace: ['hop'] | NOT_MATCHED
      matchNamespace: ['shop'], avoidNamespaces: ['s'] | AVOIDED
      matchNamespace: ['x'], namespaceSelector: {matchLabels: {env: 'prod'}} | NOT_MATCHED
      namespaceSelector: {matchLabels: {env: 'prod'}} |
      namespaceSelector: {matchLabels: {env: ''}} | LABELS_DIFFER
      namespaceSelector: {matchExpressions: [{key: 'env', operator: 'In', values: ['qa', 'prod']}]} |
      namespaceSelector: {matchExpressions: [{key: 'env', operator: 'NotIn', values: ['prod']}]} | LABELS_DIFFER
      namespaceSelector: {matchExpressions: [{key: 'tier', operator: 'NotIn', values: ['a']}]} |
      namespaceSelector: {matchExpressions: [{key: 'env', operator: 'Exists'}]} |
      namespaceSelector: {matchExpressions: [{key: 'env', operator: 'DoesNotExist'}]} | LABELS_DIFFER
      """)
  void selectionMeansWhatItSays(String fields, SkipReason objection) {
    assertThat(valid("data: {}, " + fields).outline().objection(PROD)).isEqualTo(objection);
  }

  @ParameterizedTest
  @CsvSource({
    "annotations, 300, 810, false",
    "annotations, 280, 810, true",
    "labels, 8000, 0, false"
  })
  void ourListsOfKeysCountAgainstKubernetesLimitOnAnnotations(
      String field, int count, int length, boolean fits) {
    String entries =
        IntStream.range(1000, 1000 + count)
            .mapToObj(
                i -> "'example.com/a-key-that-is-long-%d': '%s'".formatted(i, "x".repeat(length)))
            .collect(Collectors.joining(", "));

    List<Problem> problems =
        parse("data: {}, target: {%s: {%s}}".formatted(field, entries)).problems();

    assertThat(problems)
        .hasSize(fits ? 0 : 1)
        .allMatch(problem -> problem.message().contains("with our marks"));
  }

  @Test
  void anInvalidManifestStillNamesItsSources() {
    ParseResult parsed =
        parse("oops: 1, sources: [{secretRef: {namespace: 'a', name: 'b'}, keys: 1}]");

    assertThat(parsed.valid()).isNull();
    assertThat(parsed.partial().sources())
        .extracting(Source::place)
        .containsExactly(new Place(Kind.SECRET, "a", "b"));
  }

  @Test
  void aStringUnderValueFromIsData() {
    assertThat(valid("data: {valueFrom: 'Yg==', a: ''}").inline())
        .isEqualTo(data("valueFrom", "b", "a", ""));
  }

  @Test
  void eachLimitHoldsAtItsEdge() {
    for (int over : List.of(0, 1)) {
      ObjectNode manifest = Json.object();
      IntStream.range(0, 500 + over)
          .forEach(i -> manifest.withArrayProperty("matchNamespace").add("a"));
      manifest.putArray("avoidNamespaces").add("a".repeat(1000 + over));
      IntStream.range(0, 10_000 + over)
          .forEach(i -> manifest.withObjectProperty("data").put("k" + i, ""));
      IntStream.range(0, 32 + over)
          .forEach(
              i ->
                  manifest
                      .withArrayProperty("sources")
                      .add(json("secretRef: {namespace: 'a', name: 'b'}")));

      assertThat(ClusterSecretParser.parse(manifest, Settings.DEFAULT).problems())
          .extracting(Problem::field)
          .isEqualTo(
              over == 0
                  ? List.of()
                  : List.of("matchNamespace", "avoidNamespaces[0]", "sources", "data"));
    }
  }

  @Test
  void onlyALocalSourceMustBeInTheInstallationsNamespaces() {
    Settings confined = Settings.DEFAULT.within(Scope.of(List.of("a"), "home"));
    JsonNode manifest =
        Fixtures.json(
            "metadata: {name: 'db'}, sources: [{secretRef: {namespace: 'home', name: 'x'}}, {configMapRef: {namespace: 'b', name: 'x'}}, {configMapRef: {cluster: 'hub', namespace: 'b', name: 'x'}}]");

    ParseResult parsed = ClusterSecretParser.parse(manifest, confined);

    assertThat(parsed.problems())
        .singleElement()
        .asString()
        .startsWith(
            "sources[1].configMapRef.namespace: \"b\" cannot be read, since this installation is confined to the namespaces a, home;");
    assertThat(parsed.partial().sources().get(2).place()).hasToString("cluster:hub:configmap:b/x");
  }

  @Test
  void aClusterThatIsEmptyOrMisplacedNeverMeansThisOne() {
    for (String fields :
        List.of(
            "sources: [{secretRef: {cluster: '', namespace: 'a', name: 'x'}}]",
            "sources: [{secretRef: {cluster: null, namespace: 'a', name: 'x'}}]",
            "sources: [{cluster: 'hub', secretRef: {namespace: 'a', name: 'x'}}]",
            "data: {valueFrom: {secretKeyRef: {cluster: 'hub', namespace: 'a', name: 'x'}}}")) {
      assertThat(Fixtures.parse(fields).problems())
          .as(fields)
          .singleElement()
          .asString()
          .contains("cluster");
    }
  }

  @Test
  void aDeeplyNestedSelectionIsRejectedWithStagesToo() {
    String deep = "[".repeat(19_000) + "]".repeat(19_000);

    assertThat(
            Fixtures.parse(
                    "stringData: {a: 'b'}, rollout: {stages: [{name: 's', matchNamespace: ['s']}]}, namespaceSelector: {x: "
                        + deep
                        + "}")
                .problems())
        .map(Problem::toString)
        .anyMatch(problem -> problem.contains("namespaceSelector.x: unknown field"));
  }
}
