package io.clustersecret.controller.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.copy.SecretMarks;
import io.clustersecret.common.copy.SecretRecord;
import io.clustersecret.common.desire.Claim;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.source.CopyBody;
import java.util.List;
import java.util.TreeSet;

/** The requests that write a copy. */
final class CopyRequests {
  private static final byte[] END = "}}".getBytes(UTF_8);

  private CopyRequests() {}

  /** {@code inherited} is what {@link #othersMetadata} kept of the Secret that stood there. */
  static Request create(Claim claim, CopyBody body, Place place, JsonNode inherited) {
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    ObjectNode metadata = secret.putObject("metadata").put("name", place.name());
    inherited.forEachEntry((field, value) -> metadata.set(field, value.deepCopy()));
    mark(body, place, metadata);
    addOwner(claim, metadata.withArrayProperty("ownerReferences"));
    return withData("POST", Paths.secrets(place.namespace()), Request.JSON, secret, body, "");
  }

  /**
   * A strategic merge patch replaces the data exactly, and leaves others' metadata unread and
   * alone.
   *
   * @param ours the keys that we set on the judged version
   */
  static Request update(
      Claim claim, CopyBody body, Place place, SecretRecord judged, OurMetadata.Keys ours) {
    ObjectNode patch = ownership(claim, judged);
    ObjectNode metadata = patch.withObjectProperty("metadata");
    new TreeSet<>(ours.labels()).forEach(metadata.withObjectProperty("labels")::putNull);
    new TreeSet<>(ours.annotations()).forEach(metadata.withObjectProperty("annotations")::putNull);
    mark(body, place, metadata);
    // Kubernetes drops a map that has a directive, unless the object has that map already.
    String exact =
        requireNonNull(judged.content()).isEmpty()
            ? ""
            : "\"$patch\":\"replace\"" + (body.data().length > 0 ? "," : "");
    return withData("PATCH", Paths.secret(place), Request.STRATEGIC_PATCH, patch, body, exact);
  }

  static Request setOwner(Claim claim, Place place, SecretRecord judged) {
    return Request.patch(Paths.secret(place), Request.STRATEGIC_PATCH, ownership(claim, judged));
  }

  /** The labels, annotations and owners that others added to a Secret with this metadata. */
  static JsonNode othersMetadata(JsonNode metadata) {
    OurMetadata.Keys ours = OurMetadata.Keys.of(metadata);
    ObjectNode others = Json.object();
    if (metadata.path("labels") instanceof ObjectNode labels) {
      others.set("labels", labels.deepCopy().remove(ours.labels()));
    }
    if (metadata.path("annotations") instanceof ObjectNode annotations) {
      others.set(
          "annotations", annotations.deepCopy().remove(ours.annotations()).without(Marks.PLACE));
    }
    metadata
        .path("ownerReferences")
        .valueStream()
        .filter(owner -> !SecretMarks.Reference.isOne(owner))
        .forEach(others.putArray("ownerReferences")::add);
    return others.removeIf(JsonNode::isEmpty);
  }

  private static ObjectNode ownership(Claim claim, SecretRecord judged) {
    ObjectNode patch = judged.version().newPatch();
    if (!claim.isOwnedRight(judged)) {
      ArrayNode owners = patch.withObjectProperty("metadata").putArray("ownerReferences");
      String stale = judged.marks().referenceUid();
      if (stale != null) {
        owners.addObject().put("$patch", "delete").put("uid", stale);
      }
      addOwner(claim, owners);
    }
    return patch;
  }

  private static void addOwner(Claim claim, ArrayNode owners) {
    if (claim.ownerUid() != null) {
      owners
          .addObject()
          .put("apiVersion", "clustersecret.io/v1")
          .put("kind", "ClusterSecret")
          .put("name", claim.clusterSecret())
          .put("uid", claim.ownerUid())
          .put("controller", true)
          .put("blockOwnerDeletion", false);
    }
  }

  private static void mark(CopyBody body, Place place, ObjectNode metadata) {
    body.labels().forEach(metadata.withObjectProperty("labels")::put);
    ObjectNode annotations = metadata.withObjectProperty("annotations");
    body.annotations().forEach(annotations::put);
    annotations.put(Marks.PLACE, place.toString());
  }

  /** Splices the shared, encoded data in as the object's last member. */
  private static Request withData(
      String method,
      String path,
      String contentType,
      ObjectNode object,
      CopyBody body,
      String directive) {
    Content content = body.payload().content();
    object.put("type", content.type());
    if (content.immutable()) {
      object.put("immutable", true);
    }
    byte[] head = Json.bytes(object);
    head[head.length - 1] = ',';
    List<byte[]> parts =
        List.of(head, ("\"data\":{" + directive).getBytes(UTF_8), body.data(), END);
    return new Request(method, path, Request.JSON, contentType, parts);
  }
}
