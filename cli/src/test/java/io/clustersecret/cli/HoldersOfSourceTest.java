package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Marks;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code holders --source}. The Secret home/src feeds db, and db's copy in a feeds chained. */
class HoldersOfSourceTest {
  private final Rig rig = new Rig();

  @BeforeEach
  void fill() {
    rig.secret(
        "home",
        "src",
        """
        metadata:
          managedFields:
            - {manager: vault, time: "2026-01-05T00:00:00Z", fieldsV1: {"f:data": {}}}
            - {manager: labeller, time: "2026-01-09T00:00:00Z", fieldsV1: {"f:metadata": {}}}
        """);
    reads("db", "home", "src");
    copy("db", "a");
    reads("chained", "a", "db");
    copy("chained", "b");
    rig.clusterSecret("unrelated", "stringData: {token: x}");
    copy("unrelated", "a");
  }

  @Test
  void theSourceAndEveryCopyDownTheChainAreListedFromMetadataAlone() {
    pod("home", "early", "src", "01-04");
    pod("home", "late", "src", "01-06");
    pod("b", "app", "chained", "01-01");

    assertThat(rig.run("holders", "--source", "home/src", "-o", "wide"))
        .isEqualTo(
            new Rig.Result(
                0,
                """
        NAMESPACE   OBJECT           CLUSTERSECRET   SINCE                  DATA CHANGED           USED BY     PODS   STALE   POD NAMES
        a           Secret/db        db              2026-01-01T00:00:00Z   2026-01-02T00:00:00Z   <none>      0      0       <none>
        b           Secret/chained   chained         2026-01-01T00:00:00Z   2026-01-02T00:00:00Z   Pod/app     1      1       app(stale)
        home        Secret/src       <source>        2026-01-01T00:00:00Z   <unknown>              Pod/early   1      1       early(stale)
        home        Secret/src       <source>        2026-01-01T00:00:00Z   <unknown>              Pod/late    1      0       late
        """,
                "The Secret home/src is read by db, chained (through a/db).\n"));
    assertThat(rig.requests)
        .filteredOn(request -> request.path().contains("/secrets"))
        .isNotEmpty()
        .allMatch(request -> request.accept().contains("PartialObjectMetadataList"));
  }

  @Test
  void jsonNamesEachLinkOfTheChain() {
    JsonNode result = json("home/src");

    assertThat(result.path("source").asText()).isEqualTo("home/src");
    assertThat(result.path("clusterSecrets").toString())
        .isEqualTo(
            "[{\"name\":\"db\",\"reads\":\"home/src\"},{\"name\":\"chained\",\"reads\":\"a/db\"}]");
    assertThat(result.path("holders").findValuesAsText("clusterSecret"))
        .containsExactly("db", "chained");
  }

  @Test
  void theJsonForOneClusterSecretHasNoFieldOfThisForm() {
    JsonNode result = Rig.yaml(rig.run("holders", "db", "-o", "json").out());

    assertThat(result.fieldNames()).toIterable().containsExactly("clusterSecret", "holders");
    assertThat(result.at("/holders/0").fieldNames())
        .toIterable()
        .containsExactly("namespace", "kind", "name", "duplicate", "since", "changedAt", "users");
  }

  @Test
  void anObjectThatOnlySharesANameIsNoLink() {
    rig.secret("c", "db", "");
    reads("foreign", "c", "db");
    rig.clusterSecret("map", "sources: [{configMapRef: {namespace: home, name: src}}]");
    rig.clusterSecret("far", "sources: [{secretRef: {cluster: hub, namespace: home, name: src}}]");

    assertThat(readers("home/src")).containsExactly("db", "chained");
    assertThat(readers("configmap:home/src")).containsExactly("map");
  }

  @Test
  void copiesThatNothingUpdatesAreStillFound() {
    rig.clusterSecret(
        "invalid", "matchNamespace: ['*']\nsources: [{secretRef: {namespace: home, name: src}}]");
    reads("link-gone", "c", "db");
    rig.copy("d", "earlier-name");
    reads("renamed", "d", "earlier-name");

    assertThat(readers("home/src"))
        .containsExactlyInAnyOrder("db", "chained", "invalid", "link-gone", "renamed");
  }

