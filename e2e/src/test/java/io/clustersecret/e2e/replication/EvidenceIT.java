package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Promise 8 for stages: one passes by itself only on evidence about the new revision. */
@Tag("long")
class EvidenceIT extends RolloutScenario {
  private String staging;
  private String prod;

  @BeforeEach
  void createNamespaces() {
    staging = cluster.createNamespace("staging");
    prod = cluster.createNamespace("prod");
  }

  @Test
  void aMisspeltSelectorProvesNothing() {
    applyReady(match("") + data(1) + rollout("0s", "").replace("-staging", "-stagign"));

    setToken(2);

    awaitLackOfEvidence("no selected namespace is in this stage");
    steer("approve", "2/staging").orThrow();
    awaitToken(prod, 2);
  }

  @Test
  void aStageWhoseOnlyNamespaceHasNoCopyProvesNothing() {
    cluster.putSecret(staging, name(), Map.of("token", "theirs"));
    apply(match("") + data(1) + rollout("0s", ""));
    cluster.awaitReason(name(), "Conflict");
    awaitToken(prod, 1);

    setToken(2);

    awaitLackOfEvidence("no namespace in this stage could be given the revision");
  }

  @Test
  void stalePodsProveNothingUntilSomeoneRestartsThem() {
    deliverTo(deployment(staging, "web"), "0s", "");

    setToken(2);

    awaitLackOfEvidence("Deployment " + staging + "/web (not opted in)");
    awaitTheNextSecond(staging);
    cluster.kubectl("-n", staging, "rollout", "restart", "deployment/web").orThrow();
    awaitToken(prod, 2);
  }

  @Test
  void aRestartThatCanReplaceNoPodIsNotStartedAndProvesNothing() {
    deliverTo(
        workload(
            "StatefulSet",
            staging,
            "db",
            OPT_IN,
            "updateStrategy: {rollingUpdate: {partition: 1}},",
            ENV_FROM),
        "0s",
        "");

    setToken(2);

    awaitLackOfEvidence("/db (its partition keeps Pods from being replaced)");
    assertThat(restarts()).isEqualTo(Map.of("db", 0));
  }

  @Test
  void aCanaryThatWasAlreadyDownProvesNothing() {
    deliverTo(canary(), "0s", "");
    kubelet.crash(pods(staging).get(0), 9);
    kubelet.hold(pod -> true);
    await().until(() -> !workloads().get(0).rolledOut());
    awaitQuiet();

    setToken(2);

    awaitLackOfEvidence("for failing before this revision: Deployment " + staging + "/web");
  }

  @Test
  void aCanaryThatIsReadyBetweenCrashesHaltsAndIsNamedWithItsReason() {
    deliverTo(canary(), "10s", "");

    setToken(2);
    Pod pod = awaitRestartedPod(staging);
    for (int crashes = 0; crashes < 3; crashes++) {
      awaitMessage("RollingOut", "waiting until");
      kubelet.crash(pod, crashes);
      await().until(() -> !status().at("/rollout/waitingFor").asText().equals("Time"));
      kubelet.recover(pod, crashes + 1);
    }

    awaitMessage(
        "Halted",
        "Deployment "
            + staging
            + "/web (Pod "
            + pod.getMetadata().getName()
            + ": CrashLoopBackOff");
    restartController();
    awaitMessage("Halted", "for the third time");
    assertToken(prod, 1);
  }

  @Test
  void anUndoEvictsTheBrokenPodThatAStatefulSetWouldNeverReplace() {
    deliverTo(
        workload("StatefulSet", staging, "db", OPT_IN, "", ENV_FROM), "1h", "undoOnFailure: true,");

    setToken(2);
    Pod broken = awaitRestartedPod(staging);
    awaitRunning(staging, 1);
    kubelet.crash(broken, 2);

    awaitMessage("Undone", "StatefulSet " + staging + "/db (Pod db-0: CrashLoopBackOff");
    awaitConsumers("Current");
    assertThat(awaitRestartedPod(staging).getMetadata().getUid())
        .isNotEqualTo(broken.getMetadata().getUid());
    assertToken(staging, 1);
  }

  @Test
  void aDisruptionBudgetThatKeepsTheBrokenPodIsNamed() {
    deliverTo(
        workload("StatefulSet", staging, "db", OPT_IN, "", ENV_FROM), "1h", "undoOnFailure: true,");
    cluster.apply(
        "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: %s, name: all}, spec: {minAvailable: 1, selector: {}}}"
            .formatted(staging));

    setToken(2);
    Pod broken = awaitRestartedPod(staging);
    awaitRunning(staging, 1);
    kubelet.crash(broken, 2);

    awaitStatus(
        status ->
            assertThat(status.at("/conditions/1/message").asText())
                .contains("cannot evict the Pod db-0: refused by the PodDisruptionBudget all"));
    assertThat(pods(staging).get(0).getMetadata().getUid())
        .isEqualTo(broken.getMetadata().getUid());
  }

  private String canary() {
    return workload("Deployment", staging, "web", OPT_IN, "", ENV_FROM);
  }

  private static String rollout(String wait, String more) {
    return "rollout: {restart: OptIn, %s stages: [{name: staging, matchNamespace: ['${test}-staging'], wait: %s}]}\n"
        .formatted(more, wait);
  }

  private void deliverTo(String workload, String wait, String more) {
    applyReady(match("") + data(1) + rollout(wait, more));
    awaitTheNextSecond(staging);
    deploy(workload);
    awaitRunning(staging, 1);
  }

  private void awaitLackOfEvidence(String what) {
    await()
        .failFast(
            "production has the new value", () -> token(2).equals(cluster.values(prod, name())))
        .untilAsserted(
            () ->
                assertThat(status().at("/conditions/0/message").asText())
                    .contains("waiting for evidence", what));
    assertThat(status().at("/rollout/waitingFor").asText()).isEqualTo("Evidence");
    assertToken(prod, 1);
  }
}
