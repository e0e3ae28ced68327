package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfirmationTest extends TermRig {
  private static final String CONFIRM = "GET " + Paths.clusterSecret("db");
  private static final String LIST = "GET " + Paths.NAMESPACES + "?";
  private static final String NEW_TOKEN = "stringData: {token: 'two'}";
  private static final String OPTED_OUT = ", annotations: {'clustersecret.io/exclude': 'db'}";

  @BeforeEach
  void deliver() {
    namespaces("a", "b", "c");
    apply("db", TOKEN);
    apply("other", TOKEN);
    settle();
    sent("");
  }

  @Test
  void oneReadAndOneListServeAWholeRollout() {
    apply("db", NEW_TOKEN);
    run();

    assertThat(sent(""))
        .containsExactly(
            "GET clustersecrets/db",
            "GET /api/v1/namespaces?labelSelector=kubernetes.io%2Fmetadata.name+in+%28a%2Cb%2Cc%29&limit=500",
            "PATCH a/secrets/db",
            "PATCH b/secrets/db",
            "PATCH c/secrets/db");
  }

  @Test
  void aNamespaceGetsNoCopyFromAEditionThatIsNoLongerStored() {
    ObjectNode narrowed = applyUnseen("db", TOKEN + ", avoidNamespaces: ['late']");
    namespaces("late");
    runFor(Duration.ofMillis(2500));
    assertThat(sent("GET")).filteredOn(request -> request.endsWith("/db")).hasSize(3);

    caches.clusterSecrets().put(narrowed);
    settle();

    assertThat(token("late", "db")).isNull();
    assertThat(ready("db")).isEqualTo("Synced: 3 of 3 namespaces synced");
  }

  @Test
  void aSilentReadHoldsOneWorkerAndNoOtherClusterSecret() {
    List<String> added = IntStream.range(0, 16).mapToObj(i -> "new-" + i).toList();
    api.once(
        CONFIRM,
        () -> {
          added.forEach(this::namespaces);
          run();
          assertThat(added)
              .allMatch(name -> token(name, "other") != null && token(name, "db") == null);
        });

    deleteSecret("a", "db");
    run();

    assertThat(added).allMatch(name -> token(name, "db") != null);
  }

  /** The planner sends the first read for an edit, and a worker does for a new namespace. */
  @ParameterizedTest
  @CsvSource({"true, 0", "false, 1"})
  void oneFailedReadFailsAtMostOneJobAndShowsInNoStatus(boolean edit, int failedJobs) {
    api.once(CONFIRM, () -> ScriptedApi.fail(ApiFailure.Reason.ServerError));
    if (edit) {
      apply("db", NEW_TOKEN);
    } else {
      deleteClusterSecret("other");
      settle();
      sent("");
      namespaces("d", "e", "f");
    }
    runFor(Duration.ofMillis(950));
    assertThat(sent("GET /apis")).containsExactly("GET clustersecrets/db");
    assertThat(ready("db")).startsWith("Syncing");

    settle();

    assertThat(ready("db")).startsWith("Synced");
    assertThat(errors("ServerError")).isEqualTo(failedJobs);
  }

  @Test
  void readsThatKeepFailingShowInStatus() {
    api.always(CONFIRM, ApiFailure.Reason.ServerError);
    apply("db", NEW_TOKEN);
    runFor(Duration.ofSeconds(5));

    assertThat(ready("db")).startsWith("WriteFailed");
  }

  /** If the planner's list fails, a worker lists after the confirmation. */
  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "true, true"})
  void aRotationMissesANamespaceThatOptsInAgainOnlyOnceItIsExcluded(
      boolean firstListFails, boolean optInIsSeen) {
    putSecret("a", "src", "old");
    apply("db", Manifests.source("a", "src"));
    settle();
    namespaceUnseen("b", OPTED_OUT);
    if (firstListFails) {
      api.once(LIST, () -> ScriptedApi.fail(ApiFailure.Reason.ServerError));
      putSecret("a", "src", "new");
      run();
    }
    excludeAndOptInDuringTheList(Manifests.source("a", "src"), optInIsSeen);

    if (!firstListFails) {
      putSecret("a", "src", "new");
    }
    runFor(Duration.ofSeconds(3));

    assertThat(token("b", "db")).isEqualTo("old");
  }

  /** The confirmation is sent alongside the list, and here is answered first. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEditMissesANamespaceThatOptsInAgainOnlyOnceItIsExcluded(boolean optInIsSeen) {
    namespaceUnseen("b", OPTED_OUT);
    excludeAndOptInDuringTheList(NEW_TOKEN, optInIsSeen);

    apply("db", NEW_TOKEN);
    runFor(Duration.ofSeconds(3));

    assertThat(token("b", "db")).isEqualTo("one");
  }

  @Test
  void aChangeOfANamespaceThatMeansNothingCostsOneReadAndHoldsNothingUp() {
    namespaceUnseen("b", ", annotations: {owner: 'ops'}");
    namespaceUnseen("c", ", annotations: {owner: 'ops'}");
    apply("db", NEW_TOKEN);
    run();

    assertThat(List.of("a", "b", "c")).allMatch(namespace -> token(namespace, "db").equals("two"));
    assertThat(sent(CONFIRM)).hasSize(2);
  }

  /** As when the finalizer is set because another ClusterSecret's copy got there first. */
  @Test
  void namespacesThatChangeJustAheadOfARolloutCostOneReadInAll() {
    List<String> teams = IntStream.range(0, 20).mapToObj(i -> "team-" + (char) ('a' + i)).toList();
    teams.forEach(this::namespaces);
    settle();
    sent("");
    for (int i = 1; i < teams.size(); i++) {
      String next = teams.get(i);
      api.once(
          "PATCH " + Paths.namespace(teams.get(i - 1)) + "/secrets/db",
          () -> namespace(next, ", annotations: {owner: 'ops'}"));
    }

    apply("db", NEW_TOKEN);
    run();

    assertThat(teams).allMatch(namespace -> token(namespace, "db").equals("two"));
    assertThat(sent(CONFIRM)).hasSize(2);
  }

  @Test
  void aSourceThatChangesDuringEveryReadStillReachesTheCopies() {
    putSecret("a", "src", "0");
    apply("db", Manifests.source("a", "src"));
    settle();
    putSecret("a", "src", "1");

    for (int change = 2; change < 8; change++) {
      String value = Integer.toString(change);
      api.once(
          CONFIRM,
          () -> {
            putSecret("a", "src", value);
            runOneRound();
          });
      runOneRound();
    }

    assertThat(List.of("a", "b", "c")).noneMatch(namespace -> token(namespace, "db").equals("0"));
  }

  /** The cache never shows "b" opted out. A relist may show it the opt-in, which looks the same. */
  private void excludeAndOptInDuringTheList(String fields, boolean optInIsSeen) {
    api.once(
        LIST,
        () -> {
          applyUnseen("db", fields + ", avoidNamespaces: ['b']");
          ObjectNode optedIn = namespaceUnseen("b", "");
          if (optInIsSeen) {
            caches.namespaces().put(optedIn);
          }
        });
  }
}
