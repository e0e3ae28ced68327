package io.clustersecret.controller.revision;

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
import io.clustersecret.common.model.Section;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.source.CopyBody;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The requests for stored revisions. Each is an immutable Secret, so its UID vouches for its data:
 * whoever changes the data must create the Secret again.
 */
public final class RevisionStore {
  private static final String PREFIX = "clustersecret-revision-";
  private static final String ACTION = "revision";
  private static final int FIRST_PAGE = 10;

  private final Api api;
  private final OwnedSecrets index;
  private final Metrics metrics;

  public RevisionStore(Api api, OwnedSecrets index, Metrics metrics) {
    this.api = api;
    this.index = index;
    this.metrics = metrics;
  }

  public Place placeOf(String secret) {
    return new Place(Kind.SECRET, index.namespace(), secret);
  }

  /** The number at the end of a stored revision's name; 0 if there is none. */
  public static long numberOf(Place place) {
    String end = place.name().substring(place.name().lastIndexOf('-') + 1);
    return end.matches("\\d{1,18}") ? Long.parseLong(end) : 0;
  }

  public Optional<OwnedSecrets.Entry> find(Place place) throws ApiFailure {
    return api.find(Request.get(Paths.of(place)).metadataOnly()).map(this::entryOf);
  }

  /** The metadata of this ClusterSecret's revisions. */
  public List<JsonNode> list(CachedClusterSecret owner) throws ApiFailure {
    List<JsonNode> found = new ArrayList<>();
    Request request =
        Request.get(Paths.all(Kind.SECRET, index.namespace()))
            .with("labelSelector", Marks.REVISION_OF + "=" + owner.edition().uid());
    api.list(
        request.metadataList(), FIRST_PAGE, Api.TREE, object -> found.add(object.path("metadata")));
    return found;
  }

  /**
   * Stores a revision. One of that number that nobody came to use, as after a crash, is replaced.
   */
  public OwnedSecrets.Entry create(CachedClusterSecret owner, long number, CopyBody body)
      throws ApiFailure {
    String name = PREFIX + owner.edition().uid() + "-" + number;
    Request request =
        new Request(
            "POST",
            Paths.all(Kind.SECRET, index.namespace()),
            Request.JSON,
            Request.JSON,
            withData(index.newSecret(owner, name).put("immutable", true), body));
    try {
      return send(request);
    } catch (ApiFailure e) {
      OwnedSecrets.Entry unused =
          e.reason() == ApiFailure.Reason.AlreadyExists ? find(placeOf(name)).orElse(null) : null;
      if (unused == null || !unused.ownerUid().equals(owner.edition().uid())) {
        throw e;
      }
      delete(unused);
      return send(request);
    }
  }

  /**
   * Gives a revision all its marks, unless it has them. It may be new, restored, or from version
   * 0.2.0.
   */
  public void claim(CachedClusterSecret owner, OwnedSecrets.Entry revision) throws ApiFailure {
    if (revision.ownerUid().equals(owner.edition().uid())
        && revision.markedUid().equals(revision.uid())) {
      return;
    }
    ObjectNode patch = revision.version().newPatch();
    patch
        .withObject("/metadata")
        .setAll(index.newSecret(owner, revision.place().name()).withObject("/metadata"));
    patch.withObject("/metadata/annotations").putNull(Marks.PROGRESS);
    OwnedSecrets.markAsPartOfRollout(patch, owner.name(), revision.uid());
    send(Request.patch(Paths.of(revision.place()), Request.MERGE_PATCH, patch));
  }

  public void delete(OwnedSecrets.Entry judged) throws ApiFailure {
    metrics.count(
        ACTION,
        () -> api.find(Request.delete(Paths.of(judged.place()), judged.version()).metadataOnly()));
  }

  /**
   * Splices in the values as they are encoded for the copies, so that they are in memory only once.
   */
  private static List<byte[]> withData(ObjectNode secret, CopyBody body) {
    byte[] head = Json.bytes(secret);
    return List.of(
        Arrays.copyOf(head, head.length - 1),
        ",\"stringData\":{".getBytes(UTF_8),
        body.members(Section.TEXT_DATA),
        "},\"data\":{".getBytes(UTF_8),
        // A body has at most one of these two.
        body.members(Section.SECRET_DATA),
        body.members(Section.BINARY_DATA),
        "}}".getBytes(UTF_8));
  }

  private OwnedSecrets.Entry send(Request request) throws ApiFailure {
    return entryOf(metrics.count(ACTION, () -> api.send(request.metadataOnly())));
  }

  private OwnedSecrets.Entry entryOf(JsonNode object) {
    return index.entryOf(object.path("metadata"));
  }
}
