package io.clustersecret.cli.holders;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks up sources by their metadata. It lists each namespace once, because sources tend to share a
 * namespace and {@code holders} asks for no right but {@code list}.
 */
final class SourceObjects {
  private final Lister lister;
  private final Set<Place> wanted;
  private final Map<Place, Holder> found = new HashMap<>();
  private final Map<String, Boolean> readableByPath = new HashMap<>();

  /** Only the {@code wanted} places can be looked up. */
  SourceObjects(Lister lister, Set<Place> wanted) {
    this.lister = lister;
    this.wanted = wanted;
  }

  /** Null if the object does not exist, or the caller may not see it. */
  @Nullable Holder find(Place place) throws CommandFailure, ApiFailure {
    return load(place) ? found.get(place) : null;
  }

  /** Whether the object is known not to exist. */
  boolean isMissing(Place place) throws CommandFailure, ApiFailure {
    return load(place) && !found.containsKey(place);
  }

  /** Returns false if the caller may not list the place's namespace. */
  private boolean load(Place place) throws CommandFailure, ApiFailure {
    String path = Paths.all(place.kind(), place.namespace());
    Boolean readable = readableByPath.get(path);
    if (readable == null) {
      readable =
          lister.forEach(
              Request.get(path).metadataList(),
              place.kind() + "s in " + place.namespace(),
              object -> {
                JsonNode metadata = object.path("metadata");
                Holder holder = Holder.of(place.kind(), metadata);
                if (wanted.contains(holder.place())) {
                  found.put(holder.place(), holder);
                }
              });
      readableByPath.put(path, readable);
    }
    return readable;
  }
}
