package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConvergenceTest extends TermRig {
  private static final String CREATE = "POST /api/v1/namespaces/team/secrets";

  @BeforeEach
  void createNamespace() {
    namespaces("team");
  }

  @Test
  void aSourceThatKeepsChangingReachesEveryNamespaceInTurn() {
    List<String> teams = IntStream.range(10, 40).mapToObj(i -> "team-" + i).toList();
    teams.forEach(this::namespaces);
    putSecret("team", "src", "0");
    apply("db", "matchNamespace: ['team-'], " + Manifests.source("team", "src"));
    run();
    sent("");

    for (int change = 1; change <= 3 * teams.size(); change++) {
      putSecret("team", "src", "v" + change);
      runOneRound();
    }

    assertThat(sent("PATCH").stream().collect(Collectors.groupingBy(r -> r, Collectors.counting())))
        .hasSize(teams.size())
        .allSatisfy((request, count) -> assertThat(count).isEqualTo(3));
  }

  @Test
  void aRefusedCreateIsFollowedByOneReadAndThenByCreatesAlone() {
    api.always(CREATE, ApiFailure.Reason.Quota);
    apply("db", TOKEN);
    runFor(Duration.ofSeconds(5));

    List<String> sent = sent("team/secrets");
    assertThat(sent.subList(0, 2)).containsExactly("POST team/secrets", "GET team/secrets/db");
    assertThat(sent.subList(2, sent.size())).isNotEmpty().containsOnly("POST team/secrets");
    assertThat(ready("db")).startsWith("WriteFailed");
  }

  @Test
  void aWriteWithNoAnswerIsFollowedByARead() {
    api.once(CREATE, () -> ScriptedApi.fail(ApiFailure.Reason.Unreachable));
    apply("db", TOKEN);
    settle();

    assertThat(sent("team/secrets"))
        .containsExactly("POST team/secrets", "GET team/secrets/db", "POST team/secrets");
  }

  @ParameterizedTest
  @CsvSource({"2, false", "3, false", "3, true"})
  void clusterSecretsThatWaitForEachOthersOldNamesTakeThemOver(int size, boolean immutable) {
    for (int shift = 0; shift < 2; shift++) {
      sent("");
      for (int i = 0; i < size; i++) {
        String fields = "stringData: {token: 'v%d'}, target: {name: 'x%d', immutable: %s}";
        apply("c" + i, fields.formatted(i, (i + shift) % size, immutable));
      }
      settle();
    }

    assertThat(sent("DELETE")).hasSize(immutable ? size : 0);
    for (int i = 0; i < size; i++) {
      assertThat(token("team", "x" + (i + 1) % size)).isEqualTo("v" + i);
      assertThat(ready("c" + i)).startsWith("Synced");
    }
  }

  @Test
  void aNameThatIsNotPartOfARingIsNeverTakenFromItsHolder() {
    putSecret("team", "taken", "foreign");
    apply("a", "stringData: {token: 'a'}, target: {name: 'x'}");
    apply("b", "stringData: {token: 'b'}, target: {name: 'y'}");
    settle();

    apply("a", "stringData: {token: 'a'}, target: {name: 'y'}");
    apply("b", "stringData: {token: 'b'}, target: {name: 'taken'}");
    settle();

    assertThat(List.of("x", "y", "taken"))
        .map(name -> token("team", name))
        .containsExactly("a", "b", "foreign");
  }

  @Test
  void othersMetadataSurvivesACreateThatFailsAfterTheDelete() {
    apply("db", TOKEN + ", target: {immutable: true}");
    run();
    ObjectNode copy = secret("team", "db");
    copy.withObject("/metadata/labels").put("theirs", "kept");
    changeSecret(copy);
    api.once("DELETE", () -> api.once(CREATE, () -> ScriptedApi.fail(ApiFailure.Reason.Throttled)));

    apply("db", "stringData: {token: 'two'}, target: {immutable: true}");
    run();
    assertThat(secret("team", "db")).isNull();
    settle();
    assertThat(secret("team", "db").at("/metadata/labels/theirs").asText()).isEqualTo("kept");

    deleteSecret("team", "db");
    run();
    assertThat(secret("team", "db").at("/metadata/labels").has("theirs")).as("only once").isFalse();
  }

  @Test
  void largeWritesThatHangKeepOthersFromTheirTurnForOnlyASecond() {
    namespaces("well");
    String large = "stringData: {token: '%s'}, matchNamespace: ".formatted("x".repeat(1 << 20));
    api.once(
        CREATE,
        () -> {
          api.once(
              CREATE,
              () -> {
                apply("third", large + "['well']");
                run();
                assertThat(secret("well", "third")).isNull();
                runFor(Duration.ofSeconds(1));
                assertThat(secret("well", "third")).isNotNull();
              });
          apply("second", large + "['team']");
          run();
        });

    apply("first", large + "['team']");
    run();

    assertThat(secret("well", "third")).isNotNull();
  }

  @Test
  void aCopyThatCannotBeWrittenDoesNotKeepItsPullSecretInPlace() {
    String path = Paths.namespace("team") + "/serviceaccounts/default";
    ObjectNode account = Manifests.json("metadata: {namespace: 'team', name: 'default'}");
    caches.accounts().put(api.store(path, account).deepCopy());
    apply("db", PULL_SECRET + ", serviceAccounts: ['*']");
    settle();
    assertThat(ready("db")).as("until the watch shows the entry").startsWith("Syncing");
    caches.accounts().put(account.deepCopy());
    settle();
    assertThat(ready("db")).startsWith("Synced");

    api.always("PATCH /api/v1/namespaces/team/secrets", ApiFailure.Reason.Denied);
    apply("db", PULL_SECRET.replace("{}", "{ }"));
    run();
    assertThat(account.path("imagePullSecrets")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEntryThatNamesAnOlderForeignSecretGoesEvenWithoutData(boolean leaderDies) {
    putSecret("team", "db", "foreign");
    apply("db", Manifests.source("team", "missing") + ", serviceAccounts: ['*']");
    settle();

    ObjectNode account = accountWithEntryFromTheWebhook();
    if (leaderDies) {
      changeLeader();
    }
    run();

    assertThat(account.path("imagePullSecrets")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"Quota", "Denied", "Forbidden", "Invalid"})
  void anEntryThatNamesAnOlderForeignSecretGoesThoughTheCreateIsRefused(ApiFailure.Reason refusal) {
    putSecret("team", "db", "foreign");
    api.always(CREATE, refusal);
    apply("db", TOKEN + ", serviceAccounts: ['*']");

    ObjectNode account = accountWithEntryFromTheWebhook();
    run();

    assertThat(account.path("imagePullSecrets")).isEmpty();
  }

  @Test
  void anEntryWhoseCopyHasNoDataYetStaysAndCostsOneRead() {
    apply("db", Manifests.source("team", "missing") + ", serviceAccounts: ['*']");
    settle();

    ObjectNode account = accountWithEntryFromTheWebhook();
    runFor(Duration.ofMinutes(1));

    assertThat(account.at("/imagePullSecrets/0/name").asText()).isEqualTo("db");
    assertThat(sent("team/secrets/db")).containsExactly("GET team/secrets/db");
  }

  @Test
  void anUnselectedNamespaceThatKeepsPlantingOurEntryLeavesItReady() {
    String path = Paths.namespace("other") + "/serviceaccounts/default";
    namespaces("other");
    apply("db", PULL_SECRET + ", matchNamespace: ['team'], serviceAccounts: ['x']");
    settle();

    for (int round = 0; round < 15; round++) {
      ObjectNode planted =
          Manifests.json(
              "metadata: {namespace: 'other', name: 'default', annotations: {'clustersecret.io/image-pull-secrets': 'x%d=db'}}, imagePullSecrets: [{name: 'x%1$d'}]"
                  .formatted(round));
      caches.accounts().put(api.store(path, planted).deepCopy());
      run();
    }
    settle();

    assertThat(ready("db")).startsWith("Synced");
  }

  private ObjectNode accountWithEntryFromTheWebhook() {
    ObjectNode account =
        Manifests.json(
            "metadata: {namespace: 'team', name: 'default', annotations: {'clustersecret.io/image-pull-secrets': 'db=db'}}, imagePullSecrets: [{name: 'db'}]");
    caches
        .accounts()
        .put(api.store(Paths.namespace("team") + "/serviceaccounts/default", account).deepCopy());
    return account;
  }
}
