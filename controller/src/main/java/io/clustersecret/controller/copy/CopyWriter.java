package io.clustersecret.controller.copy;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.CopySpec;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.ObjectReply;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.source.CopyBody;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sends the requests of one action, and tells the index how the object then stands. */
final class CopyWriter {
  /** Only ever sent in a dry run. */
  private static final String SPARE_NAME = "clustersecret-dry-run";

  private final Api api;
  private final Caches caches;
  private final CopyAttempts attempts;
  private final Metrics metrics;

  CopyWriter(Api api, Caches caches, CopyAttempts attempts, Metrics metrics) {
    this.api = api;
    this.caches = caches;
    this.attempts = attempts;
    this.metrics = metrics;
  }

  void read(Place place) throws ApiFailure, NotYet {
    caches
        .feed(place.kind(), place.namespace())
        .read(
            place, () -> api.find(Request.get(Paths.of(place)), ObjectReply.reader(place.kind())));
  }

  /**
   * Returns the object as it is after the write; empty if it is gone. The index is updated once for
   * a delete and its create, so another ClusterSecret that wants the place does not see it free in
   * between.
   *
   * @param body null unless the action is a delivery
   */
  Optional<ObjectReply> write(
      CopySpec copySpec, Place place, Action.Write action, @Nullable CopyBody body)
      throws ApiFailure, NotYet {
    return caches
        .feed(place.kind(), place.namespace())
        .write(place, () -> send(copySpec, place, action, body));
  }

  /**
   * Whether a mutating webhook would change the new copy. The dry run needs a name that is free, or
   * the answer would not show the object.
   */
  boolean wouldBeAltered(CopySpec copySpec, Place place, CopyBody body) throws ApiFailure {
    Place spare = new Place(place.kind(), place.namespace(), SPARE_NAME);
    Request create = CopyRequests.create(copySpec, body, spare, Json.object(), null, now());
    try {
      ObjectReply reply = api.send(create.with("dryRun", "All"), ObjectReply.reader(place.kind()));
      return !body.payload().content().equals(reply.content());
    } catch (ApiFailure e) {
      if (e.isInconclusive() || e.reason() == ApiFailure.Reason.Throttled) {
        throw e;
      }
      // The refusal may concern only the spare name, so it proves nothing about the copy.
      return false;
    }
  }

  private Optional<ObjectReply> send(
      CopySpec copySpec, Place place, Action.Write action, @Nullable CopyBody body)
      throws ApiFailure {
    if (action instanceof Action.Delete delete) {
      return delete(place, delete.judged());
    }
    if (action instanceof Action.SetOwner setOwner) {
      return send("update", place, CopyRequests.setOwner(copySpec, place, setOwner.judged()));
    }
    CopyBody wanted = requireNonNull(body);
    if (action instanceof Action.Update update) {
      OurMetadata.Keys known = update.judged().marks().ours().keys();
      OurMetadata.Keys ours = known == null ? OurMetadata.Keys.of(metadata(place)) : known;
      return send(
          "update",
          place,
          CopyRequests.update(copySpec, wanted, place, update.judged(), ours, now()));
    }
    if (action instanceof Action.Recreate recreate) {
      return recreate(copySpec, place, wanted, recreate.judged());
    }
    return create(copySpec, place, wanted, attempts.inheritance(keyOf(copySpec, place), place));
  }

  private Optional<ObjectReply> create(
      CopySpec copySpec, Place place, CopyBody body, JsonNode inherited) throws ApiFailure {
    CopyKey key = keyOf(copySpec, place);
    CachedObject former = attempts.deletedCopy(key, place);
    Optional<ObjectReply> created =
        send("create", place, CopyRequests.create(copySpec, body, place, inherited, former, now()));
    attempts.forgetDeletedCopy(key);
    return created;
  }

  private Optional<ObjectReply> send(String action, Place place, Request request)
      throws ApiFailure {
    return Optional.of(
        metrics.count(action, () -> api.send(request, ObjectReply.reader(place.kind()))));
  }

  private Optional<ObjectReply> delete(Place place, CachedObject judged) throws ApiFailure {
    Request request = Request.delete(Paths.of(place), judged.version());
    return metrics
        .count("delete", () -> api.find(request, ObjectReply.reader(place.kind())))
        // The reply is the object only when a finalizer holds it.
        .filter(reply -> !reply.metadata().path("finalizers").isEmpty());
  }

  private Optional<ObjectReply> recreate(
      CopySpec copySpec, Place place, CopyBody body, CachedObject judged) throws ApiFailure {
    JsonNode inherited = CopyRequests.othersMetadata(metadata(place));
    Request create = CopyRequests.create(copySpec, body, place, inherited, judged, now());
    try {
      api.send(create.with("dryRun", "All"), ObjectReply.reader(place.kind()));
      throw new ApiFailure(ApiFailure.Reason.NotFound, "the copy is gone already");
    } catch (ApiFailure e) {
      if (e.reason() == ApiFailure.Reason.Quota) {
        // Kubernetes frees quota some time after a delete, and anyone may then take it.
        throw e.adding(
            "this change needs a delete and a create, and the create might not fit, so the old copy stays; raise the quota by one "
                + place.kind()
                + ", or delete the copy");
      }
      // The API server checks the name last, so AlreadyExists means that admission and validation
      // accept the new copy.
      if (e.reason() != ApiFailure.Reason.AlreadyExists) {
        throw e;
      }
    }
    attempts.keepInheritance(keyOf(copySpec, place), place, inherited);
    Optional<ObjectReply> held = delete(place, judged);
    attempts.deleted(keyOf(copySpec, place), place, judged);
    // The request is built again: a Pod may have started with the old copy during the dry run, so
    // new data needs a later changed-at.
    return held.isPresent() ? held : create(copySpec, place, body, inherited);
  }

  private JsonNode metadata(Place place) throws ApiFailure {
    return api.send(Request.get(Paths.of(place)).metadataOnly()).path("metadata");
  }

  private Instant now() {
    return api.serverClock().instant();
  }

  private static CopyKey keyOf(CopySpec copySpec, Place place) {
    return new CopyKey(copySpec.clusterSecret(), place.namespace());
  }
}
