package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PlanningTest extends TermRig {
  private static final String REVOCABLE =
      "matchNamespace: ['team'], missingSourcePolicy: 'Delete', " + Manifests.source("home", "src");

  @BeforeEach
  void deliver() {
    namespaces("home", "team");
    putSecret("home", "src", "one");
    apply("db", REVOCABLE);
    settle();
    assertThat(token("team", "db")).isEqualTo("one");
  }

  @Test
  void aSourceMustStayGoneForTwoSecondsBeforeItsCopiesAreRevoked() {
    deleteSecret("home", "src");
    assertRevokedAfterTwoSeconds();
  }

  @Test
  void aSourceWithTooManyKeysLeavesTheCopiesAsTheyAreUntilItShrinks() {
    ObjectNode wide = secret("home", "src").deepCopy();
    IntStream.range(0, 50_000).forEach(i -> wide.withObjectProperty("data").put("k" + i, ""));
    changeSecret(wide);
    runFor(Duration.ofSeconds(5));

    assertThat(ready("db")).startsWith("Invalid: sources: together they have more than 50000 keys");
    assertThat(secret("team", "db").path("data").size()).isOne();

    putSecret("home", "src", "two");
    settle();
    assertThat(token("team", "db")).isEqualTo("two");
  }

  @Test
  void aSourceWithTooManyKeysDoesNotHideThatAnotherIsGone() {
    ObjectNode wide = secret("home", "src").deepCopy();
    wide.withObjectProperty("metadata").put("name", "wide");
    IntStream.range(0, 50_001).forEach(i -> wide.withObjectProperty("data").put("k" + i, ""));
    changeSecret(wide);
    apply(
        "db",
        "matchNamespace: ['team'], missingSourcePolicy: 'Delete', sources: [{secretRef: {namespace: 'home', name: 'wide'}}, {secretRef: {namespace: 'home', name: 'src'}}]");
    settle();
    assertThat(token("team", "db")).isEqualTo("one");

    deleteSecret("home", "src");
    assertRevokedAfterTwoSeconds();
  }

  @Test
  void anAbsenceDoesNotCountAcrossAFailedRead() {
    deleteSecret("home", "src");
    run();
    api.always("GET /api/v1/namespaces/home", ApiFailure.Reason.ServerError);
    runFor(Duration.ofSeconds(3));
    assertThat(ready("db")).isEqualTo("Syncing: cannot read a source: scripted ServerError");

    api.endFaults();
    apply("db", REVOCABLE);
    assertRevokedAfterTwoSeconds();
  }

  @Test
  void norAcrossAnInvalidEdition() {
    deleteSecret("home", "src");
    run();
    apply("db", REVOCABLE + ", oops: 1");
    runFor(Duration.ofSeconds(3));

    apply("db", REVOCABLE);
    assertRevokedAfterTwoSeconds();
  }

  @Test
  void norForAnotherSource() {
    deleteSecret("home", "src");
    runFor(Duration.ofMillis(1500));

    apply("db", REVOCABLE.replace("src", "other"));
    assertRevokedAfterTwoSeconds();
  }

  @Test
  void norForASuccessorOfTheSameName() {
    deleteSecret("home", "src");
    runFor(Duration.ofMillis(1500));

    deleteClusterSecret("db");
    apply("db", REVOCABLE);
    assertRevokedAfterTwoSeconds();
  }

  @Test
  void aSourceThatCannotBeReadStillLetsANamespaceOptOut() {
    api.always("GET /api/v1/namespaces/home", ApiFailure.Reason.ServerError);
    putSecret("home", "src", "two");
    run();

    namespace("team", ", annotations: {'clustersecret.io/exclude': '*'}");
    run();

    assertThat(token("team", "db")).isNull();
  }

  @Test
  void namespacesThatCannotBeListedShowInStatusAndRevokeNothingUntilTheyCan() {
    listFailure = new ApiFailure(ApiFailure.Reason.Forbidden, "403");
    apply("db", REVOCABLE.replace("['team']", "[]"));
    settle();
    assertThat(ready("db")).isEqualTo("Syncing: cannot list the namespaces: 403");
    assertThat(token("team", "db")).isEqualTo("one");

    listFailure = null;
    runFor(Duration.ofSeconds(11));

    assertThat(ready("db")).isEqualTo("Synced: 0 of 0 namespaces synced");
    assertThat(token("team", "db")).isNull();
  }

  @Test
  void aNewVersionOfASourceWithTheSameBytesWritesOnlyStatus() {
    sent("");
    putSecret("home", "src", "one");
    settle();

    assertThat(sent("")).containsExactly("GET home/secrets/src", "PATCH clustersecrets/db/status");
    assertThat(status("db").at("/sourceVersions/home~1src"))
        .isEqualTo(secret("home", "src").at("/metadata/resourceVersion"));
  }

  @Test
  void valuesPastTheBudgetAreReadAgainWhenANamespaceNeedsThem() {
    String large = "x".repeat(1_000_000);
    for (int i = 0; i < 8; i++) {
      apply(
          "large-" + i,
          "matchNamespace: ['late'], stringData: {token: '%s%d'}".formatted(large, i));
    }
    settle();
    sent("");

    namespaces("late");
    settle();

    assertThat(api.requests)
        .as("whole reads of the ClusterSecrets whose values were dropped")
        .anyMatch(request -> !request.isWrite() && request.accept().equals(Request.JSON));
    for (int i = 0; i < 8; i++) {
      assertThat((large + i).equals(token("late", "large-" + i))).isTrue();
    }
  }

  private void assertRevokedAfterTwoSeconds() {
    runFor(Duration.ofMillis(1950));
    assertThat(token("team", "db")).isEqualTo("one");
    runFor(Duration.ofMillis(50));
    assertThat(token("team", "db")).isNull();
  }

  @Test
  void silentReadsOfLargeSourcesHoldUpOtherLargeOnesForOnlySomeSeconds() {
    String large = "x".repeat(1_000_000);
    for (int i = 0; i < 4; i++) {
      putSecret("home", "large-" + i, large);
      apply("large-" + i, "matchNamespace: ['team'], " + Manifests.source("home", "large-" + i));
    }
    apply("growing", "stringData: {token: '%s'}".formatted("x".repeat(100_000)));
    settle();

    rotateWhileEarlierOnesHang(0, large + "!");
  }

  @Test
  void aClusterSecretWhosePlanningKeepsBeingPutOffIsNotSynced() {
    namespaces("waiting");
    String fields = "matchNamespace: ['waiting'], " + Manifests.source("elsewhere", "late");
    putSecret("elsewhere", "late", "one");
    apply("late", fields);
    // These push its manifest out of the cache, and the stored one is of an edition that the watch
    // never brings.
    IntStream.range(0, 8)
        .forEach(
            i ->
                apply(
                    "large-" + i,
                    "matchNamespace: [], stringData: {a: '" + "x".repeat(1_000_000) + "'}"));
    settle();
    assertThat(ready("late")).startsWith("Synced");
    applyUnseen("late", fields);

    putSecret("elsewhere", "late", "two");
    runFor(Duration.ofSeconds(13));

    assertThat(ready("late")).isEqualTo("Syncing: still waiting for its turn to read the sources");
  }

  private void rotateWhileEarlierOnesHang(int index, String value) {
    String name = "large-" + index;
    if (index < 3) {
      api.once(
          "GET /api/v1/namespaces/home/secrets/" + name,
          () -> rotateWhileEarlierOnesHang(index + 1, value));
    } else {
      // One that needs more room than it last did must wait for it, and not spin.
      apply("growing", "stringData: {token: '%s'}".formatted(value));
    }
    putSecret("home", name, value);
    runFor(Duration.ofSeconds(3));
    assertThat(value.equals(token("team", name))).as(name).isTrue();
  }
}
