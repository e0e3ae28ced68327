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

class ConfirmationTest extends TermRig {
  private static final String CONFIRM = "GET " + Paths.clusterSecret("db");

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
    apply("db", "stringData: {token: 'two'}");
    run();

    assertThat(sent(""))
        .containsExactly(
            "GET /api/v1/namespaces?labelSelector=kubernetes.io%2Fmetadata.name+in+%28a%2Cb%2Cc%29&limit=500",
            "GET clustersecrets/db",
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

  @Test
  void oneFailedReadFailsOneJobAndShowsInNoStatus() {
    api.once(CONFIRM, () -> ScriptedApi.fail(ApiFailure.Reason.ServerError));
    apply("db", "stringData: {token: 'two'}");
    runFor(Duration.ofMillis(950));
    assertThat(sent("GET /apis")).containsExactly("GET clustersecrets/db");
    assertThat(ready("db")).startsWith("Syncing");

    settle();

    assertThat(ready("db")).startsWith("Synced");
    assertThat(errors("ServerError")).isEqualTo(1);
  }

  @Test
  void readsThatKeepFailingShowInStatus() {
    api.always(CONFIRM, ApiFailure.Reason.ServerError);
    apply("db", "stringData: {token: 'two'}");
    runFor(Duration.ofSeconds(5));

    assertThat(ready("db")).startsWith("WriteFailed");
  }

  /** Neither watch shows anything, and the list finds the namespace as the cache has it. */
  @Test
  void aRotationMissesANamespaceThatOptsInAgainOnlyOnceItIsExcluded() {
    putSecret("a", "src", "old");
    apply("db", Manifests.source("a", "src"));
    settle();
    namespaceUnseen("b", ", annotations: {'clustersecret.io/exclude': 'db'}");
    api.once(
        "GET " + Paths.NAMESPACES + "?",
        () -> {
          applyUnseen("db", Manifests.source("a", "src") + ", avoidNamespaces: ['b']");
          namespaceUnseen("b", "");
        });

    putSecret("a", "src", "new");
    settle();

    assertThat(token("b", "db")).isEqualTo("old");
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
}
