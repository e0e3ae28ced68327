package io.clustersecret.e2e.benchmark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import java.util.Locale;

/** What ConfigMaps cost a controller whose ClusterSecrets use none. */
final class UnusedPart {
  private static final int MOST_MEBIBYTES = 5;

  private UnusedPart() {}

  static void run(Bench bench, Report report, int configMaps) throws Exception {
    bench.sandbox.up();
    bench.create("plain", bench.value(Bench.KIB));
    bench.awaitReady("plain");
    bench.awaitFinalizers(bench.namespaces);
    long without = restartedMebibytes(bench);

    String value = bench.value(Bench.KIB);
    bench.inParallel(
        configMaps,
        i -> {
          ObjectNode configMap = Bench.object("v1", "ConfigMap", "unrelated-" + i);
          configMap.putObject("data").put("settings", value);
          return Request.post(
              Paths.all(Kind.CONFIG_MAP, Bench.namespace(i % bench.namespaces)), configMap);
        });
    long watching = bench.ownPeakMebibytes(bench.sandbox.controller());
    long more = Math.max(watching, restartedMebibytes(bench)) - without;

    report.check(
        configMaps + " ConfigMaps that no ClusterSecret uses, the controller's peak RSS",
        String.format(Locale.ROOT, "%+d MiB", more),
        "≤ " + MOST_MEBIBYTES + " MiB",
        more <= MOST_MEBIBYTES);
  }

  private static long restartedMebibytes(Bench bench) {
    bench.peakThroughRestart(1);
    return bench.ownPeakMebibytes(bench.sandbox.controller());
  }
}
