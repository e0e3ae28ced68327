package io.clustersecret.controller.status;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.Manifests;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.outcome.Outcome;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.rollout.StageReport;
import io.clustersecret.controller.source.CopyBody;
import io.clustersecret.controller.trust.TrustReports;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatusesTest {
  private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");

  private final Map<String, Outcome> outcomes = new HashMap<>();

  @Test
  void aStatusThatWasStoredAndReadBackIsNotWrittenAgain() throws IOException {
    byte[] object = Json.bytes(Map.of("status", status("7", ClusterSecretStatus.NONE, NOON)));
    ClusterSecretStatus stored = ClusterSecretStatus.of(Json.MAPPER.readTree(object));

    assertThat(status("7", stored, NOON.plusSeconds(60))).isEqualTo(stored);
  }

  @Test
  void thePythonOperatorsStatusCountsAsNone() {
    assertThat(ClusterSecretStatus.of(Manifests.json("status: {create_fn: {syncedns: ['a']}}")))
        .isEqualTo(ClusterSecretStatus.NONE);
  }

  @Test
  void aSourcesVersionShowsOnlyOnceItsRolloutIsOver() {
    ClusterSecretStatus before = status("7", ClusterSecretStatus.NONE, NOON);
    outcomes.put("a", new Outcome(Outcome.State.PENDING, null, true, true, true, false, false));
    ClusterSecretStatus during = status("8", before, NOON.plusSeconds(1));
    outcomes.put("a", new Outcome(Outcome.State.SYNCED, null, true, true, true, false, false));
    ClusterSecretStatus after = status("8", during, NOON.plusSeconds(2));

    assertThat(List.of(before, during, after))
        .map(
            s ->
                s.conditions().get(0).getReason()
                    + " "
                    + s.sourceVersions().get("home/db")
                    + " "
                    + s.lastSyncTime())
        .containsExactly(
            "Synced 7 2030-01-01T12:00:00Z",
            "Syncing 7 2030-01-01T12:00:00Z",
            "Synced 8 2030-01-01T12:00:02Z");
  }

  @Test
  void allFailuresAreCountedAndTwentyListedWithOneOfEachCause() {
    IntStream.range(10, 40)
        .forEach(i -> fail("n" + i, i == 39 ? ReadyReason.WriteFailed : ReadyReason.Conflict));

    ClusterSecretStatus status = status("7", ClusterSecretStatus.NONE, NOON);

    assertThat(status.failed()).isEqualTo(30);
    assertThat(status.failures())
        .map(ClusterSecretStatus.Failure::namespace)
        .hasSize(20)
        .startsWith("n10")
        .endsWith("n28", "n39");
    assertThat(status.conditions().get(0).getMessage())
        .isEqualTo("0 of 30 namespaces synced; n39: why (and 29 more)");
  }

  @Test
  void causesShareAThousandNamesAndARareCauseHasAllOfItsOwn() {
    IntStream.range(0, 5000).forEach(i -> fail("full-" + i, ReadyReason.WriteFailed));
    IntStream.range(0, 10).forEach(i -> fail("taken-" + i, ReadyReason.Conflict));

    assertThat(status("7", ClusterSecretStatus.NONE, NOON).causes())
        .map(cause -> cause.reason() + " " + cause.count() + " " + cause.namespaces().size())
        .containsExactly("WriteFailed 5000 990", "Conflict 10 10");
  }

  @Test
  void thousandsOfMessagesForOneReasonKeepStatusSmallAndHideNoOtherReason() {
    IntStream.range(0, 5000)
        .forEach(i -> fail("full-" + i, new Explanation(ReadyReason.WriteFailed, "quota " + i)));
    fail("taken", ReadyReason.Conflict);

    ClusterSecretStatus status = status("7", ClusterSecretStatus.NONE, NOON);

    assertThat(status.causes()).hasSize(21);
    assertThat(status.failures())
        .map(ClusterSecretStatus.Failure::namespace)
        .hasSize(21)
        .contains("taken");
  }

  private void fail(String namespace, ReadyReason reason) {
    fail(namespace, new Explanation(reason, "why"));
  }

  private void fail(String namespace, Explanation why) {
    outcomes.put(namespace, new Outcome(Outcome.State.FAILED, why, true, true, true, false, false));
  }

  private ClusterSecretStatus status(
      String sourceVersion, ClusterSecretStatus stored, Instant now) {
    ObjectNode manifest = Manifests.clusterSecret("db", "data: {}");
    ClusterSecret valid = ClusterSecretParser.parse(manifest, Settings.DEFAULT).valid();
    Supply supply = new Supply.Available(new CopyBody(valid, SecretData.EMPTY, "").payload());
    VersionedPlan planned =
        new VersionedPlan(
            Plan.of(valid.outline(), "uid", supply),
            Edition.of(manifest, Settings.DEFAULT),
            Moment.now(),
            Map.of("home/db", sourceVersion),
            List.of(),
            Map.of(),
            null,
            null);
    return Statuses.next(
        planned,
        Tally.of(planned, Moment.NEVER, outcomes, Map.of()),
        StageReport.NONE,
        null,
        TrustReports.Report.NONE,
        new Installation(Scope.CLUSTER, "home/lease"),
        stored,
        false,
        now);
  }
}
