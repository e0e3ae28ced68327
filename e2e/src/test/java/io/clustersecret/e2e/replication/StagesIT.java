package io.clustersecret.e2e.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Log;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Stages, with approval, halt and undo. */
class StagesIT extends RolloutScenario {
  private static final String STAGE =
      "stages: [{name: staging, namespaceSelector: {matchLabels: {env: staging}}, %s}]";
  private static final String APPROVAL = "rollout: {" + STAGE.formatted("approval: true") + "}\n";

  private String staging;
  private String prod;

  @BeforeEach
  void createNamespaces() {
    staging = cluster.createNamespace("staging");
    prod = cluster.createNamespace("prod");
    patchNamespace(staging, "{'metadata':{'labels':{'env':'staging'}}}");
  }

  @Test
  void whileAStageWaitsLaterOnesGetTheOldValueAndRevocationGoesOn() {
    String leaver = cluster.createNamespace("prod-leaver");
    applyReady(match("") + data(1) + APPROVAL);
    rotateUntilApproval(2, 2);
    assertThat(
            Stream.of("revision", "previousRevision", "stage", "waitingFor")
                .map(field -> status().path("rollout").path(field).asText()))
        .containsExactly("2", "1", "staging", "Approval");

    String added = cluster.createNamespace("prod-added");
    deleteSecret(prod, name());
    patchNamespace(leaver, "{'metadata':{'annotations':{'clustersecret.io/exclude':'*'}}}");
    awaitToken(added, 1);
    awaitToken(prod, 1);
    awaitNoCopy(leaver);
    patchNamespace(added, "{'metadata':{'labels':{'env':'staging'}}}");
    awaitToken(added, 2);

    rotateUntilApproval(3, 3);
    assertThat(steer("approve", "2/staging").err())
        .contains("does not name the current revision, which is 3");
    assertThat(steer("approve", "3/stagign").err()).contains("the stages are staging");
    assertToken(prod, 1);
    steer("approve", "3/staging").orThrow();
    awaitToken(prod, 3);
    assertThat(copy(prod).getMetadata().getAnnotations())
        .doesNotContainKey("clustersecret.io/approve");

    rotateUntilApproval(4, 4);
    assertToken(prod, 3);
    steer("undo", "4").orThrow();
    awaitToken(staging, 3);
    awaitMessage("Undone", "revision 4 was undone");
  }

  @Test
  void anApprovalThatARestoreBringsAlongOpensNothing() {
    String restored =
        manifest(name(), match("") + data(1) + APPROVAL)
            .replace("metadata: {", "metadata: {annotations: {clustersecret.io/approve: '2'}, ");
    assertThat(cluster.apply(restored).err()).contains("are ignored on a new ClusterSecret");
    cluster.awaitReady(name());

    rotateUntilApproval(2, 3);

    assertToken(prod, 1);
  }

  @Test
  @Tag("long")
  void aRestartThatFailsHaltsTheStageUntilItHealsAndOneThatFailedBeforeHaltsNothing() {
    applyReady(
        match("")
            + data(1)
            + "rollout: {restart: All, timeout: 2s, "
            + STAGE.formatted("wait: 1s")
            + "}");
    awaitTheNextSecond(staging);
    deploy(deployment(staging, "web"));
    kubelet.hold(pod -> true);
    cluster.apply(deployment(staging, "broken"));
    await().until(() -> items("/api/v1/pods").count() == 2);
    // Until the timeout, a Pod is merely starting.
    Instant failing = Instant.now().plusSeconds(3);
    await().until(() -> Instant.now().isAfter(failing));
    awaitConsumers("Current");

    setToken(2);
    awaitMessage(
        "Halted",
        "has failed for Deployment "
            + staging
            + "/web (its restart is not complete within the timeout");
    assertToken(prod, 1);

    kubelet.hold(pod -> pod.getMetadata().getName().startsWith("broken"));
    awaitToken(prod, 2);
  }

  @Test
  @Tag("long")
  void aRefusedWriteIsUndoneAndNeverReachesTheLastStage() throws IOException {
    applyReady(
        match("")
            + data(1)
            + "rollout: {undoOnFailure: true, "
            + STAGE.formatted("wait: 0s")
            + "}");
    String untouched = version(copy(prod));

    try (var webhook = OtherWebhook.denying(cluster, staging, "CREATE, UPDATE")) {
      setToken(2);
      await().atMost(Duration.ofMinutes(2)).until(() -> status().at("/rollout/undone").asBoolean());
      awaitMessage(
          "Undone",
          "after a failure in the stage staging: " + staging + " (denied by the admission webhook");
    }

    assertThat(version(copy(prod))).isEqualTo(untouched);
    setToken(3);
    awaitToken(prod, 3);
  }

