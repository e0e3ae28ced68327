package io.clustersecret.e2e.benchmark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.Role;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;

/** The measurements under other shapes of load than a few ClusterSecrets in many namespaces. */
final class LoadParts {
  private static final int EVENTS_IN_A_RUN = 10;

  /** Long enough for whatever an event sets off, status included. */
  private static final Duration BETWEEN_EVENTS = Duration.ofMillis(200);

  private LoadParts() {}

  /** As many ClusterSecrets as namespaces. */
  static void manyClusterSecrets(Bench bench, Report report, int runs) throws Exception {
    bench.sandbox.up();
    int count = bench.namespaces;
    String value = bench.value(Bench.KIB);
    long began = System.nanoTime();
    bench.inParallel(
        4,
        count,
        i -> Bench.newClusterSecret("many-" + i, value, i, (i + 1) % count, (i + 2) % count));
    bench.awaitJudged(count);
    String load = count + " ClusterSecrets, each in 3 of " + count + " namespaces";
    double filled = Samples.secondsSince(began);
    bench.awaitFinalizers(count);
    AtomicInteger next = new AtomicInteger();
    Samples cpu = Samples.of(runs, () -> cpuForALabel(bench, next));
    restart(bench, report, load, count, filled);
    report.latency(
        "a namespace event that changes no selection there, the controller's CPU", cpu, 20);
  }

  /** ClusterSecrets of the largest size, each in a namespace of its own. */
  static void heavyClusterSecrets(Bench bench, Report report, int runs) throws Exception {
    bench.sandbox.up();
    int count = bench.namespaces;
    String value = bench.value(Bench.KIB * Bench.KIB);
    bench.api.send(Bench.newClusterSecret("small", bench.value(Bench.KIB), 0));
    long began = System.nanoTime();
    bench.inParallel(2, count, i -> Bench.newClusterSecret("heavy-" + i, value, i));
    bench.awaitJudged(count + 1);
    restart(
        bench, report, count + " ClusterSecrets of 1 MiB", count + 1, Samples.secondsSince(began));
    try (Observer observer = new Observer(bench.api, "small")) {
      Samples times =
          Samples.of(
              runs, () -> FanOut.time(bench, observer, 1, next -> bench.rotate("small", next)));
      report.latency("a small ClusterSecret rotates beside them", times, 1000);
    }
    report.memory(
        "webhook's peak RSS meanwhile",
        bench.peakMebibytes(bench.sandbox.webhook()),
        bench.limitMebibytes(Role.WEBHOOK));
  }

  /** A quota refuses the copy in every namespace. */
  static void refusingNamespaces(Bench bench, Report report, Duration wait) throws Exception {
    bench.sandbox.up();
    ObjectNode quota = Bench.object("v1", "ResourceQuota", "none");
    quota.putObject("spec").putObject("hard").put("secrets", "0");
    bench.inParallel(bench.namespaces, i -> Request.post(quotas(i), quota));
    for (int i = 0; i < bench.namespaces; i++) {
      Request get = Request.get(quotas(i) + "/none");
      Bench.await(() -> bench.api.send(get).at("/status/used").has("secrets"));
    }
    String value = bench.value(Bench.KIB);
    try (Observer observer = new Observer(bench.api, "refused")) {
      observer.expect(value);
      bench.create("refused", value);
      Thread.sleep(wait.toMillis());
      long began = System.nanoTime();
      ApiRequests before = bench.requests();
      Thread.sleep(wait.toMillis() / 2);
      double rate = bench.requestsSince(before) / Samples.secondsSince(began);
      report.check(
          bench.namespaces + " refusing namespaces, after " + wait.toSeconds() + " s",
          String.format(Locale.ROOT, "%.1f requests a second", rate),
          "≤ 10",
          rate <= 10);

      began = System.nanoTime();
      bench.api.send(raiseQuota(0));
      observer.awaitIn(Bench.namespace(0));
      report.duration("one quota is raised, until its copy exists", Samples.secondsSince(began), 5);
      began = System.nanoTime();
      for (int i = 1; i < bench.namespaces; i++) {
        bench.api.send(raiseQuota(i));
      }
      bench.awaitReady("refused");
      report.note("the rest are raised, until it is Ready", seconds(began));
    }
  }

  private static void restart(Bench bench, Report report, String load, int count, double filled) {
    long began = System.nanoTime();
    long peak = bench.peakThroughRestart(count);
    report.note(load + ", from the first create until all are Ready", Math.round(filled) + " s");
    report.duration("and all Ready after a restart", Samples.secondsSince(began), 60);
    report.memory("controller's peak RSS there", peak, bench.limitMebibytes(Role.CONTROLLER));
  }

  /** The mean of some events, with whatever else the controller does meanwhile. */
  private static double cpuForALabel(Bench bench, AtomicInteger next) throws Exception {
    ProcessHandle controller = ProcessHandle.of(bench.sandbox.controller().pid()).orElseThrow();
    Duration before = controller.info().totalCpuDuration().orElseThrow();
    for (int i = 0; i < EVENTS_IN_A_RUN; i++) {
      ObjectNode patch = Json.object();
      patch.putObject("metadata").putObject("labels").put("unused", "v" + next.incrementAndGet());
      bench.api.send(
          Request.patch(Paths.namespace(Bench.namespace(0)), Request.MERGE_PATCH, patch));
      Thread.sleep(BETWEEN_EVENTS.toMillis());
    }
    Duration spent = controller.info().totalCpuDuration().orElseThrow().minus(before);
    return spent.toNanos() / 1e9 / EVENTS_IN_A_RUN;
  }

  private static Request raiseQuota(int namespace) {
    ObjectNode patch = Json.object();
    patch.putObject("spec").putObject("hard").put("secrets", "1");
    return Request.patch(quotas(namespace) + "/none", Request.MERGE_PATCH, patch);
  }

  private static String quotas(int namespace) {
    return Paths.namespace(Bench.namespace(namespace)) + "/resourcequotas";
  }

  private static String seconds(long since) {
    return Math.round(Samples.secondsSince(since)) + " s";
  }
}
