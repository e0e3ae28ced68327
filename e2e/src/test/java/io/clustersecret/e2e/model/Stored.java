package io.clustersecret.e2e.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One version of a Secret, as the API server showed it. */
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

  /** A label that somebody else puts on a copy. */
  static final String VISITOR = "visitor";

  static Stored of(Secret secret) {
    ObjectMeta metadata = secret.getMetadata();
    Map<String, String> values = new TreeMap<>();
    secret
        .getData()
        .forEach(
            (key, value) -> values.put(key, new String(Base64.getDecoder().decode(value), UTF_8)));
    return new Stored(
        new Place(metadata.getNamespace(), metadata.getName()),
        metadata.getResourceVersion(),
        new Content(secret.getType(), Boolean.TRUE.equals(secret.getImmutable()), values),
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

  boolean isCopy() {
    return !owner().isEmpty();
  }

  /** Whether this ClusterSecret may make it its copy, if it wants the place. */
  boolean yieldsTo(Spec spec, State state) {
    boolean pythons = annotations.containsKey(CREATED_BY) && !annotations.containsKey(OWNER);
    boolean duplicate = !isCopy() && spec.name().equals(annotations.get(OWNER));
    return (pythons || duplicate || spec.replaces())
        && controller.isEmpty()
        && state.spec(owner()).isEmpty()
        && !state.isSource(place);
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