  @Test
  void aCycleEndsAndASourceThatIsACopyIsListedOnce() {
    reads("db", "b", "chained");

    Rig.Result result = rig.run("holders", "--source", "a/db");

    assertThat(result.out().lines()).hasSize(3);
    assertThat(result.err()).contains("the Secret a/db is itself a copy of the ClusterSecret db");
  }

  @Test
  void oneNamespaceIsAnsweredThroughLinksInOthers() {
    assertThat(json("home/src", "-n", "b").path("holders").findValuesAsText("namespace"))
        .containsExactly("b");
  }

  @Test
  void aMissingSourceIsAnErrorOnlyIfNothingReadsIt() {
    reads("db", "home", "gone");

    Rig.Result result = rig.run("holders", "--source", "home/gone");

    assertThat(result.exitCode()).isZero();
    assertThat(result.out()).contains("Secret/db", "Secret/chained");
    assertThat(result.err()).contains("warning: the Secret home/gone does not exist");
    assertThat(rig.run("holders", "--source", "home/typo"))
        .isEqualTo(
            new Rig.Result(
                1,
                "",
                "error: the Secret home/typo does not exist, and no ClusterSecret reads it\n"));
  }

  @Test
  void withoutTheClusterSecretsOnlyTheSourceIsListedAndItFails() {
    rig.forbid("/clustersecrets");

    Rig.Result result = rig.run("holders", "--source", "home/src");

    assertThat(result.out().lines()).hasSize(2);
    assertThat(result.err())
        .isEqualTo("error: this is incomplete, since you may not list ClusterSecrets\n");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void aLinkThatMayNotBeReadMakesTheAnswerIncomplete() {
    rig.forbid("/namespaces/a/");

    Rig.Result result = rig.run("holders", "--source", "home/src", "-n", "b");

    assertThat(result.err())
        .endsWith("error: this is incomplete, since you may not list Secrets in a\n");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"src", "home/", "/src", "home/a/b", "../src", "cluster:hub:home/src"})
  void aMalformedSourceIsRefusedBeforeAnyRequest(String source) {
    assertThat(rig.run("holders", "--source", source).exitCode()).isEqualTo(2);
    assertThat(rig.requests).isEmpty();
  }

  @Test
  void itTakesANameOrASourceButNotBoth() {
    assertThat(List.of(rig.run("holders"), rig.run("holders", "db", "--source", "home/src")))
        .allMatch(result -> result.exitCode() == 2)
        .allMatch(result -> result.err().startsWith("error: give either NAME or --source"));
  }

  private List<String> readers(String source) {
    return json(source).path("clusterSecrets").findValuesAsText("name");
  }

  private JsonNode json(String source, String... flags) {
    String line = "holders -o json --source " + source + " " + String.join(" ", flags);
    return Rig.yaml(rig.run(line.strip().split(" ", -1)).out());
  }

  private void reads(String clusterSecret, String namespace, String name) {
    rig.clusterSecret(
        clusterSecret,
        "sources: [{secretRef: {namespace: %s, name: %s}}]".formatted(namespace, name));
  }

  private void copy(String clusterSecret, String namespace) {
    rig.copy(namespace, clusterSecret)
        .withObject("/metadata/annotations")
        .put(Marks.OWNER, clusterSecret);
  }

  private void pod(String namespace, String name, String secret, String day) {
    rig.put(
        "/api/v1/namespaces/" + namespace + "/pods/" + name,
        """
        metadata: {creationTimestamp: "2026-%sT00:00:00Z"}
        spec: {containers: [{name: app, envFrom: [{secretRef: {name: %s}}]}]}
        status:
          phase: Running
          containerStatuses: [{name: app, state: {running: {startedAt: "2026-%sT00:00:01Z"}}}]
        """
            .formatted(day, secret, day));
  }
}
