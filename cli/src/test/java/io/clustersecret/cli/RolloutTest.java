package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolloutTest {
  private static final String SYNCED =
      "{type: Ready, status: 'True', reason: Synced, message: 2 of 2, observedGeneration: 1}";

  private final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "8 | 1 | | Pending: waiting for the controller to report on the change of the Secret home/src",
        "9 | 0 | | Pending: waiting for the controller to report on the last edit",
        "9 | 1 | Restarting | Restarting: 2 of 2; web",
        "9 | 1 | CannotSeeWorkloads | CannotSeeWorkloads: 2 of 2; web",
        "9 | 1 | Stale | Stale: 2 of 2; web~The rollout of db is complete.",
        "10 | 1 | | Synced: 2 of 2~The rollout of db is complete."
      })
  void readyCountsOnlyForThePresentSourceAndGeneration(
      int reached, int generation, String consumers, String expected) {
    rig.secret("home", "src", "metadata: {resourceVersion: '9'}");
    rig.clusterSecret(
        "db",
        "sources: [{secretRef: {namespace: home, name: src}}]\nstatus: {sourceVersions: {home/src: '%d'}, conditions: [%s%s]}"
            .formatted(
                reached,
                SYNCED.replace("Generation: 1", "Generation: " + generation),
                consumers == null
                    ? ""
                    : ", {type: ConsumersCurrent, message: web, reason: " + consumers + "}"));

    assertThat(rig.run("rollout", "status", "db", "--watch=false").out().lines())
        .containsExactly(expected.split("~", -1));
  }

  @Test
  void anUndoThatStatusDoesNotShowYetIsWaitedFor() {
    rig.clusterSecret(
        "db",
        "metadata: {annotations: {clustersecret.io/undo: '7'}}\nstatus: {rollout: {revision: 7}, conditions: ["
            + SYNCED
            + "]}");

    assertThat(rig.run("rollout", "status", "db", "--timeout=1ms"))
        .isEqualTo(
            new Rig.Result(
                1,
                "Pending: waiting for the controller to report on the undo\n",
                "error: timed out before the rollout of db ended\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--revision=6 | the current revision of db is 7, not 6",
        "--stage=canary | revision 7 of db is in the stage staging, not \"canary\"",
        "-oyaml | this command has no -o yaml; use -o json, or leave it out"
      })
  void anApprovalOfSomethingElseWritesNothing(String flag, String message) {
    rig.clusterSecret("db", "status: {rollout: {revision: 7, stage: staging}}");

    assertThat(rig.run("rollout", "approve", "db", flag))
        .isEqualTo(new Rig.Result(1, "", "error: " + message + "\n"));
    assertThat(rig.requests).noneMatch(Request::isWrite);
  }
}
