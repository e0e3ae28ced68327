package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.json;
import static io.clustersecret.common.rules.Fixtures.parse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class ParserPropertiesTest {
  private static final String VALUE = "hunter2";
  private static final List<String> NAMES =
      Stream.concat(
              ClusterSecretParser.FIELDS.stream(),
              Stream.of(
                  "metadata",
                  "spec",
                  "valueFrom",
                  "secretKeyRef",
                  "secretRef",
                  "name",
                  "namespace",
                  "keys",
                  "rename",
                  "optional",
                  "labels",
                  "annotations",
                  "matchLabels",
                  "matchExpressions",
                  "key",
                  "operator",
                  "values",
                  ".dockerconfigjson",
                  "",
                  "a\nb",
                  "\ud800"))
          .toList();
  private static final String FULL =
      """
      metadata: {name: 'db', labels: {a: 'b'}, annotations: {a: 'b'}},
      matchNamespace: ['a'], avoidNamespaces: ['b'], type: 'kubernetes.io/dockerconfigjson',
      namespaceSelector: {matchLabels: {a: 'b'}, matchExpressions: [{key: 'a', operator: 'In', values: ['b']}]},
      data: {'.dockerconfigjson': 'e30='}, stringData: {'.dockerconfigjson': '{}'},
      sources: [{secretRef: {namespace: 'a', name: 'b'}, keys: ['a'], rename: {a: 'b'}, optional: true}],
      target: {name: 'a', labels: {a: 'b'}, annotations: {a: 'b'}, immutable: true},
      serviceAccounts: ['*'], conflictPolicy: 'Skip', suspend: false
      """;

  @Property(seed = "404", tries = 2000)
  void anyJsonIsValidOrHasProblemsOfOneLine(@ForAll("trees") JsonNode manifest) {
    assertSound(ClusterSecretParser.parse(manifest, Settings.DEFAULT));
  }

  @Property(seed = "404", tries = 3000)
  void soIsAFullManifestWithAnyOnePartReplaced(
      @ForAll @IntRange(max = 999) int part, @ForAll("trees") JsonNode replacement) {
    ObjectNode manifest = json(FULL);
    List<Runnable> edits = new ArrayList<>();
    collectEdits(manifest, replacement, edits);
    edits.get(part % edits.size()).run();

    assertSound(ClusterSecretParser.parse(manifest, Settings.DEFAULT));
  }

  @Property(seed = "404", tries = 2000)
  void noMessageQuotesAValue(
      @ForAll("placements") String placement,
      @ForAll("affixes") String before,
      @ForAll("affixes") String after,
      @ForAll("types") String type) {
    String quoted = Json.object().textNode(before + VALUE + after).toString();
    ParseResult parsed = parse("type: '" + type + "', " + placement.replace("$", quoted));

    assertThat(parsed.toString()).doesNotContain(VALUE, "aHVudGVy");
  }

  @Property(seed = "404")
  void norAValueThatRanIntoItsKey(@ForAll("separators") String separator) {
    ObjectNode manifest = Json.object().putNull("password" + separator + VALUE);
    manifest.putObject("stringData").putNull("password" + separator + VALUE);

    assertThat(ClusterSecretParser.parse(manifest, Settings.DEFAULT).problems().toString())
        .contains("stringData[password")
        .doesNotContain(VALUE);
  }

  private static void assertSound(ParseResult parsed) {
    assertThat(parsed.valid() == null).isEqualTo(!parsed.problems().isEmpty());
    assertThat(parsed.problems()).noneMatch(problem -> problem.toString().contains("\n"));
  }

  private static void collectEdits(JsonNode node, JsonNode replacement, List<Runnable> edits) {
    if (node instanceof ObjectNode object) {
      object.forEachEntry((name, child) -> edits.add(() -> object.set(name, replacement)));
    } else if (node instanceof ArrayNode array) {
      edits.add(() -> array.set(0, replacement));
    }
    node.forEach(child -> collectEdits(child, replacement, edits));
  }

  @Provide
  Arbitrary<JsonNode> trees() {
    return tree(3);
  }

  private static Arbitrary<JsonNode> tree(int depth) {
    Arbitrary<JsonNode> leaf =
        Arbitraries.oneOf(
            Arbitraries.of(
                json("a: [null, true, 0, 1e999, '', '*', '(', 'In', 'YQ==', '{}', [], {}]")
                    .get("a")
                    .valueStream()
                    .toList()),
            Arbitraries.strings().ofMaxLength(8).map(Json.object()::textNode));
    if (depth == 0) {
      return leaf;
    }
    Arbitrary<JsonNode> child = tree(depth - 1);
    return Arbitraries.oneOf(
        leaf,
        child.list().ofMaxSize(3).map(items -> Json.array().addAll(items)),
        Arbitraries.maps(Arbitraries.of(NAMES), child)
            .ofMaxSize(5)
            .map(fields -> Json.object().<JsonNode>setAll(fields)));
  }

  @Provide
  Arbitrary<String> placements() {
    return Arbitraries.of(
        "data: {a: $}",
        "data: $",
        "data: [$]",
        "data: {a: [$]}",
        "data: {a: {b: $}}",
        "data: {'a b': $}",
        "data: {valueFrom: {a: $}}",
        "data: {valueFrom: {}, a: $}",
        "data: {'.dockerconfigjson': $}",
        "stringData: {'.dockerconfigjson': $}",
        "stringData: $",
        "stringData: [{a: $}]",
        "password: $",
        "data: {'.dockerconfigjson': 'e30='}, stringData: {'.dockerconfigjson': $}",
        "spec: {data: {a: $}}",
        "Data: {a: $}",
        "target: {data: {a: $}}");
  }

  @Provide
  Arbitrary<String> affixes() {
    return Arbitraries.of("", " ", "=", "!", "-", "\n", "é", "{\"auths\":", "{\"a\":\"", "\"}");
  }

  @Provide
  Arbitrary<String> types() {
    return Arbitraries.of(SecretRules.BUILT_IN_TYPES);
  }

  @Provide
  Arbitrary<String> separators() {
    return Arbitraries.of("=", ":", " ", "\t", "\n", "\u00a0", "\uff1a");
  }
}
