package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReportingTest extends TermRig {
  @BeforeEach
  void deliver() {
    namespaces("a", "b");
    apply("db", TOKEN);
    settle();
  }

  @Test
  void aSuccessorOfTheSameNameGetsAnEventOfItsOwn() {
    apply("db", TOKEN + ", suspend: true");
    settle();
    sent("");

    deleteClusterSecret("db");
    apply("db", TOKEN + ", suspend: true");
    settle();

    assertThat(sent("/events")).containsExactly("POST default/events");
  }

  @Test
  void steadyChangesAreReportedOnceASecondAndTheLastIsNotLost() {
    sent("");
    for (int i = 0; i < 60; i++) {
      namespaces("new-" + i);
      runFor(Duration.ofMillis(50));
    }
    settle();

    assertThat(sent("/status")).hasSizeBetween(3, 4);
    assertThat(ready("db")).isEqualTo("Synced: 62 of 62 namespaces synced");
  }

  @Test
  void theEndOfARolloutIsReportedAtOnce() {
    api.always("POST /api/v1/namespaces/c/secrets", ApiFailure.Reason.Denied);
    namespaces("c");
    runFor(Duration.ofMillis(150));
    assertThat(ready("db")).startsWith("WriteFailed");

    api.endFaults();
    runFor(Duration.ofMillis(500));

    assertThat(ready("db")).isEqualTo("Synced: 3 of 3 namespaces synced");
  }

  @Test
  void anEarlyWriteOfStatusDoesNotDelayTheNext() {
    api.always("POST /api/v1/namespaces/c/secrets", ApiFailure.Reason.Denied);
    namespaces("c");
    runFor(Duration.ofMillis(700));
    namespace("c", ", annotations: {'clustersecret.io/exclude': 'db'}");
    runFor(Duration.ofMillis(150));
    assertThat(ready("db")).startsWith("Synced");

    namespaces("c");
    runFor(Duration.ofMillis(300));

    assertThat(ready("db")).startsWith("WriteFailed");
  }

  @Test
  void copiesThatKeepFailingAndRecoveringCostAtMostTwoWritesOfStatusASecond() {
    sent("");
    for (int i = 0; i < 25; i++) {
      api.always("POST /api/v1/namespaces/new-" + i + "/", ApiFailure.Reason.Denied);
      namespaces("new-" + i);
      runFor(Duration.ofMillis(150));
      api.endFaults();
      namespace("new-" + i, ", annotations: {'clustersecret.io/exclude': 'db'}");
      runFor(Duration.ofMillis(150));
    }

    assertThat(sent("/status")).hasSizeBetween(7, 16);
  }

  @Test
  void manyNewClusterSecretsDoNotAllReportTheirProgress() {
    sent("");
    List<String> names = manyThatWait();
    settle();
    assertThat(sent("/status")).hasSizeBetween(10, 15);

    names.forEach(name -> apply(name, TOKEN));
    runFor(Duration.ofMillis(2500));
    assertThat(names).map(this::ready).containsOnly("Synced: 2 of 2 namespaces synced");
  }

  @Test
  void progressThatWasPutOffIsReportedWithinTenSeconds() {
    List<String> names = manyThatWait();
    runFor(Duration.ofMillis(10_200));

    assertThat(names).map(this::ready).containsOnly("Syncing: 0 of 2 namespaces synced");
  }

  @Test
  void amongManyAYesIsStillTakenBackAndAFailureToldAtOnce() {
    manyThatWait();
    api.always("POST /api/v1/namespaces/a/secrets", ApiFailure.Reason.Denied);
    runFor(Duration.ofMillis(150));

    waitsForAnEdit("db", "stringData: {token: 'two'}");
    apply("refused", TOKEN);
    runFor(Duration.ofMillis(150));

    assertThat(ready("db")).startsWith("Syncing");
    assertThat(ready("refused")).startsWith("WriteFailed");
  }

  @Test
  void amongManyAWriteThatFailedIsNotPutOffAgain() {
    List<String> names = manyThatWait();
    runFor(Duration.ofMillis(9_900));
    api.always("PATCH " + Paths.CLUSTER_SECRETS, ApiFailure.Reason.ServerError);
    runFor(Duration.ofMillis(500));
    api.endFaults();
    runFor(Duration.ofSeconds(9));

    assertThat(names).map(this::ready).containsOnly("Syncing: 0 of 2 namespaces synced");
  }

  @Test
  void amongManyTheEndOfAnErrorIsToldAtOnce() {
    listFailure = new ApiFailure(ApiFailure.Reason.ServerError, "down");
    List<String> names = manyThatWait();
    settle();
    assertThat(names).map(this::ready).allMatch(ready -> ready.contains("cannot list"));

    listFailure = null;
    runFor(Duration.ofSeconds(10));

    assertThat(names).map(this::ready).containsOnly("Syncing: 0 of 2 namespaces synced");
  }

  private List<String> manyThatWait() {
    List<String> names = IntStream.range(0, 100).mapToObj(i -> "many-" + i).toList();
    names.forEach(name -> waitsForAnEdit(name, TOKEN));
    return names;
  }

  /** No copy is written while the stored ClusterSecret is newer than the cached one. */
  private void waitsForAnEdit(String name, String fields) {
    apply(name, fields);
    applyUnseen(name, fields);
  }

  @Test
  void aWriteThatHangsIsCountedAsPending() {
    api.once(
        "POST /api/v1/namespaces/slow",
        () -> {
          settle();
          assertThat(ready("db")).isEqualTo("Syncing: 2 of 3 namespaces synced");
        });
    namespaces("slow");
    settle();

    assertThat(ready("db")).isEqualTo("Synced: 3 of 3 namespaces synced");
  }

  @Test
  void aSuspendedClusterSecretCountsTheCopiesThatAreRight() {
    apply("db", TOKEN + ", suspend: true");
    deleteSecret("a", "db");
    settle();

    assertThat(List.of("matched", "synced"))
        .map(count -> status("db").path(count).asInt())
        .containsExactly(2, 1);
  }

  @Test
  void aDeletedClusterSecretLeavesNoMetricAndNoWork() {
    deleteClusterSecret("db");
    settle();

    assertThat(token("a", "db")).isNull();
    assertThat(gauge("clustersecret_ready")).isNull();
    sent("");
    runFor(Duration.ofMinutes(1));
    assertThat(sent("")).isEmpty();
  }

  @Test
  void onlyNewDataMovesTheTimeOfTheLastChange() {
    String first = status("db").path("lastDataChangeTime").asText();
    clock.pass(Duration.ofHours(1));
    namespaces("c");
    apply("db", TOKEN + ", target: {labels: {a: 'b'}}");
    settle();
    assertThat(status("db").path("lastDataChangeTime").asText()).isEqualTo(first);

    apply("db", "stringData: {token: 'two'}");
    settle();
    Instant second = Instant.parse(status("db").path("lastDataChangeTime").asText());
    assertThat(second).isAfterOrEqualTo(Instant.parse(first).plus(Duration.ofHours(1)));
    assertThat(gauge("clustersecret_data_changed_timestamp_seconds"))
        .isEqualTo((double) second.getEpochSecond());
  }

  @Test
  void copiesThatAreOutOfDateStillCountAsHeldAndRevokedOnesDoNot() {
    apply("db", Manifests.source("home", "missing"));
    runFor(Duration.ofMinutes(1));
    assertThat(gauge("clustersecret_copies_held")).isEqualTo(2);

    apply("db", TOKEN + ", matchNamespace: []");
    settle();
    assertThat(gauge("clustersecret_copies_held")).isZero();
  }

  @Test
  void countersStartAtZero() {
    assertThat(
            registry.getSampleValue(
                "clustersecret_errors_total", new String[] {"reason"}, new String[] {"Quota"}))
        .isZero();
    assertThat(
            registry.getSampleValue(
                "clustersecret_writes_total",
                new String[] {"action", "result"},
                new String[] {"delete", "error"}))
        .isZero();
  }

  private Double gauge(String name) {
    return registry.getSampleValue(name, new String[] {"clustersecret"}, new String[] {"db"});
  }

  @Test
  void aRolloutsEventSurvivesAStatusWriteThatFails() {
    sent("");
    api.once(
        "PATCH /apis/clustersecret.io/v1/clustersecrets/db/status",
        () -> ScriptedApi.fail(ApiFailure.Reason.ServerError));

    apply("db", "stringData: {token: 'two'}");
    runFor(Duration.ofSeconds(5));

    assertThat(api.requests)
        .filteredOn(request -> request.path().contains("/events"))
        .singleElement()
        .satisfies(
            event ->
                assertThat(ScriptedApi.body(event).path("message").asText()).contains("2 updated"));
  }
}
