package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Retry, expedite, windows and the history. The clock starts on a Tuesday at noon, UTC. */
class SteeringTest extends RolloutRig {
  private static final String STAGED =
      "rollout: {restart: 'All', %s stages: [{name: 'staging', matchNamespace: ['staging'], wait: '10s'}]}";
  private static final String PLAIN = STAGED.formatted("");
  private static final String WINDOW = "windows: [{from: '13:00', to: '14:00', timeZone: 'UTC'}],";

  @BeforeEach
  void createNamespaces() {
    namespaces("staging", "prod");
  }

  @Test
  void aRetryStartsTheUndoneDataAgainAndTheHistorySaysWhoDidWhat() {
    rotate("one", PLAIN);
    rotate("two", PLAIN);
    steer("undo", "2");

    steer("retry", "2");
    assertThat(List.of(token("staging", "db"), token("prod", "db"))).containsExactly("two", "one");
    steer("approve", "3/staging");
    changeLeader();
    settle();

    assertThat(token("prod", "db")).isEqualTo("two");
    assertThat(history())
        .containsExactly(
            "1 Completed []",
            "2 Undone [alice undid, alice retried]",
            "3 Completed [alice approved]");
  }

  @Test
  void aRetryOfAHaltedRevisionForgivesTheCrashesBeforeIt() {
    rotate("one", PLAIN);
    deploy("staging/web");
    rotate("two", PLAIN);
    finish("staging/web", true);
    Instant started = clock.instant();
    setPod("staging/web", PodStatus.crashed(started, 2));
    setPod("staging/web", PodStatus.ready(started, 3));
    runFor(Duration.ofSeconds(30));
    assertThat(ready("db")).startsWith("Halted");

    steer("retry", "2");
    runFor(Duration.ofSeconds(10));

    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @Test
  void expediteOpensEveryStageIgnoresWindowsAndLeavesNoOlderValue() {
    String fields = STAGED.formatted(WINDOW);
    rotate("leaked", fields);
    deploy("staging/web");
    deploy("prod/web");
    rotate("fresh", fields);
    assertThat(restarted()).isEmpty();

    steer("expedite", "2");

    assertThat(restarted()).containsExactlyInAnyOrder("staging/web", "prod/web");
    assertThat(api.objects.values().toString())
        .doesNotContain(Base64.getEncoder().encodeToString("leaked".getBytes(UTF_8)));
    steer("undo", "2");
    assertThat(token("prod", "db")).isEqualTo("fresh");
  }

  @Test
  void anOrderThatNoUserGaveExpeditesNothing() {
    rotate("one", PLAIN);
    rotate("two", PLAIN);
    ObjectNode object = api.objects.get(Paths.clusterSecret("db"));
    object.withObject("/metadata/annotations").put(Marks.EXPEDITE, "2");

    changeLeader();
    settle();

    assertThat(token("prod", "db")).isEqualTo("one");
  }

  @Test
  void aWindowHoldsBackRestartsAndTheirStageButIsNoTimeout() {
    String fields = STAGED.formatted(WINDOW + " undoOnFailure: true,");
    rotate("one", fields);
    deploy("staging/web");

    rotate("two", fields);
    clock.pass(Duration.ofMinutes(59));
    settle();

    assertThat(token("staging", "db")).isEqualTo("two");
    assertThat(restarted()).isEmpty();
    assertThat(status("db").path("rollout").toString())
        .contains("\"waitingFor\":\"Window\",\"waitingUntil\":\"2030-01-01T13:00:00Z\"");
    runFor(Duration.ofMinutes(1));
    assertThat(restarted()).containsExactly("staging/web");
  }

  @ParameterizedTest
  @CsvSource({"90, 1", "150, 0"})
  void aLeaderThatComesAfterAWindowOpenedRestartsOnlyWhileItIsOpen(int minutes, int restarts) {
    String fields = "rollout: {" + WINDOW + " restart: 'All'}";
    rotate("one", fields);
    deploy("prod/web");
    rotate("two", fields);

    clock.pass(Duration.ofMinutes(minutes));
    changeLeader();
    settle();

    assertThat(restarted()).hasSize(restarts);
  }

  @Test
  void withoutStagesRevisionsAreNumberedButNotStoredAndANewLeaderAddsNone() {
    IntStream.rangeClosed(1, 12).forEach(i -> rotate("v" + i, "rollout: {}"));
    rotate("v12", "rollout: {}, target: {labels: {a: 'b'}}");
    sent("");

    changeLeader();
    runFor(Duration.ofSeconds(3));

    assertThat(api.requests).noneMatch(Request::isWrite);
    assertThat(history()).hasSize(10).startsWith("3 Completed []").endsWith("12 Completed []");
    assertThat(revisions()).isEmpty();
  }

  @Test
  void withoutStagesARecordThatCannotBeWrittenHoldsUpNoRestart() {
    rotate("one", "rollout: {restart: 'All'}");
    deploy("prod/web");
    api.always("PATCH /api/v1/namespaces/home/secrets", ApiFailure.Reason.Denied);

    rotate("two", "rollout: {restart: 'All'}");

    assertThat(restarted()).containsExactly("prod/web");
    assertThat(ready("db")).startsWith("Synced");
  }

  @Test
  void theMetricsTellOfARolloutThatNewerDataKeepsStartingAgain() {
    IntStream.rangeClosed(1, 5).forEach(i -> rotate("v" + i, PLAIN));

    assertThat(
            registry.getSampleValue(
                "clustersecret_rollout_superseded",
                new String[] {"clustersecret"},
                new String[] {"db"}))
        .isEqualTo(3);
    assertThat(
            registry.getSampleValue(
                "clustersecret_rollout_waiting",
                new String[] {"clustersecret", "waiting_for"},
                new String[] {"db", "Time"}))
        .isOne();
  }

  private List<String> history() {
    return ClusterSecretStatus.of(api.objects.get(Paths.clusterSecret("db")))
        .rollout()
        .history()
        .stream()
        .map(
            entry ->
                entry.revision()
                    + " "
                    + entry.result()
                    + " "
                    + Stream.ofNullable(entry.orders())
                        .flatMap(List::stream)
                        .map(ClusterSecretStatus.GivenOrder::inWords)
                        .toList())
        .toList();
  }

  @Test
  void theRestartsOfAnUndoGoOnOutsideTheWindowWhenTheSourceIsPutBack() {
    String fields =
        "rollout: {restart: 'All', maxRestarts: 1, windows: [{from: '11:00', to: '12:01', timeZone: 'UTC'}], stages: [{name: 's', matchNamespace: ['a'], approval: true}]}";
    namespaces("a");
    rotate("good", fields);
    steer("approve", status("db").at("/rollout/revision").asText());
    deploy("a/x");
    deploy("a/y");
    runFor(Duration.ofSeconds(2));
    rotate("bad", fields);
    finish("a/x", true);
    settle();
    finish("a/y", true);
    runFor(Duration.ofMinutes(2));
    restarted();
    steer("undo", status("db").at("/rollout/revision").asText());
    String first = restarted().get(0);

    rotate("good", fields);
    finish(first, true);
    settle();

    assertThat(restarted()).hasSize(1).doesNotContain(first);
  }
}
