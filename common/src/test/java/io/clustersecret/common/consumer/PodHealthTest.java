package io.clustersecret.common.consumer;

import static io.clustersecret.common.rules.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodHealthTest {
  private static final Instant CREATED = Instant.parse("2030-01-01T12:00:00Z");
  private static final String RUNNING = "state: {running: {startedAt: '2030-01-01T12:00:05Z'}}";

  @Test
  void crashesBeforeTheFirstSightCountButOnlyTheLastHasATime() {
    PodHealth health =
        firstSight(
            "True",
            "restartCount: 4, "
                + RUNNING
                + ", lastState: {terminated: {reason: 'OOMKilled', finishedAt: '2030-01-01T12:00:04Z'}}");

    assertThat(health.setbacksSince(CREATED)).isEqualTo(3);
    assertThat(health.setbacksSince(CREATED.plusSeconds(1))).isOne();
    assertThat(health.trouble()).isEqualTo("OOMKilled");
  }

  @Test
  void aPodThatRanBeforeAWaitAndBecameReadyDuringItMayHaveLapsed() {
    PodHealth health = firstSight("True", RUNNING);

    assertThat(health.stumbledAfter(CREATED.plusSeconds(10))).isTrue();
    assertThat(health.stumbledAfter(CREATED.plusSeconds(40))).isFalse();
  }

  @Test
  void aPodThatBecameUnreadyAfterItStartedIsDown() {
    assertThat(firstSight("False", RUNNING).state()).isEqualTo(PodHealth.State.DOWN);
  }

  @Test
  void aMissingKeyIsDownAndAnImageThatIsBeingPulledIsNot() {
    assertThat(
            firstSight("False", "state: {waiting: {reason: 'CreateContainerConfigError'}}").state())
        .isEqualTo(PodHealth.State.DOWN);
    assertThat(firstSight("False", "state: {waiting: {reason: 'ContainerCreating'}}").state())
        .isEqualTo(PodHealth.State.PENDING);
  }

  @Test
  void aRestartOfTheNodeIsNoSetback() {
    assertThat(
            firstSight(
                    "False",
                    "restartCount: 1, "
                        + RUNNING
                        + ", lastState: {terminated: {reason: 'Unknown', exitCode: 255}}")
                .setbacksSince(CREATED))
        .isZero();
  }

  @Test
  void aSidecarThatOnceEndedWithItsNodeHidesNoLaterCrash() {
    String containers =
        "restartCount: 1, "
            + RUNNING
            + ", lastState: {terminated: {reason: 'Unknown'}}}, {restartCount: %d, "
            + RUNNING;
    PodHealth before = firstSight("True", containers.formatted(0));

    JsonNode pod = json("status: {containerStatuses: [{" + containers.formatted(1) + "}]}");

    assertThat(PodHealth.of(pod, CREATED, false, before, CREATED.plusSeconds(90)).crashes())
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"False, DOWN", "True, CUT_OFF"})
  void aReadinessGateThatShutsIsASetbackAndALostNodeIsNot(String gate, PodHealth.State state) {
    JsonNode pod =
        json(
            "spec: {readinessGates: [{conditionType: 'lb'}]}, status: {conditions: [{type: 'ContainersReady', status: 'True'}, {type: 'lb', status: '"
                + gate
                + "'}]}");

    assertThat(
            PodHealth.of(pod, CREATED, false, firstSight("True", RUNNING), CREATED.plusSeconds(90))
                .state())
        .isEqualTo(state);
  }

  private static PodHealth firstSight(String ready, String container) {
    String status =
        "conditions: [{type: 'Ready', status: '%s', lastTransitionTime: '2030-01-01T12:00:30Z'}], containerStatuses: [{%s}]";
    return PodHealth.of(
        json("status: {" + status.formatted(ready, container) + "}"),
        CREATED,
        false,
        null,
        CREATED.plusSeconds(60));
  }
}