  @Test
  @Tag("long")
  void aStoredRevisionThatIsEditedIsReportedAndReachesNobody() {
    applyReady(match("") + data(1) + APPROVAL);
    rotateUntilApproval(2, 2);
    Secret older = revisions().get(0);
    assertThat(
            cluster
                .kubectl(
                    "-n",
                    older.getMetadata().getNamespace(),
                    "patch",
                    "secret",
                    older.getMetadata().getName(),
                    "-p",
                    "{\"stringData\":{\"token\":\"x\"}}")
                .err())
        .contains("immutable");

    cluster.client().resource(older).delete();
    older.getMetadata().setResourceVersion(null);
    older.getMetadata().setUid(null);
    older.setData(Map.of("token", TestCluster.base64("forged")));
    cluster.client().resource(older).create();

    awaitMessage("RevisionLost", "the stored revision 1 was deleted or edited");
    String added = cluster.createNamespace("prod-added");
    awaitStatus(status -> assertThat(status.path("matched").asInt()).isEqualTo(3));
    awaitQuiet();
    assertThat(copy(added)).isNull();
    assertToken(prod, 1);
    assertThat(steer("undo", "2").err()).contains("no older revision is stored");
    steer("approve", "2").orThrow();
    awaitToken(added, 2);
  }

  @Test
  void theStoredValuesGoWithTheStagesAndWithTheClusterSecretEvenIfItsCopiesStay() {
    applyReady(match("") + data(1) + APPROVAL);
    rotateUntilApproval(2, 2);
    assertThat(revisions()).hasSize(2);

    assertThat(cluster.apply(manifest(name(), match("") + data(2))).err())
        .contains("it goes to every namespace at once");
    assertThat(cluster.awaitReady(name()).has("rollout")).isFalse();
    await().until(() -> revisions().isEmpty());
    assertToken(prod, 2);

    applyReady(match("") + data(2) + APPROVAL);
    assertThat(revisions()).hasSize(1);
    cluster.kubectl("delete", "csec", name(), "--cascade=orphan").orThrow();
    await().until(() -> revisions().isEmpty());
    assertToken(prod, 2);
  }

  /** Each kill comes one request later after the change than the last. */
  @Test
  @Tag("long")
  void aLeaderThatIsKilledAtAnyPointOpensNothingAndARestartAtRestWritesNothing() throws Exception {
    applyReady(
        match("")
            + data(0)
            + "rollout: {restart: OptIn, "
            + STAGE.formatted("approval: true")
            + "}");
    String untouched = version(copy(prod));

    for (int requests = 1; requests <= 8; requests++) {
      Log log = cluster.controllerLog().mark();
      setToken(requests);
      int enough = requests;
      await()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () ->
                  log.lines().stream()
                          .filter(line -> line.contains(" answered ") && !line.contains("/leases"))
                          .count()
                      >= enough);
      cluster.controller().kill();
      cluster.controller().start();
      awaitToken(staging, requests);
      awaitMessage(
          "RollingOut",
          "revision " + (requests + 1) + " is in the stage staging, waiting for the annotation");
    }

    assertThat(restartController()).isZero();
    assertThat(version(copy(prod))).isEqualTo(untouched);
    assertThat(revisions()).hasSize(2);
    cluster.controller().kill();
    steer("approve", "9/staging").orThrow();
    cluster.controller().start();
    awaitToken(prod, 8);
  }

  @Test
  @Tag("long")
  void fieldsOfALaterReleaseOpenNoStageAndEveryReaderIgnoresThem() {
    applyReady(match("") + data(1) + APPROVAL);
    rotateUntilApproval(2, 2);
    awaitQuiet();
    cluster.controller().stop();
    editRollout(text -> text.replace("\"progress\":{", "\"progress\":{\"later\":1,"));
    String path = "/apis/clustersecret.io/v1/clustersecrets/" + name() + "/status";
    patch(path, "{'status':{'later':{'a':1}}}", "later");

    assertThat(restartController()).as("writes").isZero();
    assertToken(prod, 1);
    assertThat(status().has("later")).isTrue();

    cluster.plugin().run("rollout", "approve", name()).orThrow();
    awaitToken(prod, 2);
  }

  @Test
  void aRecordThatCannotBeReadHoldsTheRolloutUntilItCan() {
    applyReady(match("") + data(1) + APPROVAL);
    rotateUntilApproval(2, 2);
    String readable = editRollout(text -> "another form");
    awaitMessage("RevisionLost", "clustersecret-record-");
    steer("approve", "2/staging").orThrow();
    awaitQuiet();
    assertToken(prod, 1);
    assertThat(revisions()).hasSize(2);

    editRollout(text -> readable);
    awaitToken(prod, 2);
  }

  /** Returns what the record held before. */
  private String editRollout(UnaryOperator<String> edit) {
    Secret record = ownSecrets("clustersecret.io/record-of").get(0);
    String before = new String(Base64.getDecoder().decode(record.getData().get("rollout")), UTF_8);
    record.getData().put("rollout", TestCluster.base64(edit.apply(before)));
    cluster.client().resource(record).update();
    return before;
  }

  private void rotateUntilApproval(int token, int revision) {
    setToken(token);
    awaitMessage(
        "RollingOut",
        "waiting for the annotation clustersecret.io/approve=" + revision + "/staging");
    assertToken(staging, token);
  }
}
