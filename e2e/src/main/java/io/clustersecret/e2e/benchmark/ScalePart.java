package io.clustersecret.e2e.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.e2e.sandbox.Role;

/** The measurements on ten times as many namespaces. */
final class ScalePart {
  private static final int CLUSTER_SECRETS = 10;

  private ScalePart() {}

  /** Returns the times of a rotation. */
  static Samples manyNamespaces(Bench bench, Floor floor, Report report, int runs)
      throws Exception {
    String size = ", " + bench.namespaces + " namespaces";

    bench.sandbox.up();
    String name = "token-0";
    bench.create(name, bench.value(Bench.KIB));
    bench.awaitFinalizers(bench.namespaces);
    FanOut.Comparison rotation = FanOut.rotation(bench, floor, name, runs);
    report.ratio("rotation" + size, rotation, 1.3);
    bench.awaitReady(name);
    PluginRuns.holders(bench, report, name, runs);
    PluginRuns.check(bench, report, runs);
    bench.switchGuardOff();
    report.ratio(
        "rotation with the guard off" + size, FanOut.rotation(bench, floor, name, runs), 1.5);
    bench.switchGuardOn();
    floor.close();
    report.latency(
        "a new namespace during a rotation" + size, duringRotation(bench, name, 2 * runs + 1), 150);

    // Nothing is timed until the restart, and without the guard the copies are made sooner.
    bench.switchGuardOff();
    for (int i = 1; i < CLUSTER_SECRETS; i++) {
      bench.create("token-" + i, bench.value(Bench.KIB));
    }
    bench.awaitJudged(CLUSTER_SECRETS);
    bench.switchGuardOn();
    restart(bench, report, name);
    return rotation.product();
  }

  private static void restart(Bench bench, Report report, String name) throws Exception {
    String copies = CLUSTER_SECRETS * bench.namespaces + " copies";
    try (Observer observer = new Observer(bench.api, name)) {
      JsonNode stored = bench.api.send(Request.get(Paths.clusterSecret(name)));
      observer.expect(stored.at("/data/token").asText());
      long began = System.nanoTime();
      bench.restart(bench.sandbox.controller());
      FanOut.newNamespace(bench, observer, "bench-new-after-restart");
      report.note(
          "a restart with " + copies + ", until a new namespace has its copy",
          Math.round(Samples.secondsSince(began)) + " s");
      bench.awaitJudged(CLUSTER_SECRETS);
      report.note(
          "and until it has checked them all", Math.round(Samples.secondsSince(began)) + " s");
    }
    report.memory(
        "controller's peak RSS, " + copies,
        bench.peakMebibytes(bench.sandbox.controller()),
        bench.limitMebibytes(Role.CONTROLLER));
  }

  private static Samples duringRotation(Bench bench, String name, int count) throws Exception {
    try (Observer observer = new Observer(bench.api, name)) {
      bench.awaitReady(name);
      String value = bench.value(Bench.KIB);
      observer.expect(value);
      bench.rotate(name, value);
      Samples times = new Samples();
      // Spread over the first half of the rotation, so that each really meets it.
      for (int i = 1; i <= count; i++) {
        observer.awaitCount(Math.max(1, i * bench.namespaces / (2 * count)));
        times.add(FanOut.newNamespace(bench, observer, "bench-new-" + i));
      }
      bench.awaitReady(name);
      return times;
    }
  }
}
