package io.clustersecret.common.consumer;

import static io.clustersecret.common.rules.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

/** What a controller that has just started can tell from one look at a Pod. */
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

  private static PodHealth firstSight(String ready, String container) {
    String status =
        "conditions: [{type: 'Ready', status: '%s', lastTransitionTime: '2030-01-01T12:00:30Z'}], containerStatuses: [{%s}]";
    return PodHealth.of(
        json(status.formatted(ready, container)), CREATED, false, null, CREATED.plusSeconds(60));
  }
}
