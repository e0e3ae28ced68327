package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restarts over long stretches of time. The test plays the workload controller. */
class RestartsTest extends TermRig {
  private static final String SPEC =
      "spec: {containers: [{name: 'app', envFrom: [{secretRef: {name: 'db'}}]}]}";
  private static final String ROLLOUT = "rollout: {restart: 'All', maxRestarts: 2, timeout: '2m'}";

  private int round;

  @BeforeEach
  void deliver() {
    namespaces("a", "b");
    rotate();
    runFor(Duration.ofSeconds(3));
  }

  @Test
  void aSourceThatChangesEverySecondRestartsAWorkloadOnceAMinute() {
    deploy("a", "web");
    int restarts = 0;

    for (int second = 0; second < 150; second++) {
      rotate();
      runFor(Duration.ofSeconds(1));
      for (String name : restarted()) {
        restarts++;
        finish(name, true);
      }
    }

    assertThat(restarts).isEqualTo(3);
  }

  @Test
  void aTenantThatNeverBecomesReadyHoldsUpAnotherForOneTimeoutAtMost() {
    IntStream.range(0, 20).forEach(i -> deploy("a", "broken-" + i));
    api.always("PATCH /api/v1/namespaces/b/secrets", ApiFailure.Reason.ServerError);
    IntStream.range(0, 4).forEach(i -> deploy("b", "web-" + i));
    rotate();
    runFor(Duration.ofSeconds(3));
    assertThat(restarted()).hasSize(2).allSatisfy(name -> finish(name, false));
    api.endFaults();

    runFor(Duration.ofSeconds(110));
    assertThat(restarted()).isEmpty();
    changeLeader();
    runFor(Duration.ofSeconds(10));

    for (int turn = 0; turn < 2; turn++) {
      assertThat(restarted())
          .hasSize(2)
          .allMatch(name -> name.startsWith("b/"))
          .allSatisfy(name -> finish(name, true));
      runFor(Duration.ofSeconds(2));
    }
    assertThat(status("db").at("/conditions/1/reason").asText()).isEqualTo("RestartFailed");
  }

  @Test
  void aRestartThatSomeoneRevertsIsReportedAndNotRepeated() {
    deploy("a", "web");
    rotate();
    runFor(Duration.ofSeconds(3));
    assertThat(restarted()).hasSize(1);

    api.objects.get(path("a/web")).withObject("/spec/template").remove("metadata");
    finish("a/web", false);
    runFor(Duration.ofMinutes(3));

    assertThat(restarted()).isEmpty();
    assertThat(status("db").at("/conditions/1/message").asText())
        .contains("someone has reverted its restart");
  }

  @Test
  void aSourceThatKeepsChangingDoesNotKeepTheSlotsWithOneTenant() {
    IntStream.range(0, 2).forEach(i -> deploy("a", "broken-" + i));
    rotate();
    runFor(Duration.ofSeconds(3));
    restarted().forEach(name -> finish(name, false));
    deploy("b", "web");
    List<String> all = new ArrayList<>();

    for (int i = 0; i < 13; i++) {
      rotate();
      runFor(Duration.ofSeconds(10));
      restarted().stream().peek(name -> finish(name, false)).forEach(all::add);
    }

    assertThat(all).contains("b/web");
  }

  @Test
  void aConsumerThatWasNeverRestartedAndDoesNotComeUpHaltsItsStage() {
    String staged = ROLLOUT.replace("}", ", stages: [{name: 'first', matchNamespace: ['a']}]}");
    apply("db", "stringData: {token: 'one'}, " + staged);
    runFor(Duration.ofSeconds(3));
    deploy("a", "web");
    api.objects.remove(Paths.namespace("a") + "/pods/web");
    finish("a/web", false);

    apply("db", "stringData: {token: 'two'}, " + staged);
    runFor(Duration.ofSeconds(130));

    assertThat(ready("db"))
        .startsWith("Halted")
        .contains("a/web (not rolled out within the timeout)");
    assertThat(token("b", "db")).isEqualTo("one");
  }

  @Test
  void aFixRestartsTheWorkloadsThatTheBadValueBrokeWithoutWaitingForTheirTimeout() {
    IntStream.range(0, 2).forEach(i -> deploy("a", "web-" + i));
    rotate();
    runFor(Duration.ofSeconds(3));
    restarted().forEach(name -> finish(name, false));
    deploy("b", "web");

    rotate();
    runFor(Duration.ofSeconds(62));

    assertThat(restarted()).containsExactly("a/web-0", "a/web-1");
  }

  @Test
  void aChangeThatIsStampedInTheFutureCountsForNothing() {
    deploy("a", "web");
    ObjectNode copy = secret("a", "db").deepCopy();
    copy.withObject("/metadata/annotations")
        .put("clustersecret.io/changed-at", "2031-01-01T00:00:00Z");

    changeSecret(copy);
    runFor(Duration.ofMinutes(2));

    assertThat(restarted()).isEmpty();
    assertThat(status("db").at("/conditions/1/status").asText()).isEqualTo("True");
  }

