package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Marks;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code why} without a name. */
class WhyOfNamespaceTest {
  private static final String DATA = "stringData: {token: " + Rig.CANARY + "}\n";

  private final Rig rig = new Rig();

  @BeforeEach
  void createTheNamespace() {
    rig.namespace("team", "");
  }

  @Test
  void anAdministratorGetsTheAnswerForEachClusterSecretAndEachOrphan() {
    rig.clusterSecret("web", DATA + "matchNamespace: [web-]");
    rig.clusterSecret("api", "sources: [{secretRef: {namespace: home, name: src}}]");
    rig.copy("team", "db").withObjectProperty("metadata").remove("ownerReferences");

    Rig.Result result = rig.run("why", "-n", "team");

    assertThat(rig.requests)
        .filteredOn(request -> request.path().contains("/team/secrets?"))
        .hasSize(1);
    assertThat(result)
        .isEqualTo(new Rig.Result(0, named("api") + "\n" + named("db") + "\n" + named("web"), ""));
    assertThat(json().path("answers").findValuesAsText("reason"))
        .containsExactly("SourceNotFound", "Orphaned", "NotMatched");
    assertThat(json().path("complete").asBoolean()).isTrue();
  }

  @Test
  void aSourceThatMayNotBeReadIsNotedOnlyInItsOwnAnswer() {
    rig.clusterSecret("api", "sources: [{secretRef: {namespace: home, name: src}}]");
    rig.clusterSecret("db", DATA);
    rig.forbid("/home/");

    assertThat(json().at("/answers/0/notes/0").asText())
        .isEqualTo("you may not read the Secret home/src");
    assertThat(json().at("/answers/1/notes")).isEmpty();
  }

  @Test
  void aTenantGetsWhatCopiesEventsAndOptOutsShowAndIsToldThatItIsIncomplete() {
    rig.forbid("/clustersecrets");
    rig.namespace("team", "metadata: {annotations: {clustersecret.io/exclude: 'ads, ../x'}}");
    rig.copy("team", "db");
    failure("registry", "pull");

    Rig.Result result = rig.run("why", "-n", "team");

    assertThat(result.out())
        .isEqualTo(named("ads") + "\n" + named("db") + "\n" + named("registry"));
    assertThat(result.err())
        .isEqualTo(
            "error: this is incomplete, since you may not read the list of ClusterSecrets\n");
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(json().path("answers").findValuesAsText("reason"))
        .containsExactly("OptedOut", "HasCopy", "Failed");
    assertThat(json().path("complete").asBoolean(true)).isFalse();
  }

  @Test
  void aCopyThatHasTheNameOfAnotherClusterSecretIsNotTakenForItsCopy() {
    rig.forbid("/clustersecrets");
    rig.copy("team", "db").withObject("/metadata/annotations").put(Marks.OWNER, "orders");
    failure("db", "db");

    assertThat(json().path("answers").findValuesAsText("reason"))
        .containsExactly("Failed", "HasCopy");
  }

  @Test
  void anEmptyAnswerSaysWhetherItIsComplete() {
    assertThat(rig.run("why", "-n", "team"))
        .isEqualTo(new Rig.Result(0, "", "There is no ClusterSecret, and no copy in team.\n"));

    rig.forbid("/clustersecrets");

    assertThat(rig.run("why", "-n", "team").exitCode()).isEqualTo(1);
    assertThat(rig.run("why", "-n", "team").err())
        .startsWith("Nothing that you may read shows a copy or a failure in team.\n");
  }

  @Test
  void aNamespaceThatDoesNotExistIsRefused() {
    assertThat(rig.run("why", "-n", "typo"))
        .isEqualTo(new Rig.Result(1, "", "error: there is no namespace typo\n"));
  }

  private void failure(String clusterSecret, String copy) {
    rig.put(
        "/api/v1/namespaces/team/events/" + clusterSecret,
        """
        involvedObject: {name: %s}
        related: {kind: ClusterSecret, name: %s}
        lastTimestamp: "2026-01-03T00:00:00Z"
        message: "the ClusterSecret %s cannot keep this Secret right: refused by a quota"
        """
            .formatted(copy, clusterSecret, clusterSecret));
  }

  private String named(String clusterSecret) {
    return rig.run("why", clusterSecret, "-n", "team").out();
  }

  private JsonNode json() {
    return Rig.yaml(rig.run("why", "-n", "team", "-o", "json").out());
  }
}
