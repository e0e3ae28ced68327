package io.clustersecret.controller.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.metrics.Metrics;
import java.util.Optional;

/** The requests for records. A record is a Secret without data, in our own namespace. */
final class RecordStore {
  private static final String PREFIX = "clustersecret-record-";
  private static final String ACTION = "record";

  /** {@code sound} is the text of the annotation {@link Marks#SOUND}. */
  record Stored(ResourceVersion version, String sound) {
    static Stored of(JsonNode object) {
      return new Stored(
          ResourceVersion.of(object),
          object.at("/metadata/annotations").path(Marks.SOUND).asText());
    }
  }

  private final Api api;
  private final OwnedSecrets index;
  private final Metrics metrics;

  RecordStore(Api api, OwnedSecrets index, Metrics metrics) {
    this.api = api;
    this.index = index;
    this.metrics = metrics;
  }

  Place placeOf(Definition owner) {
    return new Place(Kind.SECRET, index.namespace(), PREFIX + owner.edition().uid());
  }

  Optional<Stored> read(Definition owner) throws ApiFailure {
    return api.find(Request.get(Paths.of(placeOf(owner))).metadataOnly()).map(Stored::of);
  }

  Stored create(Definition owner, String sound) throws ApiFailure {
    ObjectNode secret =
        index.newSecret(owner, placeOf(owner).name()).put("type", "clustersecret.io/record");
    secret.withObject("/metadata/annotations").put(Marks.SOUND, sound);
    // No other ClusterSecret replaces a Secret that has a controller.
    secret.withObject("/metadata/ownerReferences/0").put("controller", true);
    return send(Request.post(Paths.all(Kind.SECRET, index.namespace()), secret));
  }

  Stored update(Definition owner, Stored judged, String sound) throws ApiFailure {
    ObjectNode patch = judged.version().newPatch();
    patch.withObject("/metadata/annotations").put(Marks.SOUND, sound);
    return send(Request.patch(Paths.of(placeOf(owner)), Request.MERGE_PATCH, patch));
  }

  void delete(Place place, ResourceVersion judged) throws ApiFailure {
    metrics.count(ACTION, () -> api.find(Request.delete(Paths.of(place), judged).metadataOnly()));
  }

  private Stored send(Request request) throws ApiFailure {
    return Stored.of(metrics.count(ACTION, () -> api.send(request.metadataOnly())));
  }
}
