package io.clustersecret.e2e.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.e2e.harness.ObjectStore;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** One version of a Secret or a ConfigMap, as the API server showed it. */
record Stored(
    Place place,
    String version,
    Content content,
    Map<String, String> labels,
    Map<String, String> annotations,
    Optional<OwnerReference> controller) {

  static final String LABEL = "clustersecret.io";
  static final String CREATED_BY = "clustersecret.io/created-by";
  static final String OWNER = "clustersecret.io/owner";
  static final String PLACE = "clustersecret.io/place";
  static final String REVISION_OF = "clustersecret.io/revision-of";
  static final String RECORD_OF = "clustersecret.io/record-of";

  /** A label that somebody else puts on a copy. */
  static final String VISITOR = "visitor";

  static Stored of(HasMetadata object) {
    Secret secret = ObjectStore.asSecret(object);
    ObjectMeta metadata = secret.getMetadata();
    Map<String, String> values = new TreeMap<>();
    secret
        .getData()
        .forEach(
            (key, value) -> values.put(key, new String(Base64.getDecoder().decode(value), UTF_8)));
    return new Stored(
        new Place(secret.getType() == null, metadata.getNamespace(), metadata.getName()),
        metadata.getResourceVersion(),
        new Content(
            Objects.requireNonNullElse(secret.getType(), ""),
            Boolean.TRUE.equals(secret.getImmutable()),
            values),
        metadata.getLabels(),
        metadata.getAnnotations(),
        metadata.getOwnerReferences().stream()
            .filter(owner -> Boolean.TRUE.equals(owner.getController()))
            .findAny());
  }

  /** The ClusterSecret whose copy it is, which takes both marks; empty for a foreign Secret. */
  String owner() {
    return place.toString().equals(annotations.get(PLACE))
        ? annotations.getOrDefault(OWNER, "")
        : "";
  }

  Map<String, String> values() {
    return content.values();
  }

  boolean isCopy() {
    return !owner().isEmpty();
  }

  /** Whether any ClusterSecret may take it. */
  boolean isFree(State state) {
    return controller.isEmpty() && state.spec(owner()).isEmpty() && !state.isSource(place);
  }

  /**
   * Whether this ClusterSecret's policy lets it make this its copy, which should hold {@code
   * wanted}.
   */
  boolean yieldsTo(Spec spec, Content wanted) {
    boolean pythons =
        !place.isConfigMap()
            && annotations.containsKey(CREATED_BY)
            && !annotations.containsKey(OWNER);
    boolean duplicate = !isCopy() && spec.name().equals(annotations.get(OWNER));
    return pythons
        || duplicate
        || spec.conflictPolicy().equals("Replace")
        || (spec.conflictPolicy().equals("Adopt") && content.isAdoptableAs(wanted));
  }

  /** The ClusterSecret whose stored revision this is; empty for any other object. */
  String revisionOf() {
    return annotations.getOrDefault(REVISION_OF, "");
  }

  /** The ClusterSecret whose record this is; empty for any other object. */
  String recordOf() {
    return annotations.getOrDefault(RECORD_OF, "");
  }

  long revisionNumber() {
    return Long.parseLong(place.name().substring(place.name().lastIndexOf('-') + 1));
  }

  /** When the controller last changed its data, or first saw it. */
  Instant changedAt() {
    return Instant.parse(
        annotations.getOrDefault(
            "clustersecret.io/changed-at", annotations.get("clustersecret.io/seen-at")));
  }

  @Override
  public String toString() {
    return "%s@%s (%s, controller %s, %s, labels %s)"
        .formatted(
            place,
            version,
            isCopy() ? "copy of " + owner() : "foreign",
            controller.map(OwnerReference::getName).orElse("none"),
            content,
            labels);
  }
}
