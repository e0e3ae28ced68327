package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.e2e.harness.ClusterAccess;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A ClusterSecret's fields, read as the API reference describes them. It knows only the forms that
 * a {@link Script} draws. A parameter {@code source} has the source's values, and is empty if there
 * is no such object.
 */
record Spec(String name, ObjectNode fields) {
  static final String UNKNOWN_FIELD = "matchNamespaces";

  /**
   * The one key that templates read, that safeguards require, and that every {@code target.keys}
   * lists.
   */
  static final String PASSWORD = "password";

  static final String COMPUTED_KEY = "url";
  static final String TEMPLATE = "db://$(password | base64)@host";
  static final String PRIVATE_KEY = "-----BEGIN PRIVATE KEY-----";

  Spec patched(ObjectNode mergePatch) {
    return new Spec(name, merge(fields.deepCopy(), mergePatch));
  }

  Place targetIn(String namespace) {
    return new Place(makesConfigMaps(), namespace, fields.at("/target/name").asText(name));
  }

  boolean targets(Place place) {
    return targetIn(place.namespace()).equals(place);
  }

  boolean makesConfigMaps() {
    return fields.at("/target/kind").asText().equals("ConfigMap");
  }

  Map<String, String> targetLabels() {
    return strings(fields.at("/target/labels"));
  }

  Optional<Place> source() {
    JsonNode source = fields.at("/sources/0");
    boolean configMap = source.has("configMapRef");
    JsonNode reference = source.path(configMap ? "configMapRef" : "secretRef");
    return reference.isMissingNode()
        ? Optional.empty()
        : Optional.of(
            new Place(
                configMap, reference.path("namespace").asText(), reference.path("name").asText()));
  }

  /** The name of the cluster that has the source, if that is another one. */
  Optional<String> cluster() {
    return fields.path("sources").findValuesAsText("cluster").stream().findAny();
  }

  /** As status and the record spell its source. */
  String sourceKey() {
    return cluster().map(name -> "cluster:" + name + ":").orElse("") + source().orElseThrow();
  }

  /** The fields that select namespaces. */
  JsonNode selection() {
    return fields.deepCopy().retain("matchNamespace", "avoidNamespaces", "namespaceSelector");
  }

  /** The fields that decide what the copies hold, and where they are. */
  JsonNode data() {
    return fields.deepCopy().retain("sources", "stringData", "computed", "type", "target");
  }

  boolean isBundle() {
    return fields.path("computed").has(Certificates.BUNDLE);
  }

  String conflictPolicy() {
    return fields.path("conflictPolicy").asText("Skip");
  }

  boolean orphans() {
    return fields.path("deletionPolicy").asText().equals("Orphan");
  }

  boolean suspended() {
    return fields.path("suspend").asBoolean();
  }

  boolean hasRollout() {
    return fields.has("rollout");
  }

  Rollout rollout() {
    return new Rollout(fields.path("rollout"));
  }

  boolean hasStages() {
    return fields.path("rollout").has("stages");
  }

  /** No {@link Script} draws a Docker type. */
  boolean hasWrongType() {
    return fields.has("serviceAccounts");
  }

  /**
   * Whether the data is worse than what its record calls sound. Timing decides which data the
   * controller saw last, so only the record can tell.
   */
  boolean isWorseThan(JsonNode grades, Optional<Map<String, String>> source) {
    Predicate<String> hadValue = key -> grades.path(key).asText().equals("Value");
    return (source.filter(Map::isEmpty).isPresent()
            && keys().isEmpty()
            && hadValue.test("source:" + sourceKey()))
        || values(source.orElse(Map.of()))
            .filter(
                values ->
                    values.isEmpty()
                        ? !grades.isEmpty()
                        : values.keySet().stream()
                            .anyMatch(key -> values.get(key).isBlank() && hadValue.test(key)))
            .isPresent();
  }

  boolean isPullSecretOf(String account) {
    return fields
        .path("serviceAccounts")
        .valueStream()
        .anyMatch(each -> List.of("*", account).contains(each.asText()));
  }

