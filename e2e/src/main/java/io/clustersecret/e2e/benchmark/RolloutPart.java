package io.clustersecret.e2e.benchmark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.Role;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What stages and restarts cost: for large data, for many consumers, and in a cluster full of Pods.
 */
final class RolloutPart {
  private static final int MOST_READS = 12;
  private static final int POD_BYTES = 10 * Bench.KIB;

  private final Bench bench;
  private final Report report;

  /** The unit of the loads below: 100 at the default size. */
  private final int size;

  RolloutPart(Bench bench, Report report, int size) {
    this.bench = bench;
    this.report = report;
    this.size = size;
  }

  void run(Duration rest) throws Exception {
    bench.sandbox.up();
    try (ReadyPods kubelet = new ReadyPods(bench.api)) {
      // The first run only warms the controller up.
      restartConsumers("warm", 0, size);
      double few = restartConsumers("few", 1, size);
      double many = restartConsumers("many", 2, 10 * size);
      report.check(
          "restarting " + 10 * size + " consumers against " + size + ", the controller's CPU",
          String.format(Locale.ROOT, "%.1f×: %.1f s against %.1f s", many / few, many, few),
          "≤ 12×",
          many <= 12 * few);
    }
    largeStagedClusterSecrets();
    fullCluster(rest);
  }

  /** Returns the controller's CPU seconds, from the rotation until ConsumersCurrent. */
  private double restartConsumers(String name, int namespace, int count) throws Exception {
    ObjectNode clusterSecret = Bench.clusterSecret(name, bench.value(Bench.KIB));
    clusterSecret.putArray("matchNamespace").add(Bench.namespace(namespace) + "$");
    clusterSecret.putObject("rollout").put("restart", "All").put("maxRestarts", 20);
    bench.api.send(Request.post(Paths.CLUSTER_SECRETS, clusterSecret));
    bench.awaitReady(name);
    // A Pod from the second of the copy's creation would be restarted already.
    Thread.sleep(1000);
    bench.inParallel(count, i -> newDeployment(namespace, name + "-" + i, name, false));
    Request last =
        Request.get(
            Paths.all(WorkloadKind.Deployment, Bench.namespace(namespace))
                + "/"
                + name
                + "-"
                + (count - 1));
    Bench.await(() -> bench.api.send(last).at("/status/availableReplicas").asInt() == 1);
    Thread.sleep(3000);
    Duration before = cpu();
    bench.rotate(name, bench.value(Bench.KIB));
    bench.awaitReady(name);
    Bench.await(
        () ->
            bench
                .api
                .send(Request.get(Paths.clusterSecret(name)))
                .at("/status/conditions/1/status")
                .asText()
                .equals("True"));
    Duration spent = cpu().minus(before);
    bench.delete(Paths.clusterSecret(name));
    return spent.toNanos() / 1e9;
  }

  private void largeStagedClusterSecrets() throws Exception {
    String first = bench.value(Bench.KIB * Bench.KIB);
    bench.inParallel(
        2,
        size,
        i ->
            Request.post(Paths.all(Kind.SECRET, "default"), Bench.secret("source-" + i, first))
                .metadataOnly());
    bench.inParallel(2, size, RolloutPart::newStagedClusterSecret);
    bench.awaitJudged(size);

    String second = bench.value(Bench.KIB * Bench.KIB);
    double updates = updates();
    ApiRequests before = bench.requests();
    bench.inParallel(
        2,
        size,
        i ->
            Request.put(
                    Paths.all(Kind.SECRET, "default") + "/source-" + i,
                    Bench.secret("source-" + i, second))
                .metadataOnly());
    Bench.await(() -> updates() >= updates + 2 * size);
    bench.awaitJudged(size);
    reportReads("rotate", before);

    before = bench.requests();
    long peak = bench.peakThroughRestart(size);
    reportReads("survive a restart", before);
    report.memory("controller's peak RSS there", peak, bench.limitMebibytes(Role.CONTROLLER));
    for (int i = 0; i < size; i++) {
      bench.delete(Paths.clusterSecret("staged-" + i));
    }
  }

