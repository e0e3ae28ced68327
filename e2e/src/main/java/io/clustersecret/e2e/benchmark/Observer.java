package io.clustersecret.e2e.benchmark;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ResourceVersion;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** A watch of its own on the Secrets of one name. A write counts when this has seen it. */
final class Observer implements Store, AutoCloseable {
  private final Informer informer;
  private final Map<String, Long> arrivals = new HashMap<>();
  private String awaited = "";

  Observer(Api api, String name) throws InterruptedException {
    informer =
        new Informer(
            api,
            Paths.with(Paths.all(Kind.SECRET), "fieldSelector", "metadata.name=" + name),
            false,
            Duration.ofMinutes(30),
            this);
    informer.start();
    informer.awaitSynced();
  }

  /** From now on, notes each namespace in which the Secret takes this value. */
  synchronized void expect(String value) {
    awaited = value;
    arrivals.clear();
  }

  /** When the last of this many namespaces got the value. */
  synchronized long awaitCount(int count) throws InterruptedException, TimeoutException {
    waitFor(() -> arrivals.size() >= count);
    return Collections.max(arrivals.values());
  }

  /** When this namespace got the value. */
  synchronized long awaitIn(String namespace) throws InterruptedException, TimeoutException {
    waitFor(() -> arrivals.containsKey(namespace));
    return requireNonNull(arrivals.get(namespace));
  }

  /** Polls, since waking for each of ten thousand events would take the cores from the product. */
  private void waitFor(BooleanSupplier condition) throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + Bench.PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("only " + arrivals.size() + " Secrets arrived");
      }
      wait(10);
    }
  }

  @Override
  public synchronized void put(JsonNode secret) {
    if (secret.at("/data/token").asText().equals(awaited)) {
      arrivals.putIfAbsent(secret.at("/metadata/namespace").asText(), System.nanoTime());
    }
  }

  @Override
  public void remove(JsonNode secret) {}

  @Override
  public void beginList() {}

  @Override
  public void endList(ResourceVersion version) {}

  @Override
  public void close() {
    informer.close();
  }
}
