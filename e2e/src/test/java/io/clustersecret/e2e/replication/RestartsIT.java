package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.sandbox.Log;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restarts of consumers, with Kubernetes' own workload controllers. */
class RestartsIT extends RolloutScenario {
  private static final String ALL = "rollout: {restart: All, maxRestarts: 20}\n";
  private static final String APP = "containers: [{name: app, image: app}]";

  @Test
  void everyWayOfUsingACopyGivesExactlyOneRestartForOneRotation() {
    String a = cluster.createNamespace("a");
    cluster.apply("---\n{apiVersion: v1, kind: Node, metadata: {name: '${test}'}}");
    applyReady(match("a") + data(1) + ALL);
    awaitTheNextSecond(a);
    String workloads =
        deployment(a, "env-from")
            + workload(
                "Deployment",
                a,
                "env",
                "",
                "",
                "containers: [{name: app, image: app, env: [{name: T, valueFrom: {secretKeyRef: {name: COPY, key: token}}}]}]")
            + workload(
                "Deployment",
                a,
                "init",
                "",
                "",
                APP
                    + ", "
                    + ENV_FROM
                        .replace("containers", "initContainers")
                        .replace("name: app", "name: init"))
            + workload(
                "StatefulSet",
                a,
                "volume",
                "",
                "",
                APP + ", volumes: [{name: v, secret: {secretName: COPY}}]")
            + workload(
                "DaemonSet",
                a,
                "projected",
                "",
                "",
                APP + ", volumes: [{name: v, projected: {sources: [{secret: {name: COPY}}]}}]")
            + workload("Deployment", a, "pull", "", "", APP + ", imagePullSecrets: [{name: COPY}]")
            + workload(
                "Deployment",
                a,
                "other-kind",
                "",
                "",
                ENV_FROM.replace("secretRef", "configMapRef"));
    deploy(workloads);
    applyReady(match("a") + data(1) + ALL + "target: {labels: {a: b}}");
    awaitConsumers("Current");
    assertThat(restarts().values()).containsOnly(0);

    setToken(2);
    awaitConsumers("Current");

    Map<String, Integer> once =
        Map.of(
            "env-from",
            1,
            "env",
            1,
            "init",
            1,
            "volume",
            1,
            "projected",
            1,
            "pull",
            0,
            "other-kind",
            0);
    assertThat(restarts()).isEqualTo(once);
    assertThat(items("/api/v1/pods").filter(pod -> pod.at("/metadata/annotations").has(RESTARTED)))
        .hasSize(5);
    cluster.apply(workloads, "--server-side");
    awaitQuiet();
    assertThat(restarts()).isEqualTo(once);
    assertThat(cluster.kubectl("-n", a, "get", "events", "--field-selector=reason=Restarted").out())
        .contains("deployment/env ", "the data of the Secret " + name() + " has changed");
    cluster.kubectl("delete", "node", "${test}").orThrow();
  }

