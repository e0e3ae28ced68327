package io.clustersecret.controller.copy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.OurMetadata;
import io.clustersecret.controller.cache.SecretIndex;
import io.clustersecret.controller.cache.SecretRecord;
import io.clustersecret.controller.cache.SecretReply;
import io.clustersecret.controller.metrics.Metrics;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out an action, and tells the index how the Secret then stands. */
final class CopyWriter {
  private static final Logger LOG = LoggerFactory.getLogger(CopyWriter.class);

  /** Small, because each copy can be a mebibyte. Later pages grow if they are not. */
  private static final int FIRST_PAGE = 25;

  /** Only ever sent in a dry run. */
  private static final String SPARE_NAME = "clustersecret-dry-run";

  private static final int LARGE_BYTES = 64 * 1024;

  private final Api api;
  private final SecretIndex index;
  private final Metrics metrics;

  /** Large writes take turns, to spare the memory of the API server and of every webhook. */
  private final Semaphore largeBytes = new Semaphore(4 << 20, true);

  CopyWriter(Api api, SecretIndex index, Metrics metrics) {
    this.api = api;
    this.index = index;
    this.metrics = metrics;
  }

  /** Reads every copy's bytes in a few requests. Those that it misses are read one by one. */
  void readAll() throws InterruptedException {
    if (!index.hasUnreadCopies()) {
      return;
    }
    try {
      api.list(
          Request.get(Paths.SECRETS).with("labelSelector", Marks.LABEL + "=true"),
          FIRST_PAGE,
          SecretReply::read,
          index::learn);
    } catch (ApiFailure e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      LOG.debug("Could not list the copies: {}", e.getMessage());
    }
  }

  void read(Place place) throws ApiFailure, InterruptedException {
    index.read(place, () -> api.find(Request.get(Paths.secret(place)), SecretReply::read));
  }

  /**
   * Whether a mutating webhook would change the new copy. The dry run needs a name that is free, or
   * the answer would not show the Secret.
   */
  boolean wouldBeAltered(Place place, Action.Recreate action)
      throws ApiFailure, InterruptedException {
    Place spare = new Place(place.namespace(), SPARE_NAME);
    Request create =
        CopyRequests.create(action.plan(), action.payload(), spare, MissingNode.getInstance());
    int weight = awaitTurn(action);
    try {
      SecretReply reply = api.send(create.with("dryRun", "All"), SecretReply::read);
      return !action.payload().content().equals(reply.content());
    } catch (ApiFailure e) {
      if (e.isInconclusive() || e.reason() == ApiFailure.Reason.Throttled) {
        throw e;
      }
      // The refusal may be of that name alone.
      return false;
    } finally {
      largeBytes.release(weight);
    }
  }

  /** Returns the Secret as it then stands; empty if it is gone. */
  Optional<SecretReply> write(Place place, Action.Write action)
      throws ApiFailure, InterruptedException {
    int weight = awaitTurn(action);
    try {
      // A recreation is one exchange, so nobody who waits for the place ever sees it free.
      return index.write(place, () -> send(place, action));
    } finally {
      largeBytes.release(weight);
    }
  }

  /** Returns the permits of {@link #largeBytes} that the caller must release. */
  private int awaitTurn(Action.Write action) throws InterruptedException {
    int size = action instanceof Action.Delivery delivery ? delivery.payload().members().length : 0;
    if (size <= LARGE_BYTES) {
      return 0;
    }
    largeBytes.acquire(size);
    return size;
  }

  private Optional<SecretReply> send(Place place, Action.Write action) throws ApiFailure {
    if (action instanceof Action.Create create) {
      return send(
          "create",
          CopyRequests.create(create.plan(), create.payload(), place, MissingNode.getInstance()));
    }
    if (action instanceof Action.Update update) {
      OurMetadata.Keys known = update.judged().marks().ours().keys();
      OurMetadata.Keys keys = known == null ? OurMetadata.Keys.of(metadata(place)) : known;
      return send(
          "update",
          CopyRequests.update(update.plan(), update.payload(), place, update.judged(), keys));
    }
    if (action instanceof Action.Reown reown) {
      return send("update", CopyRequests.reown(reown.plan(), place, reown.judged()));
    }
    if (action instanceof Action.Delete delete) {
      return delete(place, delete.judged());
    }
    return recreate(place, (Action.Recreate) action);
  }

  private Optional<SecretReply> send(String action, Request request) throws ApiFailure {
    return Optional.of(metrics.count(action, () -> api.send(request, SecretReply::read)));
  }

  private Optional<SecretReply> delete(Place place, SecretRecord judged) throws ApiFailure {
    Request request = Request.delete(Paths.secret(place), judged.version());
    return metrics
        .count("delete", () -> api.find(request, SecretReply::read))
        // The reply is the Secret only when a finalizer holds it.
        .filter(reply -> !reply.metadata().path("finalizers").isEmpty());
  }

  private Optional<SecretReply> recreate(Place place, Action.Recreate action) throws ApiFailure {
    Request create = CopyRequests.create(action.plan(), action.payload(), place, metadata(place));
    try {
      api.send(create.with("dryRun", "All"), SecretReply::read);
      throw new ApiFailure(ApiFailure.Reason.NotFound, "the copy is gone already");
    } catch (ApiFailure e) {
      // Storage is asked last, so this answer means that nothing else objects to the new copy.
      if (e.reason() != ApiFailure.Reason.AlreadyExists) {
        throw e;
      }
    }
    Optional<SecretReply> held = delete(place, action.judged());
    return held.isPresent() ? held : send("create", create);
  }

  private JsonNode metadata(Place place) throws ApiFailure {
    return api.send(Request.get(Paths.secret(place)).metadataOnly()).path("metadata");
  }
}
