package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.ControlPlane;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Metrics;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Sources in a second real cluster, which is registered by the commands of the manual. */
@Tag("long")
class RemoteSourcesIT extends Scenario {
  private static final String SOURCE =
      "sources: [{secretRef: {cluster: hub, namespace: certs, name: wildcard}}]\n";
  private static final String REVOKING = "missingSourcePolicy: Delete\n";

  private static Sandbox hub;

  private final Set<String> tokens = new HashSet<>();
  private Guide guide;
  private String a;

  @BeforeAll
  static void startTheHub() {
    Path dir = Project.root().resolve("e2e/target/sandboxes/hub");
    Sandbox.down(dir);
    Disk.deleteTree(dir);
    hub = new Sandbox(dir, Settings.DEFAULT);
    hub.install();
    inHub("create", "namespace", "certs");
  }

  @AfterAll
  static void stopTheHub() {
    hub.close();
  }

  @BeforeEach
  void register(@TempDir Path dir) throws IOException {
    a = cluster.createNamespace("a");
    rotate(1);
    guide = new Guide("remote.md", cluster, dir).set("HUB", hub.kubeconfig().file());
    guide.run("Grant access there", 0);
    renew();
  }

  @AfterEach
  void noTokenLeaked() {
    hub.controlPlane().signalApiServer("CONT");
    hub.controlPlane().startApiServer();
    inHub(
        "-n",
        "certs",
        "delete",
        "serviceaccount,role,rolebinding",
        "spoke-1",
        "--ignore-not-found");
    String outlets =
        String.join(
            "\n",
            cluster.controllerLog().text(),
            cluster.webhookLog().text(),
            cluster.client().raw("/api/v1/events"),
            cluster.client().raw(Paths.CLUSTER_SECRETS),
            cluster.controller().metrics().text());
    unregister();
    assertThat(outlets).doesNotContain(tokens);
  }

  @Test
  void aRotationArrivesByWatchWithATokenForThatOneSecretAndNothingElseIsSentAtRest() {
    useShortWatches();
    String team = "team-" + cluster.prefix();
    cluster.kubectl("create", "namespace", team).orThrow();
    guide.run("Use it", 0);
    cluster.awaitValues(team, "wildcard", token(1));
    assertThat(
            hub.kubeconfig()
                .kubectl()
                .run(
                    "auth",
                    "can-i",
                    "get",
                    "secret/other",
                    "-n",
                    "certs",
                    "--as=system:serviceaccount:certs:spoke-1")
                .out())
        .startsWith("no");

    String version = rotate(2);
    cluster.awaitValues(team, "wildcard", token(2));
    await()
        .until(
            () ->
                cluster
                    .clusterSecret("wildcard")
                    .path("status")
                    .path("sourceVersions")
                    .path("cluster:hub:certs/wildcard")
                    .asText()
                    .equals(version));
    assertThat(cluster.plugin().run("rollout", "status", "wildcard").orThrow().out())
        .contains("is complete");

    ApiRequests before = ApiRequests.read(hub.client());
    await()
        .until(() -> ApiRequests.read(hub.client()).since(before).count("WATCH", "secrets") >= 3);
    ApiRequests atRest = ApiRequests.read(hub.client()).since(before);
    assertThat(
            atRest.count("GET", "secrets")
                + atRest.count("LIST", "secrets")
                + atRest.writes("secrets"))
        .isZero();
    assertThat(remoteUp()).containsExactly(1.0);

    deleteClusterSecret("wildcard");
    await().until(() -> remoteUp().isEmpty());
    await("its watch ends")
        .until(
            () ->
                new Metrics(hub.client().raw("/metrics"))
                        .sum(
                            "apiserver_longrunning_requests",
                            "resource",
                            "secrets",
                            "scope",
                            "resource")
                    == 0);
  }

  @Test
  void noOutageRevokesACopyOrHoldsUpALocalClusterSecretAndEachHeals() {
    useShortWatches();
    applyReady(match("a") + SOURCE + REVOKING);
    String uid = uid(copy(a));
    ControlPlane plane = hub.controlPlane();

    outage(2, "no answer from the API server", plane::killApiServer, plane::startApiServer);
    outage(
        3,
        "cannot read the Secret certs/wildcard in the cluster hub",
        () -> plane.signalApiServer("STOP"),
        () -> plane.signalApiServer("CONT"));
    outage(4, "the cluster hub is not registered", this::unregister, this::renew);
    outage(
        5,
        "403 (Forbidden); grant get, list and watch",
        () -> inHub("-n", "certs", "delete", "rolebinding", "spoke-1"),
        () ->
            inHub(
                "-n",
                "certs",
                "create",
                "rolebinding",
                "spoke-1",
                "--role=spoke-1",
                "--serviceaccount=certs:spoke-1"));
    outage(
        6,
        "(401); renew them",
        () -> inHub("-n", "certs", "delete", "serviceaccount", "spoke-1"),
        () -> {
          inHub("-n", "certs", "create", "serviceaccount", "spoke-1");
          renew();
        });

    assertThat(uid(copy(a))).isEqualTo(uid);
  }

