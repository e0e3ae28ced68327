package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.OpensslCa;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Role;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Roots are replaced under real TLS servers and clients, in each order of writes at once. The
 * controller runs outside the cluster, so that the test can kill it at each step.
 */
@Tag("pods")
class RolloverPodsIT {
  private static final List<String> ORDERS = List.of("together", "root-first", "leaf-first");
  private static final String PROGRAM = TlsPeer.class.getName().replace('.', '/') + ".class";

  @RegisterExtension final PodCluster cluster = new PodCluster();

  @TempDir Path dir;
  private String image;
  private Process controller;

  @AfterEach
  void killController() throws InterruptedException {
    if (controller != null) {
      controller.destroyForcibly().waitFor();
    }
  }

  @Test
  void everyHandshakeSucceedsAndTheOldRootIsGoneAtTheEnd() throws Exception {
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    image = cluster.pods(Role.CONTROLLER).get(0).getSpec().getContainers().get(0).getImage();
    cluster
        .kubectl(
            "-n",
            cluster.namespace(),
            "scale",
            "deployment",
            cluster.release() + "-controller",
            "--replicas=0")
        .orThrow();
    await().atMost(PodCluster.POD_TIME).until(() -> cluster.pods(Role.CONTROLLER).isEmpty());
    String home = cluster.createNamespace("home");
    for (String team : List.of("servers", "clients-a", "clients-b")) {
      giveProgram(cluster.createNamespace(team));
    }
    OpensslCa old = OpensslCa.root(dir);
    OpensslCa oldLeaf = old.leaf();
    for (String order : ORDERS) {
      cluster.putSecret(home, order, old.secretFor(oldLeaf));
      applyClusterSecrets(order);
    }
    restartController();
    ORDERS.forEach(
        order -> List.of("-roots", "-tls").forEach(suffix -> cluster.awaitReady(order + suffix)));
    List<String> clients = startPods(old);
    awaitResults(
        Stream.concat(clients.stream(), Stream.of("outsider")).toList(), serialOf(oldLeaf));
    OpensslCa root = OpensslCa.root(dir);
    OpensslCa leaf = root.intermediate().leaf();

    cluster.putSecret(home, "together", root.secretFor(leaf));
    cluster.putSecret(home, "root-first", root.secretFor(oldLeaf));
    cluster.putSecret(home, "leaf-first", old.secretFor(leaf));
    cluster.awaitReason("leaf-first-tls", "WaitingForTrust");
    killOnce("both roots are out", () -> bundle("root-first").contains(root.certificate()));
    cluster.putSecret(home, "root-first", root.secretFor(leaf));
    cluster.putSecret(home, "leaf-first", root.secretFor(leaf));
    killOnce("a client restarts", () -> generation("clients-b", "together") > 1);
    killOnce(
        "the new leaf is out",
        () -> cluster.values(cluster.name("servers"), "together-tls").containsValue(leaf.chain()));
    killOnce("a server restarts", () -> generation("servers", "together") > 1);
    killOnce("the old root is dropped", () -> bundle("together").equals(root.certificate()));

    for (String order : ORDERS) {
      await().atMost(PodCluster.POD_TIME).until(() -> bundle(order).equals(root.certificate()));
      cluster.plugin().run("rollout", "status", order + "-roots", "--timeout=4m").orThrow();
    }
    awaitResults(clients, serialOf(leaf));
    awaitResults(List.of("outsider"), TlsPeer.REFUSED);
    assertThat(results())
        .filteredOn(line -> line.endsWith(TlsPeer.REFUSED))
        .containsOnly("outsider " + TlsPeer.REFUSED);
  }

  /** With one second of {@code retain}, only the need of it keeps the old root. */
  private void applyClusterSecrets(String order) {
    cluster.apply(
        """
        ---
        {apiVersion: clustersecret.io/v1, kind: ClusterSecret, metadata: {name: %s-roots}, matchNamespace: ['${test}-clients-'],
         sources: [{secretRef: {namespace: '${test}-home', name: %1$s}, keys: [ca.crt]}], target: {kind: ConfigMap, keys: [bundle.pem]},
         computed: {bundle.pem: {bundle: {from: [ca.crt], retain: 1s}}}, rollout: {restart: All}}
        ---
        {apiVersion: clustersecret.io/v1, kind: ClusterSecret, metadata: {name: %1$s-tls}, matchNamespace: ['${test}-servers'],
         sources: [{secretRef: {namespace: '${test}-home', name: %1$s}, keys: [tls.crt, tls.key]}],
         safeguards: {trustedBy: %1$s-roots}, rollout: {restart: All}}
        """
            .formatted(order));
  }

