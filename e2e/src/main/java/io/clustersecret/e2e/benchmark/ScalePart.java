package io.clustersecret.e2e.benchmark;

import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;

/** The measurements on ten times as many namespaces. */
final class ScalePart {
  private static final int CLUSTER_SECRETS = 10;

  /** Each takes half a minute, and so varies little. */
  private static final int MOST_ROTATIONS = 3;

  private ScalePart() {}

  /** Returns the times of a rotation. */
  static Samples manyNamespaces(Bench bench, Floor floor, Report report, int runs)
      throws Exception {
    String size = ", " + bench.namespaces + " namespaces";

    bench.sandbox.up();
    String name = "token-0";
    bench.create(name, bench.value(Bench.KIB));
    bench.awaitFinalizers(bench.namespaces);
    FanOut.Comparison rotation =
        FanOut.rotation(bench, floor, name, Math.min(runs, MOST_ROTATIONS));
    report.ratio("rotation" + size, rotation, 1.3);
    bench.awaitReady(name);
    PluginRuns.holders(bench, report, name, runs);
    PluginRuns.check(bench, report, runs);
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
    restart(bench, report, name, "token-1");
    return rotation.product();
  }

  /** While the controller is down, a namespace is created and one ClusterSecret is rotated. */
  private static void restart(Bench bench, Report report, String kept, String rotated)
      throws Exception {
    String copies = CLUSTER_SECRETS * bench.namespaces + " copies";
    String added = "bench-new-after-restart";
    Replica controller = bench.sandbox.controller();
    try (Observer ofKept = new Observer(bench.api, kept);
        Observer ofRotated = new Observer(bench.api, rotated)) {
      ofKept.expect(
          bench.api.send(Request.get(Paths.clusterSecret(kept))).at("/data/token").asText());
      String value = bench.value(Bench.KIB);
      ofRotated.expect(value);
      bench.peakMebibytes(controller);
      controller.stop();
      bench.api.send(Bench.newNamespace(added));
      bench.rotate(rotated, value);
      long began = System.nanoTime();
      controller.launch();
      report.duration(
          "a restart with " + copies + ", until a new namespace has its copy",
          (ofKept.awaitIn(added) - began) / 1e9,
          5);
      // The first copy may be the new namespace's, which is no rotation.
      report.duration(
          "and until a rotation begins to arrive", (ofRotated.awaitCount(2) - began) / 1e9, 10);
      bench.awaitJudged(CLUSTER_SECRETS);
      report.note(
          "and until it has checked every copy, and finished that rotation",
          Math.round(Samples.secondsSince(began)) + " s");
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