  @Test
  @Tag("long")
  void soDoesAConfigMap() {
    cluster.useKind(Kind.CONFIG_MAP);
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1) + ALL);
    awaitTheNextSecond(a);
    deploy(workload("Deployment", a, "web", "", "", ENV_FROM.replace("secretRef", "configMapRef")));

    setToken(2);

    awaitConsumers("Current");
    assertThat(restarts()).isEqualTo(Map.of("web", 1));
  }

  @Test
  @Tag("long")
  void whatIsLeftAloneIsReportedAndOptingInRestartsOnlyWhatIsStale() {
    String a = cluster.createNamespace("a");
    String optIn = "clustersecret.io/restart: 'true'";
    applyReady(match("a") + data(1) + "rollout: {restart: OptIn}");
    awaitTheNextSecond(a);
    deploy(
        deployment(a, "silent")
            + workload("Deployment", a, "paused", optIn, "", ENV_FROM)
            + workload(
                "StatefulSet",
                a,
                "on-delete",
                optIn,
                "updateStrategy: {type: OnDelete},",
                ENV_FROM));
    cluster.kubectl("-n", a, "rollout", "pause", "deployment/paused").orThrow();
    cluster.apply(
        "---\n{apiVersion: batch/v1, kind: Job, metadata: {namespace: %s, name: job}, spec: {template: {spec: {restartPolicy: Never, %s}}}}"
            .formatted(a, ENV_FROM.replace("COPY", name())));
    await()
        .until(
            () ->
                items("/api/v1/pods")
                        .filter(pod -> pod.at("/status/phase").asText().equals("Running"))
                        .count()
                    == 4);

    setToken(2);

    assertThat(awaitConsumers("Stale"))
        .contains(
            "/silent (not opted in)",
            "/paused (paused)",
            "/on-delete (its strategy is OnDelete)",
            "/job (a Job cannot be restarted)");
    awaitTheNextSecond(a);
    deploy(deployment(a, "later"));
    cluster
        .kubectl(
            "-n", a, "annotate", "deployment", "later", "silent", "clustersecret.io/restart=true")
        .orThrow();
    awaitStatus(
        status ->
            assertThat(status.at("/conditions/1/message").asText()).startsWith("3 consumers"));
    awaitQuiet();
    assertThat(workloads())
        .filteredOn(workload -> workload.restarted() != null)
        .map(Workload::name)
        .containsExactly("silent");
  }

  @Test
  void aPodThatOnlyWaitedForTheCopyIsNotRestarted() {
    String a = cluster.createNamespace("a");
    kubelet.hold(pod -> true);
    cluster.apply(deployment(a, "web"));
    await().until(() -> items("/api/v1/pods").count() == 1);

    applyReady(match("a") + data(1) + ALL);

    awaitConsumers("Current");
    assertThat(restarts()).isEqualTo(Map.of("web", 0));
  }

  @Test
  @Tag("long")
  void
      aRotationWhileTheControllerIsDownAndLeadersKilledInMidRestartGiveOneRestartEachWithinTheLimit()
          throws Exception {
    List<String> namespaces =
        IntStream.range(0, 5).mapToObj(i -> cluster.createNamespace("a" + i)).toList();
    String home = cluster.createNamespace("home");
    cluster.putSecret(home, "source", token(1));
    applyReady(match("a") + valueFrom(home, "source") + "rollout: {restart: All, maxRestarts: 3}");
    namespaces.forEach(this::awaitTheNextSecond);
    deploy(
        IntStream.range(0, 50)
            .mapToObj(i -> deployment(namespaces.get(i % 5), "web-" + i))
            .collect(Collectors.joining()));
    awaitConsumers("Current");
    AtomicLong most = new AtomicLong();

    cluster.controller().kill();
    String version = version(cluster.putSecret(home, "source", token(2)));
    try (var watcher =
        repeatedly(
            round ->
                most.accumulateAndGet(
                    workloads().stream().filter(workload -> !workload.rolledOut()).count(),
                    Math::max))) {
      for (int done : List.of(4, 20)) {
        cluster.controller().start();
        await()
            .until(() -> restarts().values().stream().filter(count -> count > 0).count() >= done);
        cluster.controller().kill();
      }
      cluster.controller().start();
      // As the manual has it.
      cluster
          .kubectl(
              "wait",
              "csec/" + name(),
              "--timeout=2m",
              "--for=jsonpath={.status.sourceVersions." + home + "/source}=" + version)
          .orThrow();
      cluster
          .kubectl("wait", "csec/" + name(), "--timeout=2m", "--for=condition=ConsumersCurrent")
          .orThrow();
      assertThat(items("/api/v1/pods"))
          .hasSize(50)
          .allMatch(pod -> pod.at("/metadata/annotations").has(RESTARTED));
    }

    assertThat(most).hasValueBetween(1, 3);
    assertThat(restartController()).isZero();
    assertThat(restarts().values()).hasSize(50).containsOnly(1);
  }

  @Test
  @Tag("long")
  void aTenantThatNeverBecomesReadyGoesLastOnceItsRestartsTimeOut() {
    String broken = cluster.createNamespace("a-broken");
    String well = cluster.createNamespace("a-well");
    applyReady(match("a") + data(1) + "rollout: {restart: OptIn, maxRestarts: 2, timeout: 5s}");
    List.of(broken, well).forEach(this::awaitTheNextSecond);
    deploy(
        IntStream.range(0, 20)
                .mapToObj(
                    i ->
                        workload(
                            "Deployment",
                            broken,
                            "broken-" + i,
                            "clustersecret.io/restart: 'true'",
                            "",
                            ENV_FROM))
                .collect(Collectors.joining())
            + deployment(well, "web"));
    kubelet.hold(pod -> pod.getMetadata().getNamespace().equals(broken));

    setToken(2);
    await().until(() -> restarts().values().stream().filter(count -> count > 0).count() >= 2);
    cluster
        .kubectl("-n", well, "annotate", "deployment", "web", "clustersecret.io/restart=true")
        .orThrow();
    Instant optedIn = Instant.now();

    Instant served =
        await()
            .until(
                () ->
                    workloads().stream()
                        .filter(each -> each.name().equals("web"))
                        .findAny()
                        .orElseThrow()
                        .restarted(),
                Objects::nonNull)
            .at()
            .instant();
    assertThat(
            workloads().stream()
                .filter(each -> each.namespace().equals(broken) && each.restarted() != null)
                .map(each -> each.restarted().at().instant()))
        .filteredOn(at -> at.isAfter(optedIn.plusSeconds(2)) && at.isBefore(served))
        .as("turns taken ahead of the other namespace")
        .isEmpty();
    assertThat(awaitConsumers("RestartFailed"))
        .contains("its restart is not complete within the timeout");
  }

  @ParameterizedTest
  @ValueSource(ints = {60, -60})
  @Tag("long")
  void aControllerWhoseClockIsAMinuteOffRestartsOnce(int seconds) {
    Path library =
        Arrays.stream(System.getenv("PATH").split(":"))
            .map(dir -> Path.of(dir, "libfaketimeMT.so.1"))
            .filter(Files::exists)
            .findFirst()
            .orElseThrow(
                () ->
                    new AssertionError(
                        "libfaketimeMT.so.1 is in no directory of the PATH; see hack/get-debian-tools"));
    cluster
        .controller()
        .set("LD_PRELOAD", library.toString())
        .set("FAKETIME", "%+d".formatted(seconds))
        .set("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        .set("FAKETIME_FORCE_MONOTONIC_FIX", "0")
        .restart();
    String a = cluster.createNamespace("a");
    Instant itsTime =
        Instant.parse(applyReady(match("a") + data(1) + ALL).path("lastSyncTime").asText());
    assertThat(Duration.between(Instant.now(), itsTime).toSeconds())
        .isBetween(seconds - 20L, seconds + 20L);
    awaitTheNextSecond(a);
    deploy(deployment(a, "web"));

    setToken(2);

    awaitConsumers("Current");
    awaitQuiet();
    assertThat(restarts()).isEqualTo(Map.of("web", 1));
  }

  @Test
  @Tag("long")
  void aSourceThatChangesEverySecondMakesOneReplicaSetAMinuteAndTheLastChangeIsNotMissed()
      throws Exception {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(0) + ALL);
    awaitTheNextSecond(a);
    deploy(deployment(a, "web"));

    // Several changes fall into each second, and into the second of the restart too.
    try (var flapping = repeatedly(round -> setToken(round / 5))) {
      await().until(() -> restarts().get("web") == 1);
      await().during(Duration.ofSeconds(5)).until(() -> restarts().get("web") == 1);
    }
    setToken("last");
    await().atMost(Duration.ofMinutes(2)).until(() -> restarts().get("web") == 2);
    awaitConsumers("Current");

    List<Instant> made =
        items("/apis/apps/v1/replicasets")
            .map(set -> Instant.parse(set.at("/metadata/creationTimestamp").asText()))
            .sorted()
            .toList();
    assertThat(made).hasSize(3);
    assertThat(Duration.between(made.get(1), made.get(2)))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(58));
  }

  @Test
  @Tag("long")
  void noWorkloadIsLookedAtUntilAClusterSecretAsksForIt() {
    cluster.createNamespace("a");
    cluster.controller().stop();
    Log log = cluster.controllerLog().mark();
    cluster.controller().start();

    applyReady(match("a") + data(1));
    assertThat(log.text()).doesNotContain("/apis/apps", "/apis/batch", "/pods");
    assertThat(status().path("conditions")).hasSize(1);

    apply(match("a") + data(1) + "rollout: {}");
    awaitConsumers("Current");
    assertThat(log.text()).contains("/apis/apps/v1/deployments");
  }
}
