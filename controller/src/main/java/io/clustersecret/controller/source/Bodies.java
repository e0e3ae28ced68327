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

  /** Reads a valid ClusterSecret's data. */
  public Reading read(Definition definition) throws ApiFailure, NotYet {
    return sources.read(definition);
  }

  /**
   * Call as the reading's plan is published: until then, workers need the bytes of the last one.
   */
  public void keep(String name, Reading reading) {
    if (reading.result() instanceof Reading.Data data) {
      kept.put(name, data.body(), data.body().bytes());
    } else {
      kept.remove(name);
    }
  }

  /** Empty if the sources no longer come to this payload. */
  public Optional<CopyBody> find(Definition definition, Payload payload) throws ApiFailure, NotYet {
    CopyBody body = kept.get(definition.name());
    return body != null && body.payload().equals(payload)
        ? Optional.of(body)
        : readAgain(definition, payload);
  }

  public void forget(String name) {
    kept.remove(name);
    sources.forget(name);
  }

  private Optional<CopyBody> readAgain(Definition definition, Payload payload)
      throws ApiFailure, NotYet {
    Signal ours = new Signal();
    Signal other = beingRead.putIfAbsent(definition.name(), ours);
    if (other != null) {
      throw NotYet.before(other, LONGEST_WAIT).forItsGroup();
    }
    try {
      Reading reading = read(definition);
      if (reading.result() instanceof Reading.Data data && data.body().payload().equals(payload)) {
        keep(definition.name(), reading);
        return Optional.of(data.body());
      }
      return Optional.empty();
    } finally {
      beingRead.remove(definition.name());
      ours.fire();
    }
  }
}