  /** As far as the manifest alone can tell. */
  boolean isValid() {
    boolean wholeSecret =
        source().filter(place -> !place.isConfigMap()).isPresent() && keys().isEmpty();
    boolean noConfigMap = fields.has("type") || fields.has("serviceAccounts") || wholeSecret;
    return !fields.has(UNKNOWN_FIELD)
        && !(makesConfigMaps() && noConfigMap)
        && (source().isPresent() || values(Map.of()).isPresent());
  }

  /** Whether it makes, changes and revokes copies. */
  boolean isActive() {
    return isValid() && !suspended();
  }

  /** Whether the webhook accepts it, unless its source is its own copy. */
  boolean passesAdmission() {
    return isValid() && (source().isPresent() || !isRejected(values(Map.of()).orElseThrow()));
  }

  boolean revokes(Optional<Map<String, String>> source) {
    return lacks(source) && fields.path("missingSourcePolicy").asText().equals("Delete");
  }

  /** Ready's reason, if the data cannot be written. */
  Optional<String> reasonForNoData(Optional<Map<String, String>> source) {
    Optional<Map<String, String>> values = values(source.orElse(Map.of()));
    if (lacks(source) || values.isEmpty()) {
      return Optional.of("SourceNotFound");
    }
    return isRejected(values.get()) ? Optional.of("DataRejected") : Optional.empty();
  }

  /** What it writes; empty if it writes no data. */
  Optional<Content> content(Optional<Map<String, String>> source) {
    return isActive() && reasonForNoData(source).isEmpty()
        ? values(source.orElse(Map.of())).map(this::holding)
        : Optional.empty();
  }

  /** A copy with these values. */
  Content holding(Map<String, String> values) {
    return new Content(
        makesConfigMaps() ? "" : fields.path("type").asText("Opaque"),
        fields.at("/target/immutable").asBoolean(),
        values);
  }

  boolean selects(String namespace, State.Tags tags) {
    JsonNode env = fields.at("/namespaceSelector/matchLabels/env");
    return matches("matchNamespace", namespace)
        && !matches("avoidNamespaces", namespace)
        && (env.isMissingNode() || env.asText().equals(tags.env()))
        && !tags.excludes(name)
        && !source().equals(Optional.of(targetIn(namespace)));
  }

  private boolean lacks(Optional<Map<String, String>> source) {
    return source().isPresent() && source.isEmpty();
  }

  /** Empty if a key is missing. */
  private Optional<Map<String, String>> values(Map<String, String> fromSource) {
    Map<String, String> values = new TreeMap<>(fromSource);
    values.putAll(strings(fields.path("stringData")));
    if (fields.has("computed")) {
      if (!values.containsKey(PASSWORD)) {
        return Optional.empty();
      }
      values.put(COMPUTED_KEY, "db://" + ClusterAccess.base64(values.get(PASSWORD)) + "@host");
    }
    if (!keys().isEmpty()) {
      values.keySet().retainAll(keys());
    }
    return values.keySet().containsAll(keys()) ? Optional.of(values) : Optional.empty();
  }

  private boolean isRejected(Map<String, String> values) {
    String password = values.getOrDefault(PASSWORD, "");
    return (fields.path("safeguards").has("requiredKeys") && password.isBlank())
        || (makesConfigMaps() && password.contains(PRIVATE_KEY));
  }

  private List<String> keys() {
    return fields.at("/target/keys").valueStream().map(JsonNode::asText).toList();
  }

  private boolean matches(String field, String namespace) {
    return fields
        .path(field)
        .valueStream()
        .anyMatch(pattern -> Pattern.compile(pattern.asText()).matcher(namespace).lookingAt());
  }

  private static Map<String, String> strings(JsonNode object) {
    Map<String, String> strings = new TreeMap<>();
    object.forEachEntry((key, value) -> strings.put(key, value.asText()));
    return strings;
  }

  private static ObjectNode merge(ObjectNode into, ObjectNode patch) {
    patch.forEachEntry(
        (key, value) -> {
          if (value.isNull()) {
            into.remove(key);
          } else if (value instanceof ObjectNode inner) {
            merge(into.withObjectProperty(key), inner);
          } else {
            into.set(key, value);
          }
        });
    return into;
  }
}
