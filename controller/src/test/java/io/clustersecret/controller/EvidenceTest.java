package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stage's Pods must show before it passes by itself. */
class EvidenceTest extends RolloutRig {
  private static final String ROLLOUT =
      "rollout: {restart: 'All', stages: [{name: 'staging', matchNamespace: ['staging']}]}";
  private static final String WEB = "staging/web";

  private Instant started;

  @BeforeEach
  void deliver() {
    namespaces("staging", "prod");
    rotate("one", ROLLOUT);
    deploy(WEB);
    runFor(Duration.ofSeconds(3));
  }

  @Test
  void anAbsentWaitIsAMinuteOfHealth() {
    restartOnTwo();

    runFor(Duration.ofSeconds(58));
    assertThat(token("prod", "db")).isEqualTo("one");
    runFor(Duration.ofSeconds(4));
    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @Test
  void aCanaryThatIsReadyBetweenCrashesHaltsAtTheThirdAndStaysHaltedWhileItIsThere() {
    restartOnTwo();
    for (int crashes = 0; crashes < 3; crashes++) {
      runFor(Duration.ofSeconds(50));
      assertThat(ready("db")).startsWith("RollingOut");
      setPod(WEB, PodStatus.crashed(started, crashes));
      runFor(Duration.ofSeconds(1));
      setPod(WEB, PodStatus.ready(started, crashes + 1));
    }
    changeLeader();
    runFor(Duration.ofMinutes(3));

    assertThat(ready("db"))
        .startsWith("Halted")
        .contains("Deployment staging/web (Pod web: CrashLoopBackOff, for the third time)");
    assertThat(token("prod", "db")).isEqualTo("one");

    startPod(WEB, WEB);
    runFor(Duration.ofSeconds(62));
    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @Test
  void aLapseOfReadinessBetweenTwoJobsStartsTheWaitAgain() {
    restartOnTwo();
    runFor(Duration.ofSeconds(40));

    setPod(WEB, PodStatus.unready(started));
    setPod(WEB, PodStatus.ready(started, 0));

    runFor(Duration.ofSeconds(58));
    assertThat(token("prod", "db")).isEqualTo("one");
    runFor(Duration.ofSeconds(4));
    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @ParameterizedTest
  @ValueSource(strings = {"scaling", "eviction", "lost node", "job", "new leader"})
  void ordinaryEventsDoNotStartTheWaitAgain(String event) {
    restartOnTwo();
    runFor(Duration.ofSeconds(30));

    switch (event) {
      case "scaling" -> {
        podUnseen("staging/web-2", WEB);
        setPod("staging/web-2", PodStatus.unschedulable());
        finish(WEB, false);
      }
      case "eviction" -> {
        editPod(
            WEB, pod -> pod.withObject("/metadata").put("deletionTimestamp", started.toString()));
        setPod(WEB, PodStatus.crashed(started, 0));
        runFor(Duration.ofSeconds(1));
        startPod("staging/web-2", WEB);
      }
      case "lost node" -> {
        setPod(WEB, PodStatus.nodeLost(started));
        startPod("staging/web-2", WEB);
      }
      case "job" -> {
        startPod("staging/job", null);
        editPod("staging/job", pod -> pod.withObject("/spec").put("restartPolicy", "OnFailure"));
        setPod("staging/job", PodStatus.crashed(clock.instant(), 5));
      }
      default -> {
        finish(WEB, false);
        changeLeader();
      }
    }
    runFor(Duration.ofSeconds(33));

    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @Test
  void aCrashThatTheWatchHasYetToDeliverKeepsTheStageShut() {
    restartOnTwo();
    runFor(Duration.ofSeconds(30));

    String path = "/api/v1/namespaces/staging/pods/web";
    api.store(path, api.objects.get(path).setAll(Manifests.json(PodStatus.crashed(started, 0))));
    runFor(Duration.ofMinutes(2));

    assertThat(token("prod", "db")).isEqualTo("one");
  }

  @Test
  void aCanaryThatWasDownBeforeProvesNothingAndHaltsNothing() {
    setPod(WEB, PodStatus.crashed(clock.instant().minusSeconds(2), 7));

    restartOnTwo();
    runFor(Duration.ofMinutes(15));

    assertThat(ready("db"))
        .startsWith("RollingOut")
        .contains(
            "waiting for evidence", "for failing before this revision: Deployment staging/web");
    assertThat(token("prod", "db")).isEqualTo("one");
  }

  @Test
  void aCanaryThatABadRevisionBrokeIsJudgedAgainOnTheNext() {
    restartOnTwo();
    setPod(WEB, PodStatus.crashed(started, 2));
    runFor(Duration.ofSeconds(60));
    assertThat(ready("db")).startsWith("Halted");

    rotate("three", ROLLOUT);
    finish(WEB, true);
    runFor(Duration.ofSeconds(62));

    assertThat(token("prod", "db")).isEqualTo("three");
  }

  @Test
  void aStageWithNoConsumerPassesOnTimeAloneAndSaysSo() {
    deletePod(WEB);
    editDeployment(WEB, deployment -> deployment.withObject("/spec").put("replicas", 0));

    rotate("two", ROLLOUT);
    assertThat(ready("db")).endsWith("the stage has no consumer, so only time can be judged");
    runFor(Duration.ofSeconds(60));

    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @Test
  void afterAnUndoTheConditionIsAboutTheValueThatWasPutBack() {
    restartOnTwo();
    runFor(Duration.ofSeconds(3));

    steer("undo", "2");
    assertThat(consumers()).startsWith("Restarting");
    finish(WEB, true);
    runFor(Duration.ofSeconds(3));

    assertThat(ready("db")).startsWith("Undone");
    assertThat(consumers()).startsWith("Current");
  }

  @Test
  void scalingAHaltedCanaryToZeroIsNoEvidence() {
    restartOnTwo();
    setPod(WEB, PodStatus.crashed(started, 2));
    settle();

    deletePod(WEB);
    editDeployment(WEB, deployment -> deployment.withObject("/spec").put("replicas", 0));
    settle();
    changeLeader();
    runFor(Duration.ofMinutes(3));

    assertThat(ready("db")).endsWith("the stage's consumers are gone");
    assertThat(token("prod", "db")).isEqualTo("one");
  }

  @Test
  void aCanaryThatIsMerelyStartingAsTheStageOpensIsJudged() {
    podUnseen(WEB, WEB);
    setPod(WEB, PodStatus.unready(clock.instant()));
    runFor(Duration.ofSeconds(2));

    restartOnTwo();
    runFor(Duration.ofSeconds(62));

    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @Test
  void aRestartThatSomeonePausesHoldsTheStageThoughAnotherConsumerIsHealthy() {
    deploy("staging/other");
    runFor(Duration.ofSeconds(2));
    rotate("two", ROLLOUT);
    finish("staging/other", true);

    finish(WEB, false);
    editDeployment(WEB, deployment -> deployment.withObject("/spec").put("paused", true));
    runFor(Duration.ofMinutes(11));

    assertThat(ready("db")).startsWith("Halted").contains("paused");
    assertThat(token("prod", "db")).isEqualTo("one");
  }

  @Test
  void aPodWhoseCopyAnUndoHasDeletedStillHoldsTheUndoneValue() {
    namespaces("staging-new");
    rotate("one", ROLLOUT + ", avoidNamespaces: ['staging-new']");
    restartOnTwo();
    runFor(Duration.ofSeconds(2));
    startPod("staging-new/bare", null);

    steer("undo", "2");
    finish(WEB, true);
    runFor(Duration.ofSeconds(3));

    assertThat(consumers())
        .startsWith("Stale")
        .contains("Pod staging-new/bare (it may hold the undone value");
  }

  @Test
  void aReaderOfASourceThatIsPutBackHoldsTheWithdrawnValue() {
    namespaces("src");
    putSource("one");
    apply("db", Manifests.source("src", "db") + ", " + ROLLOUT);
    putSource("two");
    startPod("src/reader", null);
    runFor(Duration.ofSeconds(3));

    putSource("one");
    steer("approve", status("db").at("/rollout/revision").asText());

    assertThat(consumers()).contains("Pod src/reader");
  }

  @Test
  void clusterSecretsShareTheListsOfPodsAfterAChangeOfLeader() {
    IntStream.range(0, 10).forEach(i -> apply("other-" + i, TOKEN + ", rollout: {}"));
    runFor(Duration.ofSeconds(3));
    sent("");

    changeLeader();
    runFor(Duration.ofSeconds(3));

    assertThat(sent("/pods")).hasSize(2);
  }

  private void putSource(String token) {
    ObjectNode source =
        Manifests.json(
            "metadata: {namespace: 'src', name: 'db', managedFields: [{time: '%s', fieldsV1: {'f:data': {}}}]}, type: 'Opaque'"
                .formatted(clock.instant().truncatedTo(ChronoUnit.SECONDS)));
    source
        .putObject("data")
        .put("token", Base64.getEncoder().encodeToString(token.getBytes(UTF_8)));
    changeSecret(source);
    runFor(Duration.ofSeconds(3));
  }

  private void restartOnTwo() {
    rotate("two", ROLLOUT);
    assertThat(restarted()).containsExactly(WEB);
    started = clock.instant();
    finish(WEB, true);
  }
}
