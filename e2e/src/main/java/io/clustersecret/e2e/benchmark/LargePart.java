package io.clustersecret.e2e.benchmark;

import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.sandbox.Role;

/** The measurements of memory under large Secrets. */
final class LargePart {
  private LargePart() {}

  /** One cluster holds both loads at once. */
  static void run(Bench bench, Report report) throws Exception {
    bench.sandbox.up();
    int unrelated = 4 * bench.namespaces;
    String value = bench.value(100 * Bench.KIB);
    bench.inParallel(
        unrelated,
        i ->
            Request.post(
                Paths.all(Kind.SECRET, Bench.namespace(i % bench.namespaces)),
                Bench.secret("unrelated-" + i, value)));
    bench.create("large", bench.value(Bench.KIB * Bench.KIB));
    bench.awaitReady("large");
    bench.rotate("large", bench.value(Bench.KIB * Bench.KIB));
    bench.awaitReady("large");
    String load =
        unrelated
            + " unrelated Secrets of 100 KiB and 1 MiB in "
            + bench.namespaces
            + " namespaces";
    report.memory(
        "controller's peak RSS, " + load,
        bench.peakThroughRestart(1),
        bench.limitMebibytes(Role.CONTROLLER));
    report.memory(
        "webhook's peak RSS meanwhile",
        bench.peakMebibytes(bench.sandbox.webhook()),
        bench.limitMebibytes(Role.WEBHOOK));
  }
}
