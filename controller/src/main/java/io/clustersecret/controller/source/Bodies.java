package io.clustersecret.controller.source;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.SizedCache;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the bytes that are about to be written, within a fixed budget. A worker that needs bytes
 * which were dropped reads them again.
 */
public final class Bodies {
  private static final int BUDGET_BYTES = 6 << 20;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private final SourceReader sources;
  private final SizedCache<String, CopyBody> kept = new SizedCache<>(BUDGET_BYTES);
  private final Map<String, Signal> beingRead = new ConcurrentHashMap<>();

  public Bodies(SourceReader sources) {
    this.sources = sources;
  }

  /** As {@link SourceReader#read}. */
  public Reading read(CachedClusterSecret cached, @Nullable Map<String, Set<Certificate>> retained)
      throws ApiFailure, NotYet {
    return sources.read(cached, retained);
  }

  /**
   * Keeps the reading's body in place of the last. Call it just before the plan is published: until
   * then, workers need the last plan's body.
   */
  public void keep(String name, Reading reading) {
    if (reading.result() instanceof Reading.Data data) {
      kept.put(name, data.body(), data.body().bytes());
    } else {
      kept.remove(name);
    }
  }

  /**
   * Reads a stored revision, and keeps its body. It stores no type, so it takes {@code sourceType}
   * if that fits.
   */
  public Optional<Payload> readStored(CachedClusterSecret cached, Place revision, String sourceType)
      throws ApiFailure, NotYet {
    Optional<CopyBody> body = sources.readStored(cached, revision, sourceType);
    body.ifPresent(read -> kept.put(keyOf(revision), read, read.bytes()));
    return body.map(CopyBody::payload);
  }

  public void forgetStored(Place revision) {
    kept.remove(keyOf(revision));
  }

  /**
   * The body for this payload, read again if it was dropped. Empty if the data has changed since.
   *
   * @param revision where the data is stored; null if it comes from the sources
   */
  public Optional<CopyBody> find(
      CachedClusterSecret cached, Payload payload, @Nullable Place revision)
      throws ApiFailure, NotYet {
    String key = revision == null ? cached.name() : keyOf(revision);
    CopyBody body = kept.get(key);
    if (body != null && body.payload().equals(payload)) {
      return Optional.of(body);
    }
    Signal ours = new Signal();
    Signal other = beingRead.putIfAbsent(key, ours);
    if (other != null) {
      throw NotYet.before(other, LONGEST_WAIT).forItsGroup();
    }
    try {
      Optional<CopyBody> again =
          readAgain(cached, payload, revision).filter(read -> read.payload().equals(payload));
      again.ifPresent(read -> kept.put(key, read, read.bytes()));
      return again;
    } finally {
      beingRead.remove(key);
      ours.fire();
    }
  }

  public void forget(String name) {
    kept.remove(name);

    sources.forget(name);
  }

  /** It has a slash, which no ClusterSecret's name has. */
  private static String keyOf(Place revision) {
    return revision.toString();
  }

  private Optional<CopyBody> readAgain(
      CachedClusterSecret cached, Payload payload, @Nullable Place revision)
      throws ApiFailure, NotYet {
    if (revision != null) {
      return sources.readStored(cached, revision, payload.content().type());
    }
    return read(cached, payload.certificates().bundles()).result() instanceof Reading.Data data
        ? Optional.of(data.body())
        : Optional.empty();
  }
}
