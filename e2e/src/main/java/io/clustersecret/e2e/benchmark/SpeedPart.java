package io.clustersecret.e2e.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.e2e.sandbox.ApiRequests;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The measurements on the smaller cluster. */
final class SpeedPart {
  private static final String NAME = "token";

  private final Bench bench;
  private final Floor floor;
  private final Report report;
  private final int runs;

  SpeedPart(Bench bench, Floor floor, Report report, int runs) {
    this.floor = floor;
    this.bench = bench;
    this.report = report;
    this.runs = runs;
  }

  /** Returns the times of a rotation. */
  Samples run(Duration rest) throws Exception {
    String size = ", " + bench.namespaces + " namespaces";

    bench.sandbox.up();
    firstFanOut();
    bench.create(NAME, bench.value(Bench.KIB));
    bench.awaitReady(NAME);
    // The last cold controller has set them, released them, and now sets them again.
    bench.awaitFinalizers(3 * bench.namespaces);
    ApiRequests before = bench.requests();
    FanOut.Comparison rotation = FanOut.rotation(bench, floor, NAME, runs);
    bench.awaitReady(NAME);
    report.ratio("rotation" + size, rotation, 1.3);
    requests(bench.requests().since(before), (runs + 1L) * bench.namespaces, rest);
    reviews();
    bench.switchGuardOff();
    report.ratio(
        "rotation with the guard off" + size, FanOut.rotation(bench, floor, NAME, runs), 1.5);
    bench.switchGuardOn();
    latencies();

    report.memory(
        "controller's peak RSS, " + bench.namespaces + " copies", bench.peakThroughRestart(1), 115);
    report.memory("webhook's peak RSS", bench.peakMebibytes(bench.sandbox.webhook()), 128);
    burst();
    return rotation.product();
  }

  private void firstFanOut() throws Exception {
    Samples controllerStart = new Samples();
    Samples webhookStart = new Samples();
    FanOut.Comparison fanOut = new FanOut.Comparison();
    FanOut.Comparison withFinalizers = new FanOut.Comparison();
    AtomicInteger finalized = new AtomicInteger();
    AtomicLong lastFinalized = new AtomicLong();
    Cache<Boolean> finalizers =
        new Cache<>(
            (object, previous) -> NamespaceView.of(object).hasFinalizer(),
            (name, had, has) -> {
              lastFinalized.set(System.nanoTime());
              finalized.addAndGet(
                  (Objects.equals(has, true) ? 1 : 0) - (Objects.equals(had, true) ? 1 : 0));
            });
    try (Observer observer = new Observer(bench.api, NAME);
        Informer namespaces =
            new Informer(bench.api, Paths.NAMESPACES, true, Duration.ofMinutes(30), finalizers)) {
      namespaces.start();
      namespaces.awaitSynced();
      for (int run = 0; run < runs; run++) {
        double plain = floor.create("floor-" + run);
        double plainFinalizers = floor.setFinalizers();
        webhookStart.add(bench.restart(bench.sandbox.webhook()));
        controllerStart.add(bench.restart(bench.sandbox.controller()));
        Bench.await(() -> bench.sandbox.controller().metrics().sum("clustersecret_leader") == 1);
        long began = System.nanoTime();
        double copies =
            FanOut.time(bench, observer, bench.namespaces, value -> bench.create(NAME, value));
        Bench.await(() -> finalized.get() == bench.namespaces);
        fanOut.add(copies, plain);
        withFinalizers.add(
            Math.max(copies, (lastFinalized.get() - began) / 1e9), plain + plainFinalizers);
        bench.delete(Paths.clusterSecret(NAME));
        Bench.await(() -> finalized.get() == 0);
      }
    }
    report.ratio("first fan-out from cold JVMs, until the last copy", fanOut, 2.5);
    report.ratio(
        "and until the last finalizer, against a floor that also writes each namespace",
        withFinalizers,
        2.5);
    report.check(
        "controller, start to ready",
        controllerStart.seconds(),
        "≤ 3 s",
        controllerStart.median() <= 3);
    report.check(
        "webhook, start to ready", webhookStart.seconds(), "≤ 3 s", webhookStart.median() <= 3);
  }

  private void requests(ApiRequests made, long copies, Duration rest) throws InterruptedException {
    long secrets = made.writes("secrets") + made.count("GET", "secrets");
    report.check(
        "the product's requests for Secrets in those rotations",
        secrets + " for " + copies + " copies",
        "1 for each",
        secrets == copies);
    // Status and its Event follow within a second.
    Thread.sleep(2000);
    ApiRequests before = bench.requests();
    Thread.sleep(rest.toMillis());
    long count = bench.requestsSince(before);
    report.check(
        "requests in " + rest.toSeconds() + " s at rest, the Lease and watches apart",
        Long.toString(count),
        "0",
        count == 0);
  }

  private void reviews() throws Exception {
    ReviewLoad load = new ReviewLoad(bench);
    int count = Math.min(bench.namespaces, 5 * ReviewLoad.PER_SECOND);
    String rate = ", p99 at " + ReviewLoad.PER_SECOND + " reviews a second";
    JsonNode copy =
        bench.api.send(Request.get(Paths.of(new Place(Kind.SECRET, Bench.namespace(0), NAME))));
    ObjectNode changed = copy.deepCopy();
    changed.putObject("data").put("token", bench.value(Bench.KIB));
    report.latency("copy guard" + rate, load.p99("/guard", copy, changed, runs, count), 10);
    JsonNode stored = Bench.clusterSecret(NAME, bench.value(Bench.KIB));
    report.latency(
        "ClusterSecret rotations" + rate,
        load.p99(
            "/validate", stored, Bench.clusterSecret(NAME, bench.value(Bench.KIB)), runs, count),
        10);
  }

  private void burst() throws Exception {
    int count = Math.max(1, bench.namespaces / 5);
    String value = bench.value(Bench.KIB);
    AtomicInteger refused = new AtomicInteger();
    Bench.eachInParallel(
        count,
        count,
        i -> {
          try {
            bench.api.send(Bench.newClusterSecret("burst-" + i, value, i));
          } catch (ApiFailure e) {
            refused.incrementAndGet();
          }
        });
    report.check(count + " small applies at once", refused + " fail", "none", refused.get() == 0);
  }

  private void latencies() throws Exception {
    try (Observer observer = new Observer(bench.api, NAME)) {
      String value = bench.value(Bench.KIB);
      bench.rotate(NAME, value);
      bench.awaitReady(NAME);
      observer.expect(value);
      AtomicInteger next = new AtomicInteger();
      int count = Math.min(bench.namespaces, 4 * runs + 1);
      report.latency(
          "a new namespace gets its copy",
          Samples.of(
              count,
              () -> FanOut.newNamespace(bench, observer, "bench-new-" + next.incrementAndGet())),
          20);
      next.set(0);
      Callable<Double> repair =
          () -> {
            Place place = new Place(Kind.SECRET, Bench.namespace(next.getAndIncrement()), NAME);
            observer.expect(value);
            long began = System.nanoTime();
            bench.delete(Paths.of(place));
            return (observer.awaitIn(place.namespace()) - began) / 1e9;
          };
      report.latency("a deleted copy is back", Samples.of(count, repair), 20);
    }
  }
}