  @Test
  void podsThatCannotBeListedAreNotCalledCurrent() {
    deploy("a", "web");
    api.always("GET /api/v1/namespaces/a/pods", ApiFailure.Reason.Forbidden);

    rotate();
    runFor(Duration.ofSeconds(3));

    assertThat(status("db").at("/conditions/1/status").asText()).isEqualTo("False");
    assertThat(status("db").at("/conditions/1/message").asText())
        .contains("Deployment a/web (cannot list its Pods");
    assertThat(restarted()).isEmpty();
  }

  @Test
  void aRestartWhoseReplyIsLostKeepsItsSlot() {
    IntStream.range(0, 4).forEach(i -> deploy("a", "web-" + i));
    api.always("PATCH /apis/apps", ApiFailure.Reason.Unreachable);

    rotate();
    runFor(Duration.ofSeconds(30));

    assertThat(restarted().stream().distinct()).hasSize(2);
  }

  @Test
  void manyConsumersWithoutPodsAreNotListedInALoopDuringTheSecondOfAChange() {
    IntStream.range(0, 30).forEach(i -> deploy("a", "idle-" + i));
    api.objects.keySet().removeIf(path -> path.contains("/pods/"));
    runFor(Duration.ofSeconds(3));
    sent("");

    rotate();
    runFor(Duration.ofSeconds(5));

    assertThat(sent("/pods")).hasSizeBetween(30, 90);
    assertThat(status("db").at("/conditions/1/reason").asText()).isEqualTo("Current");
  }

  @Test
  void aRestartIsTriedAgainAfterAConflictThatNoNewVersionFollows() {
    deploy("a", "web");
    api.once("PATCH /apis/apps", () -> ScriptedApi.fail(ApiFailure.Reason.Conflict));

    rotate();
    runFor(Duration.ofSeconds(10));

    assertThat(restarted()).containsExactly("a/web", "a/web");
  }

  @Test
  void aConflictThatLastsIsReportedAndRetriedSlowly() {
    deploy("a", "web");
    api.always("PATCH /apis/apps", ApiFailure.Reason.Conflict);

    rotate();
    runFor(Duration.ofSeconds(30));

    assertThat(restarted()).hasSizeBetween(3, 8);
    assertThat(status("db").toString()).contains("cannot restart it");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCopyThatIsLostOrDamagedDuringAnotherRestartStopsItsOwn(boolean deleted) {
    deploy("a", "web-1");
    deploy("a", "web-2");
    api.once(
        "PATCH /apis/apps",
        () -> {
          api.always("POST /api/v1/namespaces/a/secrets", ApiFailure.Reason.Denied);
          api.always("PATCH /api/v1/namespaces/a/secrets", ApiFailure.Reason.Denied);
          if (deleted) {
            deleteSecret("a", "db");
          } else {
            ObjectNode damaged = secret("a", "db").deepCopy();
            damaged.putObject("data");
            changeSecret(damaged);
          }
        });

    rotate();
    runFor(Duration.ofSeconds(10));

    assertThat(restarted()).hasSize(1);
  }

  private void rotate() {
    apply("db", "stringData: {token: 'v" + ++round + "'}, " + ROLLOUT);
  }

  private void deploy(String namespace, String name) {
    api.store(
        path(namespace + "/" + name),
        Manifests.json(
            "metadata: {namespace: '%s', name: '%s', uid: '%1$s-%2$s'}, spec: {selector: {matchLabels: {app: '%2$s'}}, template: {%s}}"
                .formatted(namespace, name, SPEC)));
    finish(namespace + "/" + name, true);
    runFor(Duration.ofMillis(50));
  }

  /** Replaces the Deployment's Pod, or leaves the old one and an unfinished rollout. */
  private void finish(String key, boolean ready) {
    ObjectNode deployment = api.objects.get(path(key));
    String name = deployment.at("/metadata/name").asText();
    deployment
        .putObject("status")
        .put("replicas", ready ? 1 : 2)
        .put("updatedReplicas", 1)
        .put("availableReplicas", 1);
    if (ready) {
      ObjectNode pod =
          Manifests.json(
              "metadata: {labels: {app: '%s', 'pod-template-hash': 'h'}, creationTimestamp: '%s', ownerReferences: [{kind: 'ReplicaSet', name: '%1$s-h'}]}, %s"
                  .formatted(name, clock.instant().truncatedTo(ChronoUnit.SECONDS), SPEC));
      api.store(
          Paths.namespace(deployment.at("/metadata/namespace").asText()) + "/pods/" + name, pod);
    }
    caches.workloads().of(WorkloadKind.Deployment).put(api.store(path(key), deployment).deepCopy());
  }

  /** Since the last call, as "namespace/name". */
  private List<String> restarted() {
    return sent("PATCH /apis/apps").stream()
        .map(request -> request.replaceFirst(".*/namespaces/(.*)/deployments", "$1"))
        .toList();
  }

  private static String path(String key) {
    return "/apis/apps/v1/namespaces/" + key.replace("/", "/deployments/");
  }
}
