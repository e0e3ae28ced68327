package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names that we store on Kubernetes objects. Every release must go on reading them. */
public final class Marks {
  public static final String LABEL = "clustersecret.io";

  /** The label selector for all copies. */
  public static final String SELECTOR = LABEL + "=true";

  public static final String CREATED_BY = "clustersecret.io/created-by";
  public static final String CREATED_BY_VALUE = "ClusterSecrets";
  public static final String OWNER = "clustersecret.io/owner";

  /** Where we wrote the copy. If someone duplicates a copy, this does not match the new place. */
  public static final String PLACE = "clustersecret.io/place";

  /** The keys of the labels that we set, so that we can remove ours and leave the others'. */
  public static final String LABEL_KEYS = "clustersecret.io/labels";

  public static final String ANNOTATION_KEYS = "clustersecret.io/annotations";

  /** On a copy: when its data was last written, by the API server's clock. */
  public static final String CHANGED_AT = "clustersecret.io/changed-at";

  /** On a copy whose data we did not write: when we first saw that data. */
  public static final String SEEN_AT = "clustersecret.io/seen-at";

  /** On a copy that replaced an immutable one: the time of the data that kubelets may have kept. */
  public static final String FROZEN_AT = "clustersecret.io/frozen-at";

  /** On a workload or a Pod: "true", "false", "evict" or "reloads". */
  public static final String RESTART = "clustersecret.io/restart";

  /** On a Pod template: when we restarted it, and for which changes. */
  public static final String RESTARTED = "clustersecret.io/restarted";

  /** On a stored revision: the label holds its ClusterSecret's UID, and the annotation the name. */
  public static final String REVISION_OF = "clustersecret.io/revision-of";

  /**
   * On a record with a rollout, and on its revisions: a label made from the ClusterSecret's name.
   */
  public static final String ROLLOUT_OF = "clustersecret.io/rollout-of";

  /** On the same Secrets: their own UID. One that was restored from a backup has another. */
  public static final String UID = "clustersecret.io/uid";

  /** On a revision that version 0.2.0 stored: how far it has come. */
  public static final String PROGRESS = "clustersecret.io/progress";

  /** On a ClusterSecret's record: the label holds its UID, and the annotation its name. */
  public static final String RECORD_OF = "clustersecret.io/record-of";

  /** On a record: which keys were sound in the last data that went to the copies. */
  public static final String SOUND = "clustersecret.io/sound";

  /**
   * On a record: it has the data key {@code certificates}, which a watch of metadata cannot see.
   */
  public static final String CERTIFICATES = "clustersecret.io/certificates";

  /** On a Secret in our own namespace: "true" if it holds the kubeconfig of another cluster. */
  public static final String CLUSTER = "clustersecret.io/cluster";

  public static final String APPROVE = "clustersecret.io/approve";
  public static final String UNDO = "clustersecret.io/undo";
  public static final String RETRY = "clustersecret.io/retry";
  public static final String EXPEDITE = "clustersecret.io/expedite";

  /** On a ClusterSecret: who set each of those four. Only the webhook can write it. */
  public static final String STEERED_BY = "clustersecret.io/steered-by";

  public static final String EXCLUDE = "clustersecret.io/exclude";
  public static final String FINALIZER = "clustersecret.io/copies";
  public static final String PULL_SECRETS = "clustersecret.io/image-pull-secrets";

  /** Our name as a field manager. */
  public static final String MANAGER = "clustersecret-controller";

  private static final Pattern NAME = Pattern.compile("[a-z0-9][-a-z0-9.]{0,252}");

  private Marks() {}

  /** Whether this label or annotation key is in our own domain. */
  public static boolean isReserved(String key) {
    return key.equals(LABEL) || key.startsWith(LABEL + "/");
  }

  /**
   * The ClusterSecret whose copy an object with this metadata is. Null for any other object, and
   * for a duplicate that someone made of a copy, marks and all.
   */
  public static @Nullable String ownerOf(Kind kind, JsonNode metadata) {
    return isInPlace(kind, metadata) ? namedOwner(metadata) : null;
  }

  /** If the object is a duplicate of a copy in another place, that copy's owner; otherwise null. */
  public static @Nullable String duplicateOf(Kind kind, JsonNode metadata) {
    return isInPlace(kind, metadata) ? null : namedOwner(metadata);
  }

  /** Whether it is a Secret with the Python operator's mark, and none of ours. */
  public static boolean isAdoptable(Kind kind, JsonNode metadata) {
    JsonNode annotations = metadata.path("annotations");
    return kind == Kind.SECRET
        && annotations.path(CREATED_BY).asText().equals(CREATED_BY_VALUE)
        && !annotations.has(OWNER);
  }

  public static boolean isRegistration(JsonNode metadata) {
    return metadata.path("labels").path(CLUSTER).asText().equals("true");
  }

  /**
   * Whether a name that was read from a mark is safe to put into a URL. Anyone who can edit an
   * object can write a mark.
   */
  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  private static boolean isInPlace(Kind kind, JsonNode metadata) {
    String place = Place.of(kind, metadata).toString();
    return metadata.path("annotations").path(PLACE).asText().equals(place);
  }

  private static @Nullable String namedOwner(JsonNode metadata) {
    String owner = metadata.path("annotations").path(OWNER).asText();
    return isName(owner) ? owner : null;
  }
}
