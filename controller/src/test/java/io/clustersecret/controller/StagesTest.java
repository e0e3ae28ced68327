package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.text.Json;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stages, from the manifest to the requests. */
class StagesTest extends TermRig {
  private static final String STAGES =
      "rollout: {stages: [{name: 'staging', matchNamespace: ['staging'], %s}] %s}";
  private static final String APPROVAL = STAGES.formatted("approval: true", "");
  private static final String AUTOMATIC = STAGES.formatted("wait: '10s'", "");

  @BeforeEach
  void createNamespaces() {
    namespaces("staging", "prod");
  }

  @Test
  void theFirstRevisionGoesEverywhereAndTheNextWaitsOutItsStage() {
    rotate("one", AUTOMATIC);
    assertThat(tokens()).containsExactly("one", "one");

    rotate("two", AUTOMATIC);
    assertThat(tokens()).containsExactly("two", "one");
    assertThat(ready("db"))
        .startsWith("RollingOut: revision 2 is in the stage staging, waiting until 2030");

    changeLeader();
    runFor(Duration.ofSeconds(11));
    assertThat(tokens()).containsExactly("two", "two");
    assertThat(ready("db")).startsWith("Synced");
    assertThat(status("db").path("rollout")).hasToString("{\"revision\":2,\"previousRevision\":1}");
  }

  @Test
  void aNewLeaderWritesNothingWhileAStageWaits() {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    JsonNode before = status("db").deepCopy();
    api.requests.clear();

    changeLeader();
    runFor(Duration.ofSeconds(5));
    assertThat(status("db")).isEqualTo(before);

    assertThat(api.requests).isNotEmpty().noneMatch(Request::isWrite);
  }

  @Test
  void anUndoneOrUnfinishedRevisionNeverBecomesTheOlderOne() {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    rotate("three", APPROVAL);
    steer("approve", "3");
    assertThat(tokens()).containsExactly("three", "three");

    steer("undo", "3");
    assertThat(tokens()).containsExactly("one", "one");
    assertThat(ready("db")).startsWith("Undone");

    rotate("four", APPROVAL);
    assertThat(tokens()).containsExactly("four", "one");
    assertThat(revisions()).hasSize(2);
  }

  @Test
  void theOlderRevisionStaysWithinTheSelectionOfItsOwnTime() {
    namespaces("other");
    rotate("one", APPROVAL + ", matchNamespace: ['staging', 'prod']");
    rotate("two", APPROVAL);
    assertThat(token("other", "db")).isNull();

    steer("approve", "2/staging");
    assertThat(token("other", "db")).isEqualTo("two");

    steer("undo", "2");
    assertThat(token("other", "db")).isNull();
    assertThat(tokens()).containsExactly("one", "one");
  }

  @Test
  void aFailedWriteHaltsEveryRevisionThatMeetsItButOneFromBeforeHaltsNone() {
    rotate("one", AUTOMATIC);
    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);
    rotate("two", AUTOMATIC);
    rotate("three", AUTOMATIC);
    runFor(Duration.ofSeconds(20));
    assertThat(ready("db"))
        .startsWith(
            "Halted: revision 3 is in the stage staging, and has failed for staging (scripted Denied)");
    assertThat(tokens()).containsExactly("one", "one");

