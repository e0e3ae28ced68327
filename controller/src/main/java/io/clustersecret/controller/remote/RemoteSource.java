package io.clustersecret.controller.remote;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Backoff;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One object in another cluster: the watch of its metadata, and how the last read of it ended. */
final class RemoteSource implements Store, AutoCloseable {
  private static final Backoff READS = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private final Api api;
  private final Place place;
  private final InstantSource clock;
  private final Runnable onChange;
  private final Informer informer;
  private final Signal firstAnswer = new Signal();

  private boolean answered;
  private boolean exists;
  private boolean listed;
  private @Nullable ApiFailure watchFailure;
  private @Nullable ApiFailure readFailure;
  private int failedReads;
  private Instant nextRead = Instant.MIN;

  /**
   * {@code onChange} hears when the object may have changed, and when it is lost or found again.
   */
  RemoteSource(
      Api api, Place place, Duration watchTimeout, InstantSource clock, Runnable onChange) {
    this.api = api;
    this.place = place;
    this.clock = clock;
    this.onChange = onChange;
    // With this selector, RBAC can limit a list and a watch to one name.
    informer =
        new Informer(
                api,
                Request.named(place.objectName(), place.namespace()).path(),
                true,
                watchTimeout,
                this)
            .oneOfMany(place.inWords())
            .reportingTo(this::watchChanged);
  }

  void start() {
    informer.start();
  }

  /**
   * Postpones the job until the watch has first answered. A change between a read and the watch's
   * first list would go unseen.
   */
  synchronized void awaitWatch() throws NotYet {
    if (!answered) {
      throw NotYet.before(firstAnswer, LONGEST_WAIT).forItsGroup();
    }
  }

  /**
   * Returns if a read is worth sending. Otherwise it postpones the job, or throws the last failure.
   */
  synchronized void requireReadable() throws ApiFailure, NotYet {
    awaitWatch();
    if (watchFailure != null) {
      throw watchFailure;
    }
    if (readFailure != null && clock.instant().isBefore(nextRead)) {
      throw readFailure;
    }
  }

  /**
   * Empty only if both the read and the watch find no object. {@code reader} returns its metadata.
   */
  Optional<JsonNode> read(Api.Reader<JsonNode> reader) throws ApiFailure {
    try {
      Optional<JsonNode> metadata = api.find(Request.get(Paths.of(place.inItsCluster())), reader);
      // A proxy's own 200 or 404 page must not be taken for an empty or a missing source.
      if (metadata.isPresent()
          ? !Place.of(place.kind(), metadata.get()).equals(place.inItsCluster())
          : exists()) {
        throw new ApiFailure(
            ApiFailure.Reason.ServerError, "the reply is not the object that its watch shows");
      }
      readEnded(null);
      return metadata;
    } catch (ApiFailure e) {
      readEnded(e);
      throw e;
    }
  }

  /** When to read again after a failure; null if the watch will tell. */
  synchronized @Nullable Duration untilNextRead() {
    return watchFailure != null
        ? null
        : Duration.between(clock.instant(), Collections.max(List.of(nextRead, clock.instant())));
  }

  synchronized boolean isFailing() {
    return watchFailure != null || readFailure != null;
  }

  @Override
  public synchronized void beginList() {
    listed = false;
  }

  @Override
  public void put(JsonNode object) {
    changed(true);
  }

  @Override
  public void remove(JsonNode object) {
    changed(false);
  }

  @Override
  public void endList(ResourceVersion version) {
    boolean gone;
    synchronized (this) {
      gone = exists && !listed;
    }
    if (gone) {
      changed(false);
    }
  }

  @Override
  public void close() {
    informer.close();
    firstAnswer.fire();
  }

  private synchronized boolean exists() {
    return exists;
  }

  private void changed(boolean present) {
    boolean news;
    synchronized (this) {
      exists = present;
      listed = present;
      nextRead = Instant.MIN;
      news = answered && watchFailure == null;
    }
    if (news) {
      onChange.run();
    }
  }

  private void watchChanged(@Nullable ApiFailure failure) {
    boolean news;
    synchronized (this) {
      news = answered && differ(watchFailure, failure);
      answered = true;
      watchFailure = failure;
      if (news) {
        nextRead = Instant.MIN;
      }
    }
    firstAnswer.fire();
    if (news) {
      onChange.run();
    }
  }

  private void readEnded(@Nullable ApiFailure failure) {
    boolean news;
    synchronized (this) {
      news = differ(readFailure, failure);
      readFailure = failure;
      failedReads = failure == null ? 0 : failedReads + 1;
      if (failure != null) {
        nextRead = clock.instant().plus(READS.after(failedReads, failure.retryAfter()));
      }
    }
    if (news) {
      onChange.run();
    }
  }

  private static boolean differ(@Nullable ApiFailure one, @Nullable ApiFailure other) {
    return !Optional.ofNullable(one)
        .map(ApiFailure::getMessage)
        .equals(Optional.ofNullable(other).map(ApiFailure::getMessage));
  }
}
