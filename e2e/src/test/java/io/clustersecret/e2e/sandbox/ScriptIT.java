package io.clustersecret.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** hack/sandbox, as a person runs it. */
@Tag("long")
class ScriptIT {
  // What hack/sandbox calls, less the rebuild, which would replace the jars under other tests.
  private static final Command SANDBOX =
      Command.of(Project.root().resolve("hack/e2e-main"))
          .with("--stale-ok", SandboxCommand.class.getName());

  @TempDir Path temporary;

  @AfterEach
  void stopWhatAFailureLeft() {
    Sandbox.down(dir());
  }

  @Test
  void upRestartsWhateverHasEndedAndDownStopsEverything() throws IOException {
    SANDBOX.run("up", dir().toString()).orThrow();
    assertThat(daemons()).hasSize(5).allMatch(Daemon::isRunning);
    for (String file : List.of("kubeconfig", "controller.kubeconfig", "control-plane/tokens.csv")) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(dir().resolve(file))))
          .isEqualTo("rw-------");
    }
    assertThat(
            Command.of(List.of("sh", "-c", ". \"$0\" && kubectl get --raw /readyz"))
                .run(dir().resolve("env").toString())
                .orThrow()
                .out())
        .isEqualTo("ok");
    assertThat(
            Command.of(List.of("sh", "-c", ". \"$0\" && kubectl clustersecret check"))
                .run(dir().resolve("env").toString())
                .orThrow()
                .out())
        .contains("checked: 0 errors");
    String webhook = Disk.read(dir().resolve("webhook.pid"));
    Daemon controller = new Daemon(dir(), "controller");
    assertThat(controller.process().orElseThrow().info().commandLine().orElseThrow())
        .as("a rebuild cannot change the jar under it")
        .contains("-jar " + dir());
    controller.kill();

    try (KubernetesClient client = new Kubeconfig(dir().resolve("kubeconfig")).newClient()) {
      ApiRequests before = ApiRequests.read(client);
      SANDBOX.withEnvironment("LOG_FORMAT", "json").run("up", dir().toString()).orThrow();
      assertThat(
              ApiRequests.read(client)
                  .since(before)
                  .writes("secrets", "clustersecrets", "namespaces"))
          .isZero();
    }
    assertThat(controller.log().tail(1)).startsWith("{");
    assertThat(dir().resolve("webhook.pid")).hasContent(webhook);

    List<Long> pids =
        daemons().stream().map(daemon -> daemon.process().orElseThrow().pid()).toList();
    SANDBOX.run("down", dir().toString()).orThrow();
    assertEnded(pids);

    SANDBOX.run("up", dir().toString()).orThrow();
    assertThat(daemons()).hasSize(5).allMatch(Daemon::isRunning);
  }

  @Test
  void aFailedStartSaysWhyAndLeavesNoProcess() {
    Command.Result up = SANDBOX.withEnvironment("WORKERS", "many").run("up", dir().toString());

    assertThat(up.exitCode()).isEqualTo(1);
    assertThat(up.err()).contains("controller ended before it could become ready", "--workers");
    assertThat(daemons()).hasSize(5).noneMatch(Daemon::isRunning);
  }

  @Test
  void aGivenClusterIsUsedAndOutlivesTheSandbox() {
    try (Sandbox other = new Sandbox(temporary.resolve("other"), Settings.DEFAULT)) {
      other.controlPlane().startApiServer();

      SANDBOX
          .run("up", dir().toString(), "--kubeconfig", other.kubeconfig().file().toString())
          .orThrow();

      assertThat(daemons()).map(Daemon::name).containsExactlyInAnyOrder("controller", "webhook");
      SANDBOX.run("down", dir().toString()).orThrow();
      assertThat(daemons()).isEmpty();
      assertThat(ClusterSecrets.in(other.client()).list().getItems()).isEmpty();
    }
  }

  @Test
  void aClusterThatIsNotOnLoopbackIsRefused() {
    Kubeconfig remote = new Kubeconfig(temporary.resolve("remote"));
    remote.write(Kubeconfig.cluster(URI.create("https://cluster.invalid:6443"), ""), "token");

    Command.Result up =
        SANDBOX.run("up", dir().toString(), "--kubeconfig", remote.file().toString());

    assertThat(up.exitCode()).isEqualTo(1);
    assertThat(up.err()).contains("https://cluster.invalid:6443, which is not on loopback");
  }

  @Test
  void theDemoShowsCopiesRotationsRejectionsAndARollover() {
    assertThat(SANDBOX.run("demo").orThrow().out())
        .containsPattern("team-c/registry .*\"rotated\"")
        .doesNotContain("other/registry")
        .containsPattern(
            "(?s)orders-staging/orders-db +new\\s+orders-prod/orders-db +old.*orders-prod/orders-db +new")
        .containsPattern(
            "(?s)DataRejected.*WaitingForTrust.*trust: new root, old root +the server's issuer: new root.*trust: new root +the")
        .contains("\"*-qa\" is a glob", "this edit would revoke 2 of 2 copies");
  }

  @Test
  void anInterruptedDemoLeavesNoProcess() throws IOException {
    Process demo =
        new ProcessBuilder(SANDBOX.with("demo").words())
            .redirectErrorStream(true)
            .redirectOutput(temporary.resolve("demo.log").toFile())
            .start();
    try {
      List<Long> started =
          await()
              .atMost(Duration.ofMinutes(5))
              .until(
                  () -> demo.descendants().map(ProcessHandle::pid).toList(),
                  pids -> pids.size() >= 5);

      // The JVM treats SIGINT alike, but a build that runs in the background ignores that one.
      demo.destroy();

      assertThat(demo.onExit()).succeedsWithin(Duration.ofMinutes(1));
      assertEnded(started);
    } finally {
      demo.destroy();
    }
  }

  private Path dir() {
    return temporary.resolve("a sandbox");
  }

  private List<Daemon> daemons() {
    return Stream.of(dir(), ControlPlane.stateIn(dir()))
        .flatMap(dir -> Daemon.allIn(dir).stream())
        .toList();
  }

  /** An orphan may stay a zombie for a while, and has no command by then. */
  private static void assertEnded(List<Long> pids) {
    assertThat(pids)
        .allMatch(
            pid -> ProcessHandle.of(pid).flatMap(process -> process.info().command()).isEmpty());
  }
}
