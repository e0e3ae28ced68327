package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.Guide;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No namespace goes back but by an undo, and held-back data stays held back. */
@Tag("long")
class HeldBackIT extends RolloutScenario {
  private static final String STAGES =
      "rollout: {stages: [{name: canary, matchNamespace: ['${test}-canary'], approval: true}, {name: staging, matchNamespace: ['${test}-staging'], approval: true}]}\n";

  @TempDir Path dir;
  private String canary;
  private String staging;
  private String prod;

  @BeforeEach
  void createNamespaces() {
    canary = cluster.createNamespace("canary");
    staging = cluster.createNamespace("staging");
    prod = cluster.createNamespace("prod");
  }

  @Test
  void aRenamedStageTakesNothingBack() {
    String untouched = reachStaging();

    apply(match("") + data(2) + STAGES.replace("name: canary", "name: first"));

    awaitApproval("2/first");
    assertThat(version(copy(staging))).isEqualTo(untouched);
    assertToken(prod, 1);
  }

  @Test
  void aNewerRevisionTakesNothingBackEvenUnderANewLeader() {
    String untouched = reachStaging();

    for (int token = 3; token <= 5; token++) {
      setToken(token);
      awaitApproval(token + "/canary");
      assertThat(version(copy(staging))).isEqualTo(untouched);
    }

    assertThat(restartController()).as("writes").isZero();
    assertThat(revisions()).hasSize(3);
    assertThat(status().path("synced").asInt()).as("namespaces with the new value").isOne();
    assertThat(cluster.controllerLog().text())
        .contains("1 of 3 namespaces synced, 2 on an older revision");
  }

  @Test
  void stagesCannotBeRemovedAfterAnUndo() {
    reachStaging();
    String inOneEdit =
        manifest(name(), match("") + data(2))
            .replace("metadata: {", "metadata: {annotations: {clustersecret.io/undo: '2'}, ");
    assertThat(cluster.tryApply(inOneEdit).err()).contains("revision 2 is undone");
    steer("undo", "2").orThrow();
    cluster.awaitReason(name(), "Undone");

    assertThat(cluster.tryApply(manifest(name(), match("") + data(2))).err())
        .contains("revision 2 is undone, and without stages it would go to every namespace");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"type: example.com/other", "target: {name: other}", "target: {kind: ConfigMap}"})
  void theCopiesShapeCannotChangeWhileAStageWaits(String change) {
    reachStaging();

    assertThat(cluster.tryApply(manifest(name(), match("") + data(2) + STAGES + change)).err())
        .contains("cannot change while revision 2 is waiting in the stage staging");
  }

  @Test
  void stagesAndNewDataInOneEditStartAtTheFirstStage() {
    applyReady(match("") + data(1));

    apply(match("") + data(2) + STAGES);

    awaitToken(canary, 2);
    awaitQuiet();
    assertToken(prod, 1);
    awaitApproval("1/canary");
  }

  @Test
  void anEditOfAHaltedRolloutCannotWidenItsStage() {
    String stages = STAGES.replace("rollout: {", "rollout: {restart: All, timeout: 2s, ");
    haltInCanary(stages);

    assertThat(
            cluster
                .tryApply(
                    manifest(
                        name(),
                        match("") + data(2) + stages.replace("'${test}-canary'", "'${test}-'")))
                .err())
        .contains(
            "revision 2 is halted in the stage canary, and this edit would give it to " + prod);
    assertThat(cluster.tryApply(manifest(name(), match("") + data(2))).err()).contains("is halted");
    apply(match("") + data(2) + stages.replace("name: canary", "name: first"));
    awaitMessage("Halted", "in the stage first");
  }

  @Test
  void aRestoreTakesNoCopyBackFromDataThatTheBackupLacks() throws IOException {
    applyReady(match("") + data(1) + "deletionPolicy: Orphan\n" + STAGES);
    setToken(2);
    cluster.awaitReason(name(), "RollingOut");
    awaitQuiet();
    Guide guide = new Guide("operations.md", cluster, dir);
    guide.run("Backup and restore", 0);
    setToken(3);
    awaitApproval("3/canary");
    steer("approve", "3").orThrow();
    awaitToken(prod, 3);
    deleteClusterSecret(name());
    await()
        .until(() -> revisions().isEmpty() && ownSecrets("clustersecret.io/record-of").isEmpty());

    guide.run("Backup and restore", 1);

    awaitMessage("RevisionLost", "was restored beside copies with other data");
    assertToken(prod, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RollingOut", "Halted", "Undone"})
  void aRestoreByTheManualOpensNoStageThatWasClosed(String reason) throws IOException {
    // Without its Pods, the restored stage would otherwise pass on time alone.
    String automatic =
        STAGES
            .replace("rollout: {", "rollout: {restart: All, timeout: 2s, ")
            .replace("approval: true", "wait: 0s");
    if (reason.equals("RollingOut")) {
      applyReady(match("") + data(1) + automatic);
      awaitTheNextSecond(canary);
      deploy(
          workload("Deployment", canary, "web", "clustersecret.io/restart: 'false'", "", ENV_FROM));
      awaitRunning(canary, 1);
      setToken(2);
    } else {
      haltInCanary(automatic);
    }
    if (reason.equals("Undone")) {
      steer("undo", "2").orThrow();
    }
    cluster.awaitReason(name(), reason);
    awaitQuiet();
    Guide guide = new Guide("operations.md", cluster, dir);
    guide.run("Backup and restore", 0);
    cluster.kubectl("-n", canary, "delete", "deployment", "web").orThrow();
    deleteClusterSecret(name());
    List.of(canary, staging, prod).forEach(this::awaitNoCopy);
    await()
        .until(
            () ->
                revisions().isEmpty()
                    && ownSecrets("clustersecret.io/record-of").isEmpty()
                    && pods(canary).isEmpty());

    guide.run("Backup and restore", 1);

    awaitToken(prod, 1);
    awaitToken(canary, reason.equals("Undone") ? 1 : 2);
    restartController();
    awaitMessage(reason, "revision 2");
    assertToken(staging, 1);
    assertThat(ownSecrets("clustersecret.io/record-of")).hasSize(1);
    if (!reason.equals("Undone")) {
      steer("approve", "2/canary").orThrow();
      awaitToken(prod, 2);
    }
    deleteClusterSecret(name());
    await().until(() -> revisions().isEmpty());
  }

  /** Returns the version of staging's copy. */
  private String reachStaging() {
    applyReady(match("") + data(1) + STAGES);
    setToken(2);
    awaitApproval("2/canary");
    steer("approve", "2/canary").orThrow();
    awaitApproval("2/staging");
    assertToken(staging, 2);
    return version(copy(staging));
  }

  /** The canary's restart never completes. */
  private void haltInCanary(String stages) {
    applyReady(match("") + data(1) + stages);
    awaitTheNextSecond(canary);
    deploy(deployment(canary, "web"));
    awaitRunning(canary, 1);
    kubelet.hold(pod -> true);
    setToken(2);
    awaitMessage("Halted", canary + "/web");
  }

  private void awaitApproval(String value) {
    awaitMessage("RollingOut", "waiting for the annotation clustersecret.io/approve=" + value);
  }
}