  private void fullCluster(Duration rest) throws Exception {
    ObjectNode clusterSecret = Bench.clusterSecret("watched", bench.value(Bench.KIB));
    clusterSecret.putObject("rollout").put("restart", "All");
    bench.api.send(Request.post(Paths.CLUSTER_SECRETS, clusterSecret));
    bench.awaitReady("watched");
    // Nothing plays the kubelet any more, so these consumers stay unready.
    bench.inParallel(
        5 * size, i -> newDeployment(i % bench.namespaces, "unready-" + i, "watched", false));
    bench.inParallel(
        95 * size, i -> newDeployment(i % bench.namespaces, "unrelated-" + i, "other-" + i, true));
    bench.inParallel(300 * size, this::newUnrelatedPod);
    awaitQuietCluster();
    long peak = bench.ownPeakMebibytes(bench.sandbox.controller());
    bench.peakThroughRestart(1);
    peak = Math.max(peak, bench.ownPeakMebibytes(bench.sandbox.controller()));
    Thread.sleep(rest.toMillis() / 2);
    Duration before = cpu();
    Thread.sleep(rest.toMillis());
    double percent = 100.0 * cpu().minus(before).toMillis() / rest.toMillis();
    report.memory(
        300 * size
            + " unrelated Pods of 10 KiB and "
            + 100 * size
            + " Deployments, the controller's peak RSS",
        peak,
        bench.limitMebibytes(Role.CONTROLLER));
    report.check(
        "its CPU at rest there, with " + 5 * size + " unready consumers",
        String.format(Locale.ROOT, "%.1f%% of a core", percent),
        "< 2%",
        percent < 2);
  }

  /** Kubernetes' own controllers go on writing the status of so many new objects for minutes. */
  private void awaitQuietCluster() throws InterruptedException {
    ApiRequests made;
    do {
      ApiRequests before = bench.requests();
      Thread.sleep(10_000);
      made = bench.requests().since(before);
    } while (made.writes("deployments", "deployments/status", "pods") > 0);
  }

  private void reportReads(String what, ApiRequests before) {
    ApiRequests made = bench.requests().since(before);
    double reads =
        Stream.of("secrets", "clustersecrets")
            .mapToLong(kind -> made.count("GET", kind) + made.count("LIST", kind))
            .sum();
    report.check(
        size + " staged ClusterSecrets of 1 MiB " + what,
        String.format(Locale.ROOT, "%.1f reads each", reads / size),
        "≤ " + MOST_READS,
        reads <= MOST_READS * size);
  }

  private static Request newStagedClusterSecret(int index) {
    ObjectNode clusterSecret =
        Bench.object("clustersecret.io/v1", "ClusterSecret", "staged-" + index);
    clusterSecret.putArray("matchNamespace").add("bench-[34]$");
    clusterSecret
        .putArray("sources")
        .addObject()
        .putObject("secretRef")
        .put("namespace", "default")
        .put("name", "source-" + index);
    clusterSecret
        .putObject("rollout")
        .putArray("stages")
        .addObject()
        .put("name", "first")
        .put("wait", "0s")
        .putArray("matchNamespace")
        .add("bench-3$");
    return Request.post(Paths.CLUSTER_SECRETS, clusterSecret).metadataOnly();
  }

  /** Its selector has only {@code matchExpressions}. A paused one gets no Pod. */
  private static Request newDeployment(int namespace, String name, String secret, boolean paused) {
    ObjectNode deployment = Bench.object("apps/v1", "Deployment", name);
    ObjectNode spec = deployment.putObject("spec").put("paused", paused);
    spec.withArray("/selector/matchExpressions")
        .addObject()
        .put("key", "app")
        .put("operator", "In")
        .putArray("values")
        .add(name);
    spec.withObject("/template/metadata/labels").put("app", name);
    addContainer(spec.withObject("/template/spec"), secret);
    return Request.post(Paths.all(WorkloadKind.Deployment, Bench.namespace(namespace)), deployment)
        .metadataOnly();
  }

  private Request newUnrelatedPod(int index) {
    ObjectNode pod = Bench.object("v1", "Pod", "unrelated-" + index);
    // Kubernetes' defaults and managedFields add about 2 KiB.
    addContainer(pod.putObject("spec"), "other-" + index)
        .putArray("args")
        .add("x".repeat(POD_BYTES - 2 * Bench.KIB));
    return Request.post(Paths.namespace(Bench.namespace(index % bench.namespaces)) + "/pods", pod)
        .metadataOnly();
  }

  private static ObjectNode addContainer(ObjectNode podSpec, String secret) {
    ObjectNode container =
        podSpec.putArray("containers").addObject().put("name", "app").put("image", "app");
    container.putArray("envFrom").addObject().putObject("secretRef").put("name", secret);
    return container;
  }

  private double updates() {
    return bench
        .sandbox
        .controller()
        .metrics()
        .sum("clustersecret_writes_total", "action", "update", "result", "success");
  }

  private Duration cpu() {
    return ProcessHandle.of(bench.sandbox.controller().pid())
        .orElseThrow()
        .info()
        .totalCpuDuration()
        .orElseThrow();
  }
}
