package io.clustersecret.e2e.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Sandbox;
import java.time.Duration;
import java.util.Base64;
import java.util.stream.IntStream;

/** The controller's memory with hundreds of watches. The namespaces have no workloads. */
final class ConfinedPart {
  private static final int MOST_REMOTE_SOURCES = 256;

  private ConfinedPart() {}

  /** {@code rest} should be long enough for each watch to be renewed. */
  static void run(Bench bench, Report report, Duration rest) throws Exception {
    int namespaces = bench.namespaces;
    bench.sandbox.confineTo(IntStream.range(0, namespaces).mapToObj(Bench::namespace).toList());
    bench.sandbox.up();
    int count = 10 * namespaces;
    bench.inParallel(4, count, i -> Request.post(Paths.CLUSTER_SECRETS, withRollout(bench, i)));
    report.memory(
        "confined to "
            + namespaces
            + " namespaces, with rollout and "
            + count
            + " ClusterSecrets, the controller's peak RSS",
        peak(bench, count, rest),
        200);

    int remote = Math.min(MOST_REMOTE_SOURCES, 3 * namespaces);
    registerItsOwnCluster(bench);
    String value = bench.value(Bench.KIB);
    bench.inParallel(
        remote,
        i -> Request.post(Paths.all(Kind.SECRET, "default"), Bench.secret("remote-" + i, value)));
    bench.inParallel(
        4, remote, i -> Request.post(Paths.CLUSTER_SECRETS, withRemoteSource(i, namespaces)));
    report.memory(
        "the same with " + remote + " remote sources",
        peak(bench, count + remote, rest),
        bench.limitMebibytes(Role.CONTROLLER));
  }

  private static long peak(Bench bench, int clusterSecrets, Duration rest)
      throws InterruptedException {
    bench.awaitJudged(clusterSecrets);
    Thread.sleep(rest.toMillis());
    return bench.peakThroughRestart(clusterSecrets);
  }

  private static ObjectNode withRollout(Bench bench, int index) {
    ObjectNode clusterSecret = Bench.clusterSecret("confined-" + index, bench.value(Bench.KIB));
    clusterSecret.putArray("matchNamespace").add(Bench.namespace(index % bench.namespaces) + "$");
    clusterSecret.putObject("rollout").put("restart", "OptIn");
    return clusterSecret;
  }

  private static ObjectNode withRemoteSource(int index, int namespaces) {
    ObjectNode clusterSecret =
        Bench.object("clustersecret.io/v1", "ClusterSecret", "remote-" + index);
    clusterSecret.putArray("matchNamespace").add(Bench.namespace(index % namespaces) + "$");
    clusterSecret
        .putArray("sources")
        .addObject()
        .putObject("secretRef")
        .put("cluster", "hub")
        .put("namespace", "default")
        .put("name", "remote-" + index);
    return clusterSecret;
  }

  /** To the controller, a registered cluster is remote wherever it runs. */
  private static void registerItsOwnCluster(Bench bench) throws Exception {
    byte[] kubeconfig = Disk.read(bench.sandbox.kubeconfig().file()).getBytes(UTF_8);
    ObjectNode registration = Bench.object("v1", "Secret", "hub");
    registration.withObject("/metadata/labels").put(Marks.CLUSTER, "true");
    registration.putObject("data").put("value", Base64.getEncoder().encodeToString(kubeconfig));
    bench.api.send(Request.post(Paths.all(Kind.SECRET, Sandbox.NAMESPACE), registration));
  }
}
