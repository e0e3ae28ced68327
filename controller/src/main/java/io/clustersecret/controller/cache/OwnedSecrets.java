package io.clustersecret.controller.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Secrets of one sort, revisions or records, that we keep for ClusterSecrets in our own
 * namespace.
 */
public final class OwnedSecrets implements Store {
  /**
   * One such Secret.
   *
   * @param ownerUid that of the ClusterSecret
   * @param markedUid the text of {@link Marks#UID}; empty if it has none
   */
  public record Entry(
      Place place,
      String uid,
      ResourceVersion version,
      String owner,
      String ownerUid,
      String markedUid,
      boolean hasCertificates) {
    /** Whether someone has created it again, as from a backup. */
    public boolean isRestored() {
      return !markedUid.isEmpty() && !markedUid.equals(uid);
    }
  }

  /** Told when one of a ClusterSecret's Secrets is made, changed or removed. */
  interface Listener {
    void changed(String owner, boolean removed);
  }

  private final String namespace;
  private final String mark;
  private final Cache<Entry> entries;
  private final Map<String, Set<Entry>> byOwner = new ConcurrentHashMap<>();

  /** {@code mark} is the label with the owner's UID, and the annotation with its name. */
  OwnedSecrets(String namespace, String mark, Listener listener) {
    this.namespace = namespace;
    this.mark = mark;
    entries =
        new Cache<>(
            (object, previous) -> entryOf(object.path("metadata")),
            (key, before, after) -> {
              if (after != null) {
                byOwner
                    .computeIfAbsent(after.owner(), owner -> ConcurrentHashMap.newKeySet())
                    .add(after);
              }
              if (before != null) {
                byOwner.computeIfPresent(
                    before.owner(),
                    (owner, all) -> all.remove(before) && all.isEmpty() ? null : all);
              }
              Stream.of(before, after)
                  .filter(Objects::nonNull)
                  .map(Entry::owner)
                  .distinct()
                  .forEach(owner -> listener.changed(owner, after == null));
            });
  }

  /** The controller's own namespace. */
  public String namespace() {
    return namespace;
  }

  /** Those of this ClusterSecret, and of deleted ones that had its name. */
  public Set<Entry> of(String clusterSecret) {
    return byOwner.getOrDefault(clusterSecret, Set.of());
  }

  /**
   * Those of deleted ClusterSecrets with this name. The garbage collector leaves them after {@code
   * --cascade=orphan}. Restored ones are left out, since they wait for their ClusterSecret to be
   * restored. It sends a request only if there seem to be some.
   */
  public List<Entry> leftovers(Api api, String name, @Nullable CachedClusterSecret present)
      throws ApiFailure {
    String uid = present == null ? "" : present.edition().uid();
    List<Entry> left =
        of(name).stream()
            .filter(entry -> !entry.ownerUid().equals(uid) && !entry.isRestored())
            .toList();
    if (left.isEmpty()) {
      return left;
    }
    // The watch of ClusterSecrets may lag behind that of Secrets.
    String live =
        api.find(Request.get(Paths.clusterSecret(name)).metadataOnly())
            .map(object -> object.at("/metadata/uid").asText())
            .orElse("");
    return left.stream().filter(entry -> !entry.ownerUid().equals(live)).toList();
  }

  /** The start of a new Secret of this sort, with the marks and the ownerReference of its owner. */
  public ObjectNode newSecret(CachedClusterSecret owner, String name) {
    String uid = owner.edition().uid();
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    ObjectNode metadata = secret.putObject("metadata").put("name", name);
    metadata.putObject("labels").put(mark, uid);
    metadata.putObject("annotations").put(mark, owner.name());
    metadata
        .putArray("ownerReferences")
        .addObject()
        .put("apiVersion", "clustersecret.io/v1")
        .put("kind", "ClusterSecret")
        .put("name", owner.name())
        .put("uid", uid);
    return secret;
  }

  /**
   * The label selector for the Secrets that {@link #markAsPartOfRollout} marked under this name.
   */
  public static String rolloutSelector(String clusterSecret) {
    return Marks.ROLLOUT_OF + "=" + labelFor(clusterSecret);
  }

  /**
   * Adds the marks by which a backup finds a Secret, and by which we know it once it is restored.
   */
  public static void markAsPartOfRollout(ObjectNode patch, String clusterSecret, String secretUid) {
    patch.withObject("/metadata/labels").put(Marks.ROLLOUT_OF, labelFor(clusterSecret));
    patch.withObject("/metadata/annotations").put(Marks.UID, secretUid);
  }

  /** A name can be too long for a label. */
  private static String labelFor(String clusterSecret) {
    return UUID.nameUUIDFromBytes(clusterSecret.getBytes(UTF_8)).toString();
  }

  public Set<String> owners() {
    return byOwner.keySet();
  }

  @Override
  public void beginList() {
    entries.beginList();
  }

  @Override
  public void put(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    if (!metadata.path("namespace").asText().equals(namespace)) {
      return;
    }
    if (metadata.path("labels").has(mark) && Marks.isName(entryOf(metadata).owner())) {
      entries.put(object);
    } else {
      entries.remove(object);
    }
  }

  @Override
  public void remove(JsonNode object) {
    entries.remove(object);
  }

  @Override
  public void endList(ResourceVersion version) {
    entries.endList(version);
  }

  public Entry entryOf(JsonNode metadata) {
    JsonNode annotations = metadata.path("annotations");
    return new Entry(
        Place.of(Kind.SECRET, metadata),
        metadata.path("uid").asText(),
        ResourceVersion.ofMetadata(metadata),
        annotations.path(mark).asText(),
        metadata.path("labels").path(mark).asText(),
        annotations.path(Marks.UID).asText(),
        annotations.has(Marks.CERTIFICATES));
  }
}
