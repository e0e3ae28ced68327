package io.clustersecret.e2e.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the JSON Schema and the CRD against the parser. It puts wrong values at each place that the
 * schema has, and the parser's messages then tell which fields, words and types it takes there.
 */
class SchemaTest {
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);
  private static final Pattern FIELDS = Pattern.compile("^must be a map \\((.+)\\), not a list");
  private static final Pattern WORDS =
      Pattern.compile("^\"Nonsense\" is not .+; write (\\w+(?:, \\w+)* or \\w+)$");

  private static SchemaNode root;
  private static Schema validator;
  private static List<Place> places;

  /** {@code manifestWith} gives the smallest manifest that has a value at this place. */
  private record Place(String path, SchemaNode schema, UnaryOperator<JsonNode> manifestWith) {
    List<Problem> problemsWith(Object value) {
      JsonNode manifest = manifestWith.apply(Json.MAPPER.valueToTree(value));
      return ClusterSecretParser.parse(manifest, Settings.DEFAULT).problems();
    }

    /** The list that the parser gives in its message about this value; empty if it gives none. */
    List<String> listedByParser(Object value, Pattern message) {
      return problemsWith(value).stream()
          .flatMap(problem -> message.matcher(problem.message()).results())
          .flatMap(match -> Stream.of(match.group(1).split(", | or ")))
          .toList();
    }

    Place inside(String step, SchemaNode inner, UnaryOperator<JsonNode> wrap) {
      return new Place(
          (path + step).replaceFirst("^\\.", ""),
          inner,
          value -> manifestWith.apply(wrap.apply(value)));
    }

    @Override
    public String toString() {
      return path;
    }
  }

  @BeforeAll
  static void read() throws IOException {
    root = SchemaNode.read();
    validator = REGISTRY.getSchema(root.json());
    places = new ArrayList<>();
    collect(new Place("", root, value -> value));
    assertThat(places).map(Place::path).contains("rollout.stages[0].namespaceSelector.matchLabels");
  }

  @Test
  void theCrdIsWhatTheGeneratorWrites() throws IOException {
    assertThat(Disk.read(CrdGenerator.CRD))
        .withFailMessage("The CRD does not match the JSON Schema. Run hack/generate.")
        .isEqualTo(CrdGenerator.generate());
  }

  @Test
  void theSchemaIsValidInDraftSeven() {
    Schema draft = REGISTRY.getSchema(SchemaLocation.of(root.json().get("$schema").asText()));

    assertThat(draft.validate(root.json())).isEmpty();
  }

  @Test
  void everyObjectHasExactlyTheParsersFieldsAndRefusesOthers() {
    for (Place place : places) {
      if (place.schema().values().isEmpty()) {
        List<String> known = place.listedByParser(List.of(), FIELDS);
        assertThat(place.schema().fields().keySet())
            .as("the schema's fields under '%s', against the parser's", place)
            .containsExactlyInAnyOrderElementsOf(known);
        assertThat(place.schema().json().path("additionalProperties").toString())
            .as("additionalProperties of '%s'", place)
            .isEqualTo(known.isEmpty() ? "" : "false");
      }
    }
  }

  @Test
  void everyEnumHasExactlyTheParsersWords() {
    for (Place place : places) {
      JsonNode words = place.schema().json().path("enum");
      assertThat(words.valueStream().filter(JsonNode::isTextual).map(JsonNode::asText))
          .as("the enum of %s", place)
          .containsExactlyInAnyOrderElementsOf(place.listedByParser("Nonsense", WORDS));
    }
  }

  @Test
  void theSchemaAndTheParserTakeTheSameTypesAndFormats() {
    List<Object> values =
        List.of("YQ==", "10m", "10%", -1, 0, 5, 5000, 1.5, true, List.of(), Json.object());
    for (Place place : places.subList(1, places.size())) {
      // The words of an enum have a test of their own.
      ObjectNode rules = place.schema().json().deepCopy();
      Schema own = REGISTRY.getSchema(rules.retain("type", "pattern", "minimum", "maximum"));
      for (Object value : values) {
        JsonNode tree = Json.MAPPER.valueToTree(value);
        assertThat(own.validate(tree).isEmpty())
            .as("whether the schema takes %s at %s", tree, place)
            .isEqualTo(
                place.problemsWith(value).stream()
                    .noneMatch(problem -> problem.message().startsWith("must be ")));
      }
    }
  }

  @Test
  void aRequiredFieldIsOneThatTheParserMissesAndAnyOtherMayBeNull() {
    for (Place place : places) {
      List<String> required = Json.strings(place.schema().json().path("required"));
      List<String> missed = place.problemsWith(Json.object()).stream().map(Problem::field).toList();
      for (Place field : fieldsOf(place)) {
        String name = field.path().replaceFirst(".*\\.", "");
        assertThat(field.schema().description().startsWith("Required."))
            .as("whether the description calls %s required", field)
            .isEqualTo(required.contains(name));
        if (required.contains(name)) {
          assertThat(missed).contains(field.path());
        } else {
          assertThat(validator.validate(field.manifestWith().apply(Json.MAPPER.nullNode())))
              .as("%s: null", field)
              .allMatch(error -> error.getKeyword().equals("required"));
        }
      }
    }
  }

  @Test
  void statusHasExactlyTheFieldsThatTheControllerWrites() {
    assertFieldsOf(ClusterSecretStatus.class, "");
    assertFieldsOf(ClusterSecretStatus.Staged.class, "/properties/rollout");
    assertFieldsOf(ClusterSecretStatus.Failure.class, "/properties/failures/items");
    assertFieldsOf(ClusterSecretStatus.Cause.class, "/properties/causes/items");
    assertFieldsOf(ClusterSecretStatus.Retained.class, "/properties/retained/items");
  }

  @Test
  void everyExampleIsValid() throws IOException {
    List<Path> examples;
    try (Stream<Path> files = Files.list(Project.root().resolve("examples"))) {
      // The CronJob's file holds no ClusterSecret.
      examples = files.filter(file -> !file.endsWith("registry-token-cronjob.yaml")).toList();
    }
    assertThat(examples).isNotEmpty();
    for (Path example : examples) {
      assertThat(YAML.readerFor(JsonNode.class).<JsonNode>readValues(example.toFile()).readAll())
          .as("%s", example)
          .filteredOn(document -> document.path("kind").asText().equals("ClusterSecret"))
          .isNotEmpty()
          .allSatisfy(document -> assertThat(validator.validate(document)).isEmpty());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "matchNamespaces: [a]                                       | additionalProperties",
        "anyOf: [{namespaceSelector: {team: a}}]                    | additionalProperties",
        "matchNamespace: a                                          | type",
        "stringData: {port: 5432}                                   | type",
        "rollout: {restart: Always}                                 | enum",
        "sources: [{secretRef: {name: a}}]                          | required",
        "rollout: {stages: [{name: a, wait: 1d}]}                   | pattern"
      })
  void aMistakeIsRefused(String fields, String keyword) throws IOException {
    JsonNode manifest =
        YAML.readTree(
            "{apiVersion: clustersecret.io/v1, kind: ClusterSecret, metadata: {name: db}, %s}"
                .formatted(fields));

    assertThat(validator.validate(manifest))
        .map(error -> error.getKeyword())
        .containsExactly(keyword);
  }

  private static void assertFieldsOf(Class<? extends Record> type, String pointer) {
    assertThat(root.json().at("/properties/status" + pointer + "/properties").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList());
  }

  private static void collect(Place place) {
    places.add(place);
    fieldsOf(place).forEach(SchemaTest::collect);
    place
        .schema()
        .items()
        .ifPresent(items -> collect(place.inside("[0]", items, item -> Json.array().add(item))));
    place
        .schema()
        .values()
        .ifPresent(
            values -> collect(place.inside("[a]", values, value -> Json.object().set("a", value))));
  }

  /** The parser reads some fields only if the required ones beside them are there. */
  private static ObjectNode withRequiredFields(SchemaNode schema) {
    ObjectNode object = Json.object();
    for (String name : Json.strings(schema.json().path("required"))) {
      SchemaNode field = schema.fields().get(name);
      if (field.types().contains("string")) {
        object.put(
            name, field.json().at("/enum/0").asText(field.json().at("/examples/0").asText("a")));
      }
    }
    return object;
  }

  /** Without those that Kubernetes and the controller fill in, which the parser does not judge. */
  private static List<Place> fieldsOf(Place place) {
    return place.schema().fields().entrySet().stream()
        .map(
            field ->
                place.inside(
                    "." + field.getKey(),
                    field.getValue(),
                    value -> withRequiredFields(place.schema()).set(field.getKey(), value)))
        .filter(field -> !ClusterSecretParser.ENVELOPE.contains(field.path()))
        .toList();
  }
}
