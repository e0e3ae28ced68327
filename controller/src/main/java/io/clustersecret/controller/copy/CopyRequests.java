package io.clustersecret.controller.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.ObjectMarks;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.desire.CopySpec;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.OtherReplicators;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Section;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.source.CopyBody;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The requests that write a copy. */
final class CopyRequests {
  private static final byte[] END = {'}'};

  private CopyRequests() {}

  /**
   * Builds a create.
   *
   * @param inherited what {@link #othersMetadata} kept of the object that stood there
   * @param former that object; null if we know of none
   */
  static Request create(
      CopySpec copySpec,
      CopyBody body,
      Place place,
      JsonNode inherited,
      @Nullable CachedObject former,
      Instant now) {
    ObjectNode object = Json.object().put("apiVersion", "v1").put("kind", place.kind().toString());
    ObjectNode metadata = object.putObject("metadata").put("name", place.name());
    inherited.forEachEntry((field, value) -> metadata.set(field, value.deepCopy()));
    mark(body, place, metadata);
    ObjectNode annotations = metadata.withObjectProperty("annotations");
    date(copySpec, body, former, now, annotations);
    Content held = former == null ? null : former.content();
    if (former != null && !annotations.has(Marks.FROZEN_AT)) {
      // A kubelet stops watching an immutable object, and keeps its data under that name.
      if (former.age().frozen()) {
        annotations.put(Marks.FROZEN_AT, new ChangeTime(0).toString());
      } else if (held != null && held.immutable()) {
        annotations.put(Marks.FROZEN_AT, former.age().since().toString());
      }
    }
    addOwner(copySpec, metadata.withArrayProperty("ownerReferences"));
    String type = body.payload().content().type();
    if (!type.isEmpty()) {
      object.put("type", type);
    }
    return new Request(
        "POST",
        Paths.all(place.kind(), place.namespace()),
        Request.JSON,
        Request.JSON,
        withData(object, place.kind(), body, Set.of()));
  }

  /**
   * Builds a strategic merge patch, which replaces the data exactly and keeps others' metadata
   * without our reading it.
   *
   * @param ours the keys that we set on the judged version
   */
  static Request update(
      CopySpec copySpec,
      CopyBody body,
      Place place,
      CachedObject judged,
      OurMetadata.Keys ours,
      Instant now) {
    ObjectNode patch = ownership(copySpec, judged);
    ObjectNode metadata = patch.withObjectProperty("metadata");
    new TreeSet<>(ours.labels()).forEach(metadata.withObjectProperty("labels")::putNull);
    new TreeSet<>(ours.annotations()).forEach(metadata.withObjectProperty("annotations")::putNull);
    OtherReplicators theirs = judged.marks().otherReplicators();
    theirs.labels().forEach(metadata.withObjectProperty("labels")::putNull);
    theirs.annotations().forEach(metadata.withObjectProperty("annotations")::putNull);
    mark(body, place, metadata);
    Content held = requireNonNull(judged.content());
    ObjectNode annotations = metadata.withObjectProperty("annotations");
    if (!hasSameData(judged, body) || !judged.age().exact()) {
      date(copySpec, body, judged, now, annotations);
    }
    if (annotations.has(Marks.CHANGED_AT) && !judged.age().exact()) {
      annotations.putNull(Marks.SEEN_AT);
    }
    // Only sections that the object has get "$patch: replace". Kubernetes drops a map with that
    // directive if the object lacks the map.
    Set<Section> replaced = held.sections();
    return new Request(
        "PATCH",
        Paths.of(place),
        Request.JSON,
        Request.STRATEGIC_PATCH,
        withData(patch, place.kind(), body, replaced));
  }

  static Request setOwner(CopySpec copySpec, Place place, CachedObject judged) {
    return Request.patch(Paths.of(place), Request.STRATEGIC_PATCH, ownership(copySpec, judged));
  }