  @Test
  void aSourceThatTheOtherClusterSaysIsGoneIsMissing() {
    applyReady(match("a") + SOURCE + REVOKING);

    inHub("-n", "certs", "delete", "secret", "wildcard");
    awaitNoCopy(a);
    assertThat(cluster.awaitReason(name(), "SourceNotFound").at("/conditions/0/message").asText())
        .contains("certs/wildcard in the cluster hub");

    rotate(2);
    awaitToken(a, 2);
  }

  @Test
  void neitherARenewedTokenNorANewLeaderWritesACopy() {
    applyReady(match("a") + SOURCE);
    String version = version(copy(a));
    ApiRequests before = ApiRequests.read(hub.client());

    renew();
    await("the new token is used")
        .until(() -> ApiRequests.read(hub.client()).since(before).count("GET", "secrets") > 0);
    awaitQuiet();
    long writes = writes();
    cluster.controller().restart();
    await().until(() -> cluster.controller().metrics().sum("clustersecret_ready") == 1);

    assertThat(writes()).isEqualTo(writes);
    assertThat(version(copy(a))).isEqualTo(version);
  }

  @Test
  void aKubeconfigThatWouldRunOrReadSomethingIsRefusedByName(@TempDir Path dir) {
    applyReady(match("a") + SOURCE + REVOKING);
    String good = cluster.values(Sandbox.NAMESPACE, "hub").get("kubeconfig");
    Path ran = dir.resolve("ran");
    Path tokenFile = dir.resolve("token");
    Disk.write(tokenFile, tokens.iterator().next());
    String token = "token: \"[^\"]+\"";
    Map<String, String> refused =
        Map.of(
            "exec would run",
                good.replaceFirst(
                    token,
                    "exec: {apiVersion: client.authentication.k8s.io/v1, command: touch, args: ['"
                        + ran
                        + "']}"),
            "tokenFile is a file's path",
                good.replaceFirst(token, "tokenFile: '" + tokenFile + "'"),
            "insecure-skip-tls-verify skips",
                good.replaceFirst(
                    "certificate-authority-data: .*", "insecure-skip-tls-verify: true"));

    refused.forEach(
        (words, kubeconfig) -> {
          cluster.putSecret(Sandbox.NAMESPACE, "hub", Map.of("kubeconfig", kubeconfig));
          awaitUnreachable(words);
          assertThat(
                  cluster
                      .apply(
                          manifest(cluster.name("other"), match("a") + SOURCE), "--dry-run=server")
                      .err())
              .contains(words);
        });

    assertThat(ran).doesNotExist();
    assertToken(a, 1);
    assertThat(cluster.plugin().run("why", name(), "-n", a).orThrow().out()).contains("is refused");
  }

