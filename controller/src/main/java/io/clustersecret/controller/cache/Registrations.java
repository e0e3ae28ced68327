package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The versions of the Secrets in our own namespace that register another cluster. */
public final class Registrations implements Store {
  private final String namespace;
  private final Cache<ResourceVersion> versions;

  Registrations(String namespace, Consumer<Change> listener) {
    this.namespace = namespace;
    versions =
        new Cache<>(
            (object, previous) -> ResourceVersion.of(object),
            (key, before, after) ->
                listener.accept(new Change.OfRegistration(key.substring(namespace.length() + 1))));
  }

  public Place placeOf(String cluster) {
    return new Place(Kind.SECRET, namespace, cluster);
  }

  /** Null if the cluster is not registered. */
  public @Nullable ResourceVersion versionOf(String cluster) {
    return versions.get(namespace + "/" + cluster);
  }

  public boolean isAt(Place place) {
    return place.kind() == Kind.SECRET
        && place.namespace().equals(namespace)
        && versionOf(place.name()) != null;
  }

  @Override
  public void beginList() {
    versions.beginList();
  }

  @Override
  public void put(JsonNode object) {
    if (object.at("/metadata/namespace").asText().equals(namespace)
        && Marks.isRegistration(object.path("metadata"))) {
      versions.put(object);
    } else {
      versions.remove(object);
    }
  }

  @Override
  public void remove(JsonNode object) {
    versions.remove(object);
  }

  @Override
  public void endList(ResourceVersion version) {
    versions.endList(version);
  }
}