  /** The labels, annotations and owners that others added to an object with this metadata. */
  static JsonNode othersMetadata(JsonNode metadata) {
    OurMetadata.Keys ours = OurMetadata.Keys.of(metadata);
    OtherReplicators theirs = OtherReplicators.of(metadata);
    ObjectNode others = Json.object();
    if (metadata.path("labels") instanceof ObjectNode labels) {
      others.set("labels", labels.deepCopy().remove(ours.labels()).remove(theirs.labels()));
    }
    if (metadata.path("annotations") instanceof ObjectNode annotations) {
      others.set(
          "annotations",
          annotations
              .deepCopy()
              .remove(ours.annotations())
              .remove(theirs.annotations())
              .without(List.of(Marks.PLACE, Marks.CHANGED_AT, Marks.SEEN_AT)));
    }
    metadata
        .path("ownerReferences")
        .valueStream()
        .filter(owner -> !ObjectMarks.Reference.isOne(owner))
        .forEach(others.putArray("ownerReferences")::add);
    return others.removeIf(JsonNode::isEmpty);
  }

  private static ObjectNode ownership(CopySpec copySpec, CachedObject judged) {
    ObjectNode patch = judged.version().newPatch();
    if (!copySpec.isOwnedRight(judged)) {
      ArrayNode owners = patch.withObjectProperty("metadata").putArray("ownerReferences");
      String oldUid = judged.marks().referenceUid();
      if (oldUid != null) {
        owners.addObject().put("$patch", "delete").put("uid", oldUid);
      }
      addOwner(copySpec, owners);
    }
    return patch;
  }

  private static void addOwner(CopySpec copySpec, ArrayNode owners) {
    if (copySpec.ownerUid() != null) {
      owners
          .addObject()
          .put("apiVersion", "clustersecret.io/v1")
          .put("kind", "ClusterSecret")
          .put("name", copySpec.clusterSecret())
          .put("uid", copySpec.ownerUid())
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

  /** Says since when the copy has had its data. Writing the same bytes again is no change. */
  private static void date(
      CopySpec copySpec,
      CopyBody body,
      @Nullable CachedObject former,
      Instant now,
      ObjectNode annotations) {
    ChangeTime time = ChangeTime.of(now);
    if (former == null || !hasSameData(former, body)) {
      boolean taken = former != null && time.equals(former.age().since());
      annotations.put(
          Marks.CHANGED_AT, (taken ? new ChangeTime(time.epochMicros() + 1) : time).toString());
    } else if (former.age().exact()) {
      annotations.put(Marks.CHANGED_AT, former.age().since().toString());
    } else {
      annotations.put(
          Marks.SEEN_AT,
          (former.isCopyOf(copySpec.clusterSecret()) ? former.age().since() : time).toString());
    }
  }

  private static boolean hasSameData(CachedObject object, CopyBody body) {
    return object.content() != null
        && object.content().digest().equals(body.payload().content().digest());
  }

  /** Splices the shared, encoded values in as the object's last members. */
  private static List<byte[]> withData(
      ObjectNode object, Kind kind, CopyBody body, Set<Section> replaced) {
    if (body.payload().content().immutable()) {
      object.put("immutable", true);
    }
    byte[] head = Json.bytes(object);
    List<byte[]> parts = new ArrayList<>(List.of(Arrays.copyOf(head, head.length - 1)));
    for (Section section : kind.sections()) {
      byte[] members = body.members(section);
      if (members.length == 0 && !replaced.contains(section)) {
        // To Kubernetes, an empty map in place of none changes an immutable ConfigMap.
        continue;
      }
      String directive =
          replaced.contains(section)
              ? "\"$patch\":\"replace\"" + (members.length > 0 ? "," : "")
              : "";
      parts.addAll(
          List.of((",\"" + section.field() + "\":{" + directive).getBytes(UTF_8), members, END));
    }
    parts.add(END);
    return parts;
  }
}