  @Test
  void anAuthorWhoMayNotGetTheRegistrationCannotUseItOrTellWhetherItExists() {
    cluster.createAuthor();
    // The right to a local Secret of that name is no right to the other cluster's.
    cluster
        .kubectl(
            "-n", a, "create", "rolebinding", "${test}", "--clusterrole=edit", "--user=${test}")
        .orThrow();
    String manifest = manifest(name(), match("a") + SOURCE.replace("certs", a));

    String registered =
        await()
            .until(
                () -> cluster.tryApply(manifest, "--as=${test}").err(),
                refusal -> refusal.contains("may not get the Secret clustersecret/hub"));
    unregister();
    assertThat(cluster.tryApply(manifest, "--as=${test}").err()).isEqualTo(registered);

    cluster
        .kubectl(
            "-n",
            Sandbox.NAMESPACE,
            "create",
            "role",
            "${test}",
            "--verb=get",
            "--resource=secrets",
            "--resource-name=hub")
        .orThrow();
    cluster
        .kubectl(
            "-n",
            Sandbox.NAMESPACE,
            "create",
            "rolebinding",
            "${test}",
            "--role=${test}",
            "--user=${test}")
        .orThrow();
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.tryApply(manifest, "--as=${test}", "--dry-run=server").err())
                    .contains("Warning: sources[0]: the cluster hub is not registered"));
  }

  @Test
  void aRemoteSourceWithTheNamespaceNameAndMarksOfALocalCopyIsNoCycleAndNoConflict() {
    String reader = cluster.name("reader");
    cluster.kubectl("create", "namespace", "certs").orThrow();
    inHub(
        "-n",
        "certs",
        "annotate",
        "secret",
        "wildcard",
        "clustersecret.io/owner=" + name(),
        "clustersecret.io/place=certs/wildcard");

    applyReady("matchNamespace: [certs$]\ntarget: {name: wildcard}\n" + SOURCE);
    cluster.apply(manifest(reader, match("a") + valueFrom("certs", "wildcard")));
    rotate(2);

    cluster.awaitValues(a, reader, token(2));
    assertThat(cluster.awaitReady(name()).path("synced").asInt()).isOne();
    awaitFinalizers("certs", FINALIZER);
    deleteClusterSecret(name());
    cluster.awaitNoSecret("certs", "wildcard");
  }

  @Test
  void replaceNeverTakesARegistration() {
    Map<String, String> registration = cluster.values(Sandbox.NAMESPACE, "hub");

    apply(
        "matchNamespace: [clustersecret$]\ntarget: {name: hub}\nconflictPolicy: Replace\n"
            + SOURCE);

    cluster.awaitReason(name(), "Conflict");
    assertThat(cluster.values(Sandbox.NAMESPACE, "hub")).isEqualTo(registration);
  }

  private void outage(int round, String words, Runnable begin, Runnable end) {
    String version = version(copy(a));
    String local = cluster.name("local");
    begin.run();
    cluster.apply(manifest(local, match("a") + data(round)));
    cluster.awaitValues(a, local, token(round));
    awaitUnreachable(words);
    assertThat(remoteUp()).containsExactly(0.0);
    // Longer than a source must be missing before its copies go.
    await().during(Duration.ofMillis(2500)).until(() -> version(copy(a)).equals(version));

    end.run();
    rotate(round);
    awaitToken(a, round);
    cluster.awaitReady(name());
    assertThat(remoteUp()).containsExactly(1.0);
  }

  private void awaitUnreachable(String words) {
    awaitStatus(
        status ->
            assertThat(status.at("/conditions/0").toString()).contains("SourceUnreachable", words));
  }

  private void useShortWatches() {
    cluster.controller().set("WATCH_TIMEOUT", "3s").restart();
  }

  private void renew() {
    guide.run("Register the cluster", 0);
    String kubeconfig = cluster.values(Sandbox.NAMESPACE, "hub").get("kubeconfig");
    tokens.add(kubeconfig.split("\"", -1)[1]);
  }

  private void unregister() {
    deleteSecret(Sandbox.NAMESPACE, "hub");
  }

  private List<Double> remoteUp() {
    return cluster
        .controller()
        .metrics()
        .samples("clustersecret_remote_up", "remote", "hub")
        .stream()
        .map(Metrics.Sample::value)
        .toList();
  }

  /** Returns the source's new resourceVersion. */
  @TestFactory
  Stream<DynamicTest> aBadChangeThereIsHeldBack() {
    ObjectStore there = new ObjectStore(hub.client(), Kind.SECRET);
    return BadChange.all(Kind.SECRET).stream()
        .map(
            change ->
                DynamicTest.dynamicTest(
                    change.name(),
                    () -> {
                      deleteClusterSecret(name());
                      there.put("certs", "wildcard", change.before());
                      applyReady(match("a") + SOURCE);

                      there.put("certs", "wildcard", change.after());

                      assertThat(awaitRejection(change.cause())).contains("in the cluster hub");
                      assertThat(cluster.values(a, name())).isEqualTo(change.before());
                      there.put("certs", "wildcard", change.mended());
                      cluster.awaitValues(a, name(), change.mended());
                    }));
  }

  @Test
  void aWholePullSecretThereKeepsItsType() {
    inHub("-n", "certs", "delete", "secret", "wildcard");
    inHub(
        "-n",
        "certs",
        "create",
        "secret",
        "docker-registry",
        "wildcard",
        "--docker-username=u",
        "--docker-password=p");
    try {
      applyReady(match("a") + SOURCE);

      assertThat(copy(a).getType()).isEqualTo("kubernetes.io/dockerconfigjson");
    } finally {
      inHub("-n", "certs", "delete", "secret", "wildcard");
    }
  }

  private static String rotate(int version) {
    return version(
        new ObjectStore(hub.client(), Kind.SECRET).put("certs", "wildcard", token(version)));
  }

  private static void inHub(String... arguments) {
    hub.kubeconfig().kubectl().run(arguments).orThrow();
  }
}
