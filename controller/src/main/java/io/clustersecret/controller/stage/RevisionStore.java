package io.clustersecret.controller.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.metrics.Metrics;
import java.util.ArrayList;
import java.util.List;

/** The requests for stored revisions. */
final class RevisionStore {
  private static final String PREFIX = "clustersecret-revision-";
  private static final int FIRST_PAGE = 10;

  private final Api api;
  private final OwnedSecrets index;
  private final Metrics metrics;

  RevisionStore(Api api, OwnedSecrets index, Metrics metrics) {
    this.api = api;
    this.index = index;
    this.metrics = metrics;
  }

  List<StoredRevision> list(String ownerUid) throws ApiFailure {
    List<StoredRevision> found = new ArrayList<>();
    Request request =
        Request.get(Paths.all(Kind.SECRET, index.namespace()))
            .with("labelSelector", Marks.REVISION_OF + "=" + ownerUid);
    api.list(
        request.metadataList(),
        FIRST_PAGE,
        Api.TREE,
        object -> found.add(StoredRevision.of(object)));
    return found;
  }

  StoredRevision create(Definition owner, SecretData values, StoredRevision.Description description)
      throws ApiFailure {
    String name = PREFIX + owner.edition().uid() + "-" + description.progress().number();
    ObjectNode secret = index.newSecret(owner, name).put("immutable", true);
    secret.withObject("/metadata/annotations").put(Marks.PROGRESS, json(description));
    values.forEach(secret.putObject("data")::put);
    return send(Request.post(Paths.all(Kind.SECRET, index.namespace()), secret));
  }

  StoredRevision describe(StoredRevision revision, StoredRevision.Description description)
      throws ApiFailure {
    ObjectNode patch = revision.version().newPatch();
    patch.withObject("/metadata/annotations").put(Marks.PROGRESS, json(description));
    return send(Request.patch(Paths.of(revision.place()), Request.MERGE_PATCH, patch));
  }

  void delete(Place place, ResourceVersion judged) throws ApiFailure {
    metrics.count(
        "revision", () -> api.find(Request.delete(Paths.of(place), judged).metadataOnly()));
  }

  private StoredRevision send(Request request) throws ApiFailure {
    return StoredRevision.of(metrics.count("revision", () -> api.send(request.metadataOnly())));
  }

  private static String json(StoredRevision.Description description) {
    return new String(Json.bytes(description), UTF_8);
  }
}
