package io.clustersecret.e2e.benchmark;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Times the kubectl plugin, from its start to its end. */
final class PluginRuns {
  private static final int HOLDERS_MEBIBYTES = 256;

  /** {@code mebibytes} is the peak RSS as last seen, within 20 ms of the end. */
  private record Run(double seconds, long mebibytes, long lines) {}

  private PluginRuns() {}

  static void check(Bench bench, Report report, int runs) throws Exception {
    String file = Project.root().resolve("examples/staged-database-password.yaml").toString();
    report.latency(
        "the plugin's check of one file",
        Samples.of(runs, () -> run(bench, "check", "-f", file).seconds()),
        1000);
  }

  static void holders(Bench bench, Report report, String name, int runs) throws Exception {
    Samples times = new Samples();
    long peak = 0;
    for (int i = 0; i < runs; i++) {
      Run run = run(bench, "holders", name);
      if (run.lines() <= bench.namespaces) {
        throw new IllegalStateException("holders printed only " + run.lines() + " lines");
      }
      times.add(run.seconds());
      peak = Math.max(peak, run.mebibytes());
    }
    report.check(
        "the plugin's holders, " + bench.namespaces + " namespaces",
        times.seconds(),
        "≤ 10 s",
        times.median() <= 10);
    report.memory("its peak RSS", peak, HOLDERS_MEBIBYTES);
  }

  private static Run run(Bench bench, String... arguments) throws Exception {
    Path output = bench.sandbox.dir().resolve("plugin.out");
    Command plugin =
        bench.sandbox.kubeconfig().plugin(bench.sandbox.settings().checkout()).with(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(plugin.words())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().putAll(plugin.environment());
    long began = System.nanoTime();
    Process process = builder.start();
    long peak = 0;
    while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
      peak = Bench.peakMebibytesOf(process.pid()).orElse(peak);
    }
    double seconds = Samples.secondsSince(began);
    if (process.exitValue() != 0) {
      throw new IllegalStateException("The plugin failed; see " + output);
    }
    return new Run(seconds, peak, Disk.read(output).lines().count());
  }
}
