package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Marks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restarts over long stretches of time. The test plays the workload controller. */
class RestartsTest extends RolloutRig {
  private static final String ROLLOUT = "rollout: {restart: 'All', maxRestarts: 2, timeout: '2m'}";

  private int round;

  @BeforeEach
  void deliver() {
    namespaces("a", "b");
    rotate();
    runFor(Duration.ofSeconds(4));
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
    runFor(Duration.ofSeconds(4));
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
    runFor(Duration.ofSeconds(4));
    assertThat(restarted()).hasSize(1);

    api.objects.get(deployment("a/web")).withObject("/spec/template").remove("metadata");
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
    runFor(Duration.ofSeconds(4));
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
    rotate("one", ROLLOUT);
    apply("db", "stringData: {token: 'one'}, " + staged);
    runFor(Duration.ofSeconds(3));
    deploy("a", "web");
    deletePod("a/web");

    apply("db", "stringData: {token: 'two'}, " + staged);
    runFor(Duration.ofSeconds(3));
    startPod("a/web", "a/web");
    setPod("a/web", PodStatus.unready(clock.instant()));
    runFor(Duration.ofSeconds(130));

    assertThat(ready("db"))
        .startsWith("Halted")
        .contains("a/web (Pod web: not ready, for longer than the timeout)");
    assertThat(token("b", "db")).isEqualTo("one");
  }

  @Test
  void aFixRestartsTheWorkloadsThatTheBadValueBrokeWithoutWaitingForTheirTimeout() {
    IntStream.range(0, 2).forEach(i -> deploy("a", "web-" + i));
    rotate();
    runFor(Duration.ofSeconds(4));
    restarted().forEach(name -> finish(name, false));
    deploy("b", "web");

    rotate();
    runFor(Duration.ofSeconds(62));

    assertThat(restarted()).containsExactly("a/web-0", "a/web-1");
  }

  @Test
  void aChangeThatIsStampedInTheFutureRestartsNothingAndVouchesForNothing() {
    deploy("a", "web");
    ObjectNode copy = secret("a", "db").deepCopy();
    copy.withObject("/metadata/annotations")
        .put("clustersecret.io/changed-at", "2031-01-01T00:00:00Z");

    changeSecret(copy);
    runFor(Duration.ofMinutes(2));

    assertThat(restarted()).isEmpty();
    assertThat(consumers()).startsWith("Stale").contains("is in the future");
  }

  @Test
  void aPodThatTheWatchHasYetToDeliverIsNotOverlooked() {
    podUnseen("a/bare", null);
    runFor(Duration.ofSeconds(1));

    rotate();
    runFor(Duration.ofSeconds(40));
    assertThat(consumers()).startsWith("Checking");

    editPod("a/bare", pod -> {});
    settle();
    assertThat(consumers())
        .isEqualTo("Stale: 1 consumer may hold older data: Pod a/bare (it has no controller)");
  }

  @Test
  void aCopyThatIsMadeAgainWithTheSameBytesRestartsNothing() {
    deploy("a", "web");
    runFor(Duration.ofSeconds(3));

    deleteSecret("a", "db");
    runFor(Duration.ofSeconds(3));
    rotate("v" + round, ROLLOUT + ", type: 'example.com/other'");

    assertThat(secret("a", "db").path("type").asText()).isEqualTo("example.com/other");
    assertThat(restarted()).isEmpty();
    assertThat(consumers()).startsWith("Current");
  }

  @Test
  void editsThatFollowOneAnotherCloselyRestartAWorkloadOnce() {
    deploy("a", "web");
    runFor(Duration.ofSeconds(20));
    int restarts = 0;

    for (int tick = 0; tick < 2400; tick++) {
      if (tick < 20 || tick == 60) {
        rotate();
      }
      runFor(Duration.ofMillis(50));
      for (String name : restarted()) {
        restarts++;
        finish(name, true);
      }
    }

    assertThat(restarts).isOne();
  }

  @Test
  void progressDeadlineExceededIsAFailureBeforeTheTimeout() {
    deploy("a", "web");
    rotate();
    runFor(Duration.ofSeconds(4));

    finish("a/web", false);
    editDeployment(
        "a/web",
        deployment ->
            deployment
                .withArray("/status/conditions")
                .addObject()
                .put("reason", "ProgressDeadlineExceeded"));
    settle();

    assertThat(consumers()).startsWith("RestartFailed").contains("ProgressDeadlineExceeded");
  }

  @Test
  void aProgramThatReloadsIsNotRestartedAndIsCurrentAfterTwoMinutes() {
    deploy("a", "web");
    editDeployment(
        "a/web",
        deployment -> deployment.withObject("/metadata/annotations").put(Marks.RESTART, "reloads"));
    setPod("a/web", "spec: {volumes: [{name: 'v', secret: {secretName: 'db'}}]}");
    runFor(Duration.ofSeconds(3));

    rotate();
    runFor(Duration.ofSeconds(115));
    assertThat(consumers()).startsWith("Restarting").endsWith("(rereading its files)");
    runFor(Duration.ofSeconds(7));

    assertThat(consumers()).startsWith("Current");
    assertThat(restarted()).isEmpty();
  }

  @Test
  void consumersThatStayUnreadyCauseNoJob() {
    IntStream.range(0, 5).forEach(i -> deploy("a", "down-" + i));
    IntStream.range(0, 5).forEach(i -> setPod("a/down-" + i, PodStatus.unready(clock.instant())));
    IntStream.range(0, 5).forEach(i -> finish("a/down-" + i, false));
    runFor(Duration.ofSeconds(5));

    for (int second = 0; second < 600; second++) {
      clock.pass(Duration.ofSeconds(1));
      assertThat(runOneRound()).as("a job after %d s", second).isFalse();
    }
  }

  @Test
  void aRestartWhoseReplyIsLostKeepsItsSlot() {
    IntStream.range(0, 4).forEach(i -> deploy("a", "web-" + i));
    api.always("PATCH /apis/apps", ApiFailure.Reason.Unreachable);

    rotate();
    runFor(Duration.ofSeconds(40));

    assertThat(restarted().stream().distinct()).hasSize(2);
  }

  @Test
  void aRotationListsThePodsOfEachNamespaceOnceHoweverManyConsumersItHas() {
    IntStream.range(0, 30).forEach(i -> deploy("a", "idle-" + i));
    IntStream.range(0, 30).forEach(i -> deletePod("a/idle-" + i));
    runFor(Duration.ofSeconds(3));
    sent("");

    rotate();
    runFor(Duration.ofSeconds(5));

    assertThat(sent("/pods")).hasSize(2);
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
    runFor(Duration.ofSeconds(40));

    assertThat(restarted()).hasSizeBetween(3, 9);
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
    deploy(namespace + "/" + name);
  }
}