    steer("approve", "3/staging");
    rotate("four", AUTOMATIC);
    runFor(Duration.ofSeconds(11));
    assertThat(tokens()).containsExactly("one", "four");
    assertThat(ready("db")).startsWith("WriteFailed");
  }

  @Test
  void whatWasFailingBeforeIsNamedToWhoeverApproves() {
    api.always("POST /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);
    rotate("one", APPROVAL);

    rotate("two", APPROVAL);

    assertThat(ready("db"))
        .endsWith(
            "approve=2/staging; warning: not judged, for failing before this revision: staging");
  }

  @Test
  void anUndoThatArrivesWithNewDataStillCounts() {
    rotate("one", APPROVAL);
    rotate("bad", APPROVAL);
    steer("approve", "2");

    ObjectNode both = applyUnseen("db", "stringData: {token: 'three'}, " + APPROVAL);
    both.withObject("/metadata/annotations").put("clustersecret.io/undo", "2");
    caches.clusterSecrets().put(api.store(Paths.clusterSecret("db"), both).deepCopy());
    runFor(Duration.ofSeconds(3));

    assertThat(tokens()).containsExactly("three", "one");
  }

  @Test
  void anUndoneRevisionThatIsDeletedDoesNotGoOutAgain() {
    rotate("one", AUTOMATIC);
    rotate("bad", AUTOMATIC);
    steer("undo", "2");
    revisions().stream().filter(path -> path.endsWith("-2")).forEach(api.objects::remove);

    changeLeader();
    runFor(Duration.ofSeconds(15));

    assertThat(tokens()).containsExactly("one", "one");
    assertThat(ready("db")).startsWith("Undone").contains("was deleted or edited");
  }

  @Test
  void aFailureOfTheLastRevisionDoesNotUndoTheNextUntried() {
    rotate("one", AUTOMATIC);
    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);
    rotate("bad", AUTOMATIC);
    api.endFaults();
    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Conflict);

    rotate("good", STAGES.formatted("wait: '10s'", ", undoOnFailure: true"));

    assertThat(ready("db"))
        .isEqualTo("RollingOut: revision 3 is in the stage staging, waiting for its copies");
  }

  @Test
  void aChangeOfNameOrTypeIsNotStagedAndForgetsTheOlderRevision() {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL + ", type: 'example.com/other'");

    assertThat(tokens()).containsExactly("two", "two");
    assertThat(revisions()).hasSize(1);
  }

  @Test
  void metadataIsNotStaged() {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL + ", target: {labels: {a: 'b'}}");

    assertThat(token("prod", "db")).isEqualTo("one");
    assertThat(secret("prod", "db").at("/metadata/labels/a").asText()).isEqualTo("b");
  }

  @Test
  void whenBothRevisionsAreLostTheNextIsStagedAllTheSame() {
    rotate("one", APPROVAL);
    rotate("bad", APPROVAL);
    revisions().forEach(api.objects::remove);

    changeLeader();
    runFor(Duration.ofSeconds(3));

    assertThat(tokens()).containsExactly("bad", "one");
    assertThat(ready("db")).startsWith("RevisionLost");
  }

  @Test
  void aLeaderThatStopsBetweenARevisionsTwoWritesLosesNothing() {
    rotate("one", APPROVAL);
    api.always("PATCH /api/v1/namespaces/home/secrets", ApiFailure.Reason.Forbidden);
    rotate("two", APPROVAL);
    assertThat(tokens()).containsExactly("one", "one");
    assertThat(ready("db")).startsWith("WriteFailed: cannot store or read its revisions");

    api.endFaults();
    changeLeader();
    runFor(Duration.ofSeconds(3));

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(status("db").at("/rollout/revision").asInt()).isEqualTo(2);
  }

  @Test
  void revocationGoesOnWhileRevisionsCannotBeStored() {
    rotate("one", APPROVAL);
    api.always("POST /api/v1/namespaces/home/secrets", ApiFailure.Reason.Quota);

    rotate("two", APPROVAL + ", avoidNamespaces: ['prod']");

    assertThat(tokens()).containsExactly("one", null);
  }

  @Test
  void aSourceThatRevokesTheCopiesTakesTheRevisionsWithIt() {
    putSecret("src", "db", "one");
    apply("db", APPROVAL + ", missingSourcePolicy: 'Delete', " + Manifests.source("src", "db"));
    settle();
    assertThat(revisions()).hasSize(1);

    deleteSecret("src", "db");
    runFor(Duration.ofSeconds(4));

    assertThat(revisions()).isEmpty();
    assertThat(status("db").has("rollout")).isFalse();
  }

  @Test
  void theStoredFormOfARevision() {
    rotate("one", APPROVAL + ", avoidNamespaces: ['x']");
    rotate("two", APPROVAL + ", avoidNamespaces: ['x']");
    String uid = caches.clusterSecrets().get("db").edition().uid();
    ObjectNode stored = secret("home", "clustersecret-revision-" + uid + "-2");

    assertThat(stored.path("data")).hasToString("{\"token\":\"dHdv\"}");
    assertThat(stored.path("immutable").asBoolean()).isTrue();
    assertThat(Json.stringMap(stored.at("/metadata/labels")))
        .isEqualTo(Map.of("clustersecret.io/revision-of", uid));
    assertThat(Json.stringMap(stored.at("/metadata/annotations")))
        .isEqualTo(
            Map.of(
                "clustersecret.io/revision-of",
                "db",
                "clustersecret.io/progress",
                ("{'uid':'%s','shape':'Secret db Opaque','selection':{'avoidNamespaces':['x']},'progress':{'number':2,'previous':1,'passed':[],"
                        + "'healthy':{'stage':'staging','since':1893499203},'finished':false,'excused':[]}}")
                    .formatted(stored.at("/metadata/uid").asText())
                    .replace('\'', '"')));
  }

  @Test
  void stalledIsThereOnlyWhileARolloutIsHaltedOrUndone() {
    rotate("one", AUTOMATIC);
    assertThat(stalled()).isEmpty();

    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);
    rotate("two", AUTOMATIC);
    assertThat(stalled()).containsExactly("True Halted");

    api.endFaults();
    steer("undo", "2");
    assertThat(stalled()).containsExactly("True Undone");

    rotate("three", APPROVAL);
    assertThat(ready("db")).startsWith("RollingOut");
    assertThat(stalled()).isEmpty();
  }

  @Test
  void aLostOlderRevisionStallsNothingAndHidesNoHalt() {
    rotate("one", AUTOMATIC);
    rotate("two", APPROVAL);
    api.objects.remove(revision(1));
    changeLeader();
    runFor(Duration.ofSeconds(3));
    assertThat(ready("db")).startsWith("RevisionLost");
    assertThat(stalled()).isEmpty();

    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);
    rotate("three", APPROVAL);

    assertThat(stalled()).containsExactly("True RevisionLost");
  }

  @ParameterizedTest
  @CsvSource({
    "'', ''",
    "/progress, /rollout",
    "/progress/healthy, /conditions/0",
  })
  void fieldsOfALaterReleaseCauseNoWrite(String inRevision, String inStatus) {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRevision(2, description -> description.withObject(inRevision).put("later", 1));
    ((ObjectNode) status("db").at(inStatus)).put("later", 1);
    ((ArrayNode) status("db").get("conditions")).insertObject(1).put("type", "Later");
    api.requests.clear();

    changeLeader();
    runFor(Duration.ofSeconds(5));

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(api.requests).isNotEmpty().noneMatch(Request::isWrite);
    steer("undo", "2");
    assertThat(tokens()).containsExactly("one", "one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/selection", "/selection/namespaceSelector"})
  void anOlderRevisionWhoseSelectionHasAnUnknownFieldIsKeptAndReachesNobodyNew(String where) {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRevision(1, description -> description.withObject(where).put("later", 1));

    changeLeader();
    namespaces("added");
    runFor(Duration.ofSeconds(3));

    assertThat(token("added", "db")).isNull();
    assertThat(tokens()).containsExactly("two", "one");
    assertThat(revisions()).hasSize(2);
    assertThat(ready("db")).startsWith("RevisionLost").contains("needs a later release");
  }

  @Test
  void theNewestRevisionTakesTheManifestsSelectionInPlaceOfOneWithAnUnknownField() {
    rotate("one", APPROVAL);
    editRevision(1, description -> description.withObject("/selection/anyOf").put("later", 1));
    changeLeader();
    runFor(Duration.ofSeconds(3));

    rotate("two", APPROVAL);
    namespaces("added");
    runFor(Duration.ofSeconds(3));

    assertThat(token("added", "db")).isEqualTo("one");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aRevisionThatCannotBeReadIsKeptOpensNothingAndIsReported(int number) {
    namespaces("leaver");
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRevision(number, description -> description.put("progress", "in another form"));
    changeLeader();

    steer("approve", "2");
    rotate("two", APPROVAL + ", avoidNamespaces: ['leaver']");

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(token("leaver", "db")).isNull();
    assertThat(revisions()).containsExactlyInAnyOrder(revision(1), revision(2));
    assertThat(ready("db"))
        .startsWith("RevisionLost: cannot read")
        .contains("-" + number + ", so the copies keep what they hold");
    assertThat(stalled()).containsExactly("True RevisionLost");
  }

  @Test
  void onceAnUnreadableRevisionIsDeletedItsDataStartsAtTheFirstStage() {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRevision(2, ObjectNode::removeAll);
    changeLeader();
    runFor(Duration.ofSeconds(3));

    api.objects.remove(revision(2));
    changeLeader();
    runFor(Duration.ofSeconds(3));

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(ready("db")).contains("revision 3 is in the stage staging");
    assertThat(stalled()).isEmpty();
  }

  /** A standby has seen the status that the leader wrote. */
  @Override
  void changeLeader() {
    caches.clusterSecrets().put(api.objects.get(Paths.clusterSecret("db")).deepCopy());
    super.changeLeader();
  }

  private void rotate(String token, String fields) {
    apply("db", "stringData: {token: '" + token + "'}, " + fields);
    runFor(Duration.ofSeconds(3));
  }

  private void steer(String annotation, String value) {
    ObjectNode object = api.objects.get(Paths.clusterSecret("db"));
    object.withObject("/metadata/annotations").put("clustersecret.io/" + annotation, value);
    caches.clusterSecrets().put(api.store(Paths.clusterSecret("db"), object).deepCopy());
    runFor(Duration.ofSeconds(3));
  }

  /** As Helm and Flux see it: they read no condition while observedGeneration lags. */
  private List<String> stalled() {
    assertThat(status("db").path("observedGeneration").asLong())
        .isEqualTo(status("db").at("/conditions/0/observedGeneration").asLong());
    return status("db")
        .path("conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals("Stalled"))
        .map(
            condition ->
                condition.path("status").asText() + " " + condition.path("reason").asText())
        .toList();
  }

  private String revision(int number) {
    return revisions().stream().filter(path -> path.endsWith("-" + number)).findAny().orElseThrow();
  }

  private void editRevision(int number, Consumer<ObjectNode> edit) {
    ObjectNode annotations = api.objects.get(revision(number)).withObject("/metadata/annotations");
    try {
      ObjectNode description =
          (ObjectNode) Json.MAPPER.readTree(annotations.get("clustersecret.io/progress").asText());
      edit.accept(description);
      annotations.put("clustersecret.io/progress", description.toString());
    } catch (JsonProcessingException e) {
      throw new AssertionError(e);
    }
  }

  private List<String> tokens() {
    return Arrays.asList(token("staging", "db"), token("prod", "db"));
  }

  private List<String> revisions() {
    return api.objects.keySet().stream()
        .filter(path -> path.contains("/home/secrets/clustersecret-revision-"))
        .toList();
  }
}
