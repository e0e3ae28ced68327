package io.clustersecret.controller.record;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.metrics.Metrics;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The requests for records. A record is a Secret in our own namespace, which holds no value but
 * certificates.
 */
public final class RecordStore {
  private static final String PREFIX = "clustersecret-record-";
  private static final String ACTION = "record";
  private static final String ROLLOUT = "rollout";
  private static final String CERTIFICATES = "certificates";
  private static final int FIRST_PAGE = 10;

  /** A record with the text of its key {@code rollout}, which is null if it has none. */
  public record WithRollout(OwnedSecrets.Entry entry, @Nullable String rollout) {}

  /** A record with the text of its key {@code certificates}, which is null if it has none. */
  public record WithCertificates(OwnedSecrets.Entry entry, @Nullable String certificates) {}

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

  public Place placeOf(CachedClusterSecret owner) {
    return new Place(Kind.SECRET, index.namespace(), PREFIX + owner.edition().uid());
  }

  Optional<Stored> read(CachedClusterSecret owner) throws ApiFailure {
    return api.find(Request.get(Paths.of(placeOf(owner))).metadataOnly()).map(Stored::of);
  }

  Stored create(CachedClusterSecret owner, String sound) throws ApiFailure {
    ObjectNode secret =
        index.newSecret(owner, placeOf(owner).name()).put("type", "clustersecret.io/record");
    secret.withObject("/metadata/annotations").put(Marks.SOUND, sound);
    // No other ClusterSecret replaces a Secret that has a controller.
    secret.withObject("/metadata/ownerReferences/0").put("controller", true);
    return send(Request.post(Paths.all(Kind.SECRET, index.namespace()), secret));
  }

  Stored update(CachedClusterSecret owner, Stored judged, String sound) throws ApiFailure {
    ObjectNode patch = judged.version().newPatch();
    patch.withObject("/metadata/annotations").put(Marks.SOUND, sound);
    return send(Request.patch(Paths.of(placeOf(owner)), Request.MERGE_PATCH, patch));
  }

  public Optional<WithRollout> readRollout(CachedClusterSecret owner) throws ApiFailure {
    return api.find(Request.get(Paths.of(placeOf(owner)))).map(this::withRollout);
  }

  /**
   * The newest record with a rollout that was restored under this name. It asks the API server,
   * since the watch may lag.
   */
  public Optional<WithRollout> findRestored(String name) throws ApiFailure {
    List<WithRollout> found = new ArrayList<>();
    Request request =
        Request.get(Paths.all(Kind.SECRET, index.namespace()))
            .with("labelSelector", OwnedSecrets.rolloutSelector(name) + "," + Marks.RECORD_OF);
    api.list(request, FIRST_PAGE, Api.TREE, object -> found.add(withRollout(object)));
    return found.stream()
        .filter(
            each ->
                each.entry().isRestored()
                    && each.entry().owner().equals(name)
                    && each.rollout() != null)
        .max(Comparator.comparingLong(each -> each.entry().version().number()));
  }

  /** {@code rollout} is null to remove it. */
  public WithRollout writeRollout(OwnedSecrets.Entry judged, @Nullable String rollout)
      throws ApiFailure {
    ObjectNode patch = judged.version().newPatch();
    if (rollout == null) {
      patch.putObject("data").putNull(ROLLOUT);
      patch.withObject("/metadata/labels").putNull(Marks.ROLLOUT_OF);
      patch.withObject("/metadata/annotations").putNull(Marks.UID);
    } else {
      patch.putObject("data").put(ROLLOUT, rollout.getBytes(UTF_8));
      OwnedSecrets.markAsPartOfRollout(patch, judged.owner(), judged.uid());
    }
    Request request = Request.patch(Paths.of(judged.place()), Request.MERGE_PATCH, patch);
    return withRollout(metrics.count(ACTION, () -> api.send(request)));
  }

  public Optional<OwnedSecrets.Entry> find(CachedClusterSecret owner) throws ApiFailure {
    return api.find(Request.get(Paths.of(placeOf(owner))).metadataOnly())
        .map(object -> index.entryOf(object.path("metadata")));
  }

  public Optional<WithCertificates> readCertificates(CachedClusterSecret owner) throws ApiFailure {
    return api.find(Request.get(Paths.of(placeOf(owner))))
        .map(
            object ->
                new WithCertificates(
                    index.entryOf(object.path("metadata")), textOf(object, CERTIFICATES)));
  }

  /** {@code certificates} is null to remove them. */
  public OwnedSecrets.Entry writeCertificates(
      OwnedSecrets.Entry judged, @Nullable String certificates) throws ApiFailure {
    ObjectNode patch = judged.version().newPatch();
    patch
        .putObject("data")
        .put(CERTIFICATES, certificates == null ? null : certificates.getBytes(UTF_8));
    patch
        .withObject("/metadata/annotations")
        .put(Marks.CERTIFICATES, certificates == null ? null : "true");
    Request request =
        Request.patch(Paths.of(judged.place()), Request.MERGE_PATCH, patch).metadataOnly();
    return index.entryOf(metrics.count(ACTION, () -> api.send(request)).path("metadata"));
  }

  private WithRollout withRollout(JsonNode object) {
    return new WithRollout(index.entryOf(object.path("metadata")), textOf(object, ROLLOUT));
  }

  private static @Nullable String textOf(JsonNode secret, String key) {
    JsonNode value = secret.path("data").path(key);
    return value.isTextual() ? new String(Base64.getDecoder().decode(value.asText()), UTF_8) : null;
  }

  public void delete(Place place, ResourceVersion judged) throws ApiFailure {
    metrics.count(ACTION, () -> api.find(Request.delete(Paths.of(place), judged).metadataOnly()));
  }

  private Stored send(Request request) throws ApiFailure {
    return Stored.of(metrics.count(ACTION, () -> api.send(request.metadataOnly())));
  }
}
