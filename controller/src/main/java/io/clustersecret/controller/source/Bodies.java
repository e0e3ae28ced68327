package io.clustersecret.controller.source;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.SizedCache;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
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

  /** Reads a valid ClusterSecret's data, and keeps the bytes if there is room. */
  public Reading read(Definition definition) throws ApiFailure, NotYet {
    Reading reading = sources.read(definition);
    if (reading.result() instanceof Reading.Data data) {
      kept.put(definition.name(), data.body(), data.body().bytes());
    } else {
      kept.remove(definition.name());
    }
    return reading;
  }

  /** Empty if the sources no longer come to this payload. */
  public Optional<CopyBody> find(Definition definition, Payload payload) throws ApiFailure, NotYet {
    CopyBody body = kept.get(definition.name());
    if (body == null || !body.payload().equals(payload)) {
      body = readAgain(definition);
    }
    return Optional.ofNullable(body).filter(found -> found.payload().equals(payload));
  }

  public void forget(String name) {
    kept.remove(name);
    sources.forget(name);
  }

  private @Nullable CopyBody readAgain(Definition definition) throws ApiFailure, NotYet {
    Signal ours = new Signal();
    Signal other = beingRead.putIfAbsent(definition.name(), ours);
    if (other != null) {
      throw NotYet.before(other, LONGEST_WAIT).forItsGroup();
    }
    try {
      return read(definition).result() instanceof Reading.Data data ? data.body() : null;
    } finally {
      beingRead.remove(definition.name());
      ours.fire();
    }
  }
}
