package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.Request;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutTest {
  private static final String SYNCED =
      "{type: Ready, status: 'True', reason: Synced, message: 2 of 2, observedGeneration: 1}";

  private final Rig rig = new Rig();

  @BeforeEach
  void letAControllerLead() {
    lease("2026-01-31T23:59:58Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "8 | 1 | | Pending: waiting for the controller to report on the change of the Secret home/src",
        "9 | 0 | | Pending: waiting for the controller to report on the last edit",
        "9 | 1 | Restarting | Restarting: 2 of 2; web",
        "9 | 1 | CannotSeeWorkloads | CannotSeeWorkloads: 2 of 2; web",
        "9 | 1 | Stale | Stale: 2 of 2; web~Waiting for someone to restart them. To wait for the copies alone, add --for=copies.",
        "9 | 1 | Current | Current: 2 of 2; web~The rollout of db is complete."
      })
  void readyCountsOnlyForThePresentSourceAndGeneration(
      int reached, int generation, String consumers, String expected) {
    rig.secret("home", "src", "metadata: {resourceVersion: '9'}");
    rig.clusterSecret(
        "db",
        "sources: [{secretRef: {namespace: home, name: src}}]\nrollout: {}\nstatus: {sourceVersions: {home/src: '%d'}, conditions: [%s%s]}"
            .formatted(
                reached,
                SYNCED.replace("Generation: 1", "Generation: " + generation),
                consumers == null
                    ? ""
                    : ", {type: ConsumersCurrent, message: web, reason: " + consumers + "}"));

    Rig.Result result = rig.run("rollout", "status", "db", "--watch=false");

    assertThat(result.out().lines()).containsExactly(expected.split("~", -1));
    assertThat(result.exitCode()).isEqualTo(expected.endsWith("complete.") ? 0 : 1);
  }

  @Test
  void theCopiesAloneSufficeIfAskedForOrIfNothingMoreIsKnown() {
    rig.clusterSecret(
        "db",
        "rollout: {}\nstatus: {lease: home/ours, conditions: ["
            + SYNCED
            + ", {type: ConsumersCurrent, reason: Stale}]}");
    rig.clusterSecret("plain", "status: {conditions: [" + SYNCED + "]}");

    assertThat(rig.run("rollout", "status", "db", "--for=copies"))
        .isEqualTo(
            new Rig.Result(
                0, "Synced: 2 of 2\nThe rollout of db is complete for the copies.\n", ""));
    assertThat(rig.run("rollout", "status", "plain").err())
        .contains("nothing is known of the Pods");
  }

  @Test
  void withoutALeaderNothingIsCompleteUnlessTheCallerMayNotKnow() {
    rig.clusterSecret("db", "status: {lease: home/ours, conditions: [" + SYNCED + "]}");
    rig.put(
        "/apis/coordination.k8s.io/v1/namespaces/tenant/leases/ours",
        "spec: {holderIdentity: a, leaseDurationSeconds: 9999, renewTime: '2026-01-31T23:59:58Z'}");
    lease("2026-01-31T23:59:00Z");

    Rig.Result leaderless = rig.run("rollout", "status", "db", "--watch=false");
    rig.forbid("/leases");
    Rig.Result unknown = rig.run("rollout", "status", "db");

    assertThat(leaderless.out()).startsWith("NoLeader");
    assertThat(List.of(leaderless.exitCode(), unknown.exitCode())).containsExactly(1, 0);
    assertThat(unknown.err()).contains("you may not get the Lease home/ours");
  }

  @ParameterizedTest
  @CsvSource({
    "Restarting, is not complete",
    "CopiesNotSynced, is not complete",
    "Current, has stopped"
  })
  void anUndoIsFollowedToItsEndAndIsNoSuccess(String consumers, String error) {
    rig.clusterSecret(
        "db",
        "rollout: {}\nstatus: {rollout: {revision: 7, undone: true}, conditions: [{type: Ready, reason: Undone, observedGeneration: 1}, {type: ConsumersCurrent, reason: "
            + consumers
            + "}]}");

    Rig.Result result = rig.run("rollout", "status", "db", "--watch=false");

    assertThat(result.err()).contains(error);
    assertThat(result.exitCode()).isOne();
  }

  @Test
  void anApprovalThatIsAwaitedIsSuggestedAsOurOwnCommand() {
    rig.clusterSecret(
        "db",
        "status: {rollout: {revision: 7, stage: staging, waitingFor: Approval}, conditions: [{type: Ready, reason: RollingOut, observedGeneration: 1}]}");

    assertThat(rig.run("rollout", "status", "db", "--watch=false").out())
        .contains("kubectl clustersecret rollout approve db --revision=7 --stage=staging");
  }

  @ParameterizedTest
  @ValueSource(strings = {"approve", "expedite"})
  void aHaltedRevisionGoesOnOnlyByForce(String command) {
    rig.clusterSecret(
        "db",
        "rollout: {}\nstatus: {rollout: {revision: 7, stage: staging, waitingFor: Repair, sourceVersions: {}}, conditions: [{type: Ready, observedGeneration: 1}]}");

    assertThat(rig.run("rollout", command, "db").err()).contains("add --force");
    assertThat(rig.requests).noneMatch(Request::isWrite);
    assertThat(rig.run("rollout", command, "db", "--force").exitCode()).isZero();
  }

  private void lease(String renewed) {
    rig.put(
        "/apis/coordination.k8s.io/v1/namespaces/home/leases/ours",
        "spec: {holderIdentity: a, leaseDurationSeconds: 15, renewTime: '" + renewed + "'}");
  }

  @Test
  void anUndoThatStatusDoesNotShowYetIsWaitedFor() {
    rig.clusterSecret(
        "db",
        "metadata: {annotations: {clustersecret.io/undo: '7'}}\nstatus: {lease: home/ours, rollout: {revision: 7}, conditions: ["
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
