package io.clustersecret.common.copy;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.OtherReplicators;
import org.jspecify.annotations.Nullable;

/**
 * What the metadata of a Secret or a ConfigMap says about who it belongs to. Nothing in it is
 * particular to one namespace, so the copies of a ClusterSecret share one instance.
 *
 * @param owner the ClusterSecret whose copy it is; null for any other object
 * @param duplicateOf the ClusterSecret whose marks it has, if we wrote them in another place
 * @param reference its ownerReference to a ClusterSecret
 * @param adoptable whether it has the Python operator's mark, and none of ours
 * @param otherReplicators the marks of other tools, which our next write removes
 * @param ours the labels and annotations that we set, as they are now
 * @param editor of the field managers other than us, the one that wrote it last; null if there is
 *     none
 */
public record ObjectMarks(
    @Nullable String owner,
    @Nullable String duplicateOf,
    @Nullable Reference reference,
    boolean otherController,
    boolean adoptable,
    boolean deleting,
    OtherReplicators otherReplicators,
    OurMetadata ours,
    @Nullable String editor) {

  /** An ownerReference to a ClusterSecret. */
  public record Reference(String name, String uid) {
    public static boolean isOne(JsonNode ownerReference) {
      return ownerReference.path("kind").asText().equals("ClusterSecret")
          && ownerReference.path("apiVersion").asText().startsWith("clustersecret.io/");
    }
  }

  public static ObjectMarks of(Kind kind, JsonNode metadata) {

    Reference reference = null;
    boolean otherController = false;
    for (JsonNode owner : metadata.path("ownerReferences")) {
      if (!owner.path("controller").asBoolean()) {
        continue;
      }
      if (Reference.isOne(owner)) {
        reference = new Reference(cut(owner.path("name")), cut(owner.path("uid")));
      } else {
        otherController = true;
      }
    }
    return Interner.intern(
        new ObjectMarks(
            Marks.ownerOf(kind, metadata),
            Marks.duplicateOf(kind, metadata),
            reference,
            otherController,
            Marks.isAdoptable(kind, metadata),
            metadata.hasNonNull("deletionTimestamp"),
            OtherReplicators.of(metadata),
            OurMetadata.of(metadata),
            editor(metadata.path("managedFields"))));
  }

  /** Whether we or the Python operator wrote it. */
  public boolean isMarked() {
    return owner != null || adoptable;
  }

  /** Whether this ClusterSecret needs no {@code Replace} to take it, where it wants a copy. */
  public boolean isAdoptableBy(String clusterSecret) {
    return adoptable || clusterSecret.equals(duplicateOf);
  }

  public @Nullable String referenceUid() {
    return reference == null ? null : reference.uid();
  }

  /** Limits the memory that a forged ownerReference can take. No real name or UID is longer. */
  private static String cut(JsonNode text) {
    return text.asText().substring(0, Math.min(253, text.asText().length()));
  }

  private static @Nullable String editor(JsonNode managedFields) {
    String editor = null;
    String latest = "";
    for (JsonNode entry : managedFields) {
      String manager = entry.path("manager").asText();
      String time = entry.path("time").asText();
      if (!manager.equals(Marks.MANAGER) && time.compareTo(latest) >= 0) {
        editor = manager;
        latest = time;
      }
    }
    return editor;
  }
}