  /**
   * Returns the clients that we restart. One more, the outsider, keeps the old root, and so shows
   * that a refusal is seen.
   */
  private List<String> startPods(OpensslCa old) {
    String recorder = serve("recorder", "emptyDir: {}", "recorder");
    List<String> clients = new ArrayList<>();
    for (String order : ORDERS) {
      String server = serve(order, "secret: {secretName: " + order + "-tls}", "server");
      boolean first = order.equals(ORDERS.get(0));
      for (String team : first ? List.of("clients-a", "clients-b") : List.of("clients-a")) {
        clients.add(team + "/" + order);
        deploy(
            team,
            order,
            "configMap: {name: " + order + "-roots}",
            "client",
            team + "/" + order,
            server,
            recorder);
      }
      if (first) {
        cluster
            .store(Kind.CONFIG_MAP)
            .put(cluster.name("servers"), "old", Map.of("bundle.pem", old.certificate()));
        deploy(
            "servers",
            "outsider",
            "configMap: {name: old}",
            "client",
            "outsider",
            server,
            recorder);
      }
    }
    return clients;
  }

  /** Returns the address of its Service. */
  private String serve(String name, String volume, String role) {
    deploy("servers", name, volume, role);
    cluster
        .kubectl(
            "-n", cluster.name("servers"), "expose", "deployment", name, "--port=" + TlsPeer.PORT)
        .orThrow();
    cluster
        .kubectl(
            "-n",
            cluster.name("servers"),
            "rollout",
            "status",
            "deployment/" + name,
            "--timeout=4m")
        .orThrow();
    return cluster
        .client()
        .services()
        .inNamespace(cluster.name("servers"))
        .withName(name)
        .get()
        .getSpec()
        .getClusterIP();
  }

  private void deploy(String team, String name, String volume, String... arguments) {
    String probe =
        arguments.length == 1
            ? "readinessProbe: {periodSeconds: 1, tcpSocket: {port: " + TlsPeer.PORT + "}},"
            : "";
    cluster.apply(
        """
        ---
        {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: '${test}-%s', name: %s}, spec: {selector: {matchLabels: {app: %2$s}},
         template: {metadata: {labels: {app: %2$s}}, spec: {
          volumes: [{name: files, %s}, {name: program, configMap: {name: program, items: [{key: class, path: %s}]}}],
          containers: [{name: peer, image: '%s', imagePullPolicy: IfNotPresent, %s
           command: [java, '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', -Xmx32m, -cp, /program, %s, %s],
           volumeMounts: [{name: files, mountPath: /files}, {name: program, mountPath: /program}]}]}}}}
        """
            .formatted(
                team,
                name,
                volume,
                PROGRAM,
                image,
                probe,
                TlsPeer.class.getName(),
                String.join(", ", arguments)));
  }

  private void giveProgram(String namespace) throws IOException {
    try (InputStream in = TlsPeer.class.getResourceAsStream("/" + PROGRAM)) {
      cluster.apply(
          "---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: program}, binaryData: {class: '%s'}}"
              .formatted(namespace, Base64.getEncoder().encodeToString(in.readAllBytes())));
    }
  }

  private void killOnce(String step, Callable<Boolean> reached)
      throws IOException, InterruptedException {
    await(step).atMost(PodCluster.POD_TIME).until(reached);
    restartController();
  }

  private void restartController() throws IOException, InterruptedException {
    killController();
    ProcessBuilder builder = new ProcessBuilder(Project.java("controller"));
    builder
        .environment()
        .putAll(
            Map.of(
                "KUBECONFIG",
                cluster.kubeconfig().file().toString(),
                "POD_NAMESPACE",
                cluster.namespace(),
                "POD_NAME",
                "outside",
                "METRICS_ADDRESS",
                "127.0.0.1:0"));
    controller =
        builder
            .redirectErrorStream(true)
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(
                    Project.root().resolve("e2e/target/rollover-controller.log").toFile()))
            .start();
  }

  private String bundle(String order) {
    return cluster
        .store(Kind.CONFIG_MAP)
        .values(cluster.name("clients-a"), order + "-roots")
        .get("bundle.pem");
  }

  private long generation(String team, String name) {
    return cluster
        .client()
        .apps()
        .deployments()
        .inNamespace(cluster.name(team))
        .withName(name)
        .get()
        .getMetadata()
        .getGeneration();
  }

  private void awaitResults(List<String> clients, String result) {
    await()
        .atMost(PodCluster.POD_TIME)
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () ->
                assertThat(results())
                    .containsAll(clients.stream().map(name -> name + " " + result).toList()));
  }

  private List<String> results() {
    return cluster
        .kubectl("-n", cluster.name("servers"), "logs", "deployment/recorder")
        .orThrow()
        .out()
        .lines()
        .toList();
  }

  private static String serialOf(OpensslCa leaf) {
    String line =
        Command.of(List.of("openssl", "x509", "-noout", "-serial"))
            .withInput(leaf.certificate())
            .run()
            .orThrow()
            .out();
    return new BigInteger(line.strip().substring("serial=".length()), 16).toString(16);
  }
}
