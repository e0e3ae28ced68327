package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The stored revisions that the watch of Secrets has shown. */
public final class RevisionIndex implements Store {
  /** {@code ownerUid} is that of the ClusterSecret. */
  public record Entry(Place place, ResourceVersion version, String owner, String ownerUid) {}

  private final String namespace;
  private final Cache<Entry> entries;
  private final Map<String, Set<Entry>> byOwner = new ConcurrentHashMap<>();

  RevisionIndex(String namespace, Consumer<Change> listener) {
    this.namespace = namespace;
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
                  .forEach(owner -> listener.accept(new Change.OfRevision(owner)));
            });
  }

  /** Where revisions are stored: the controller's own namespace. */
  public String namespace() {
    return namespace;
  }

  /** The revisions of this ClusterSecret, and of deleted ones that had its name. */
  public Set<Entry> of(String clusterSecret) {
    return byOwner.getOrDefault(clusterSecret, Set.of());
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
    if (metadata.path("labels").has(Marks.REVISION_OF) && Marks.isName(entryOf(metadata).owner())) {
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

  private static Entry entryOf(JsonNode metadata) {
    return new Entry(
        Place.of(Kind.SECRET, metadata),
        ResourceVersion.ofMetadata(metadata),
        metadata.path("annotations").path(Marks.REVISION_OF).asText(),
        metadata.path("labels").path(Marks.REVISION_OF).asText());
  }
}
