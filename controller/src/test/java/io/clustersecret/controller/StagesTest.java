package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.text.Json;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stages, from the manifest to the requests. */
class StagesTest extends RolloutRig {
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
    assertThat(status("db").path("rollout").toString())
        .startsWith("{\"revision\":2,\"previousRevision\":1,\"sourceVersions\"");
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
    namespaces("staging-2");
    rotate("one", AUTOMATIC);
    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);

    rotate("two", AUTOMATIC);
    rotate("three", AUTOMATIC);
    runFor(Duration.ofSeconds(25));
    assertThat(ready("db")).endsWith("waiting for its copies, which cannot be written in staging");
    runFor(Duration.ofSeconds(10));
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

  @ParameterizedTest
  @ValueSource(ints = {1, 27})
  void writesThatFailForLessThanThirtySecondsUndoNothing(int seconds) {
    String undoing = STAGES.formatted("wait: '10s'", ", undoOnFailure: true");
    rotate("one", undoing);
    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.ServerError);

    apply("db", "stringData: {token: 'two'}, " + undoing);
    runFor(Duration.ofSeconds(seconds));
    api.endFaults();
    runFor(Duration.ofSeconds(20));

    assertThat(tokens()).containsExactly("two", "two");
  }

  @Test
  void aNamespaceKeepsARevisionThatANewerOneOrARenamedStageLeavesBehind() {
    namespaces("canary");
    String stages =
        "rollout: {stages: [{name: '%s', matchNamespace: ['canary'], approval: true}, {name: 'staging', matchNamespace: ['staging'], approval: true}]}";
    rotate("one", stages.formatted("canary"));
    rotate("two", stages.formatted("canary"));
    steer("approve", "2/canary");

    rotate("two", stages.formatted("renamed"));
    assertThat(tokens()).containsExactly("two", "one");
    rotate("three", stages.formatted("renamed"));
    rotate("four", stages.formatted("renamed"));
    changeLeader();
    rotate("four", stages.formatted("renamed") + ", target: {labels: {a: 'b'}}");

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(secret("staging", "db").at("/metadata/labels/a").asText()).isEqualTo("b");
    assertThat(revisions()).containsExactlyInAnyOrder(revision(1), revision(2), revision(4));
    assertThat(status("db").path("synced").asInt()).as("namespaces with the new value").isOne();
  }

  @Test
  void stagesAndNewDataInOneEditStartAtTheFirstStage() {
    rotate("one", "rollout: {}");

    rotate("two", APPROVAL);

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(ready("db")).startsWith("RollingOut").contains("no older revision is stored");
  }

  @Test
  void aRecordThatIsDeletedIsSavedAgainWithItsUndo() {
    rotate("one", AUTOMATIC);
    rotate("bad", AUTOMATIC);
    steer("undo", "2");

    api.objects.values().remove(record());
    afterEachRound();
    runFor(Duration.ofSeconds(3));
    changeLeader();
    rotate("bad", AUTOMATIC);

    assertThat(tokens()).containsExactly("one", "one");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"passed: [] | two | RollingOut", "passed: [], undone: 'by hand' | one | Undone"})
  void theRevisionsOfVersion020AreTakenOverWithNoWriteOfACopy(
      String progress, String inStaging, String reason) {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    steer(reason.equals("Undone") ? "undo" : "other", "2");
    api.objects.get(Paths.clusterSecret("db")).withObject("/metadata").remove("annotations");
    asFormat2(1, "previous: 0, passed: [], finished: true");
    asFormat2(2, "previous: 1, finished: false, " + progress);
    sent("");

    changeLeader();
    runFor(Duration.ofSeconds(3));

    assertThat(api.requests)
        .filteredOn(Request::isWrite)
        .noneMatch(request -> request.path().endsWith("/secrets/db"));
    assertThat(tokens()).containsExactly(inStaging, "one");
    assertThat(ready("db")).startsWith(reason + ": revision 2");
    assertThat(api.objects.get(revision(2)).at("/metadata/annotations").has(Marks.PROGRESS))
        .isFalse();
  }

  @Test
  void anUnreadableRevisionOfVersion020IsKeptAndOpensNothing() {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    asFormat2(1, "previous: 0, passed: [], finished: true");
    asFormat2(2, "passed: 'in another form'");

    changeLeader();
    steer("approve", "2");

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(revisions()).hasSize(2);
    assertThat(ready("db")).startsWith("RevisionLost: cannot read the annotation");
  }

  @Test
  void whatWasFailingBeforeIsNamedToWhoeverApproves() {
    namespaces("staging-2");
    api.always("POST /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);
    rotate("one", APPROVAL);

    rotate("two", APPROVAL);

    assertThat(ready("db"))
        .endsWith("; warning: not judged, for failing before this revision: staging");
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
  void aChangeOfTypeForgetsTheOlderRevisionAndCarriesNoNewDataPastTheStages() {
    rotate("one", APPROVAL);
    rotate("one", APPROVAL + ", type: 'example.com/first'");
    assertThat(secret("prod", "db").path("type").asText()).isEqualTo("example.com/first");

    rotate("two", APPROVAL + ", type: 'example.com/second'");

    assertThat(tokens()).containsExactly("two", "one");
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
    assertThat(status("db").path("rollout").has("previousRevision")).isFalse();
  }

  @Test
  void theStoredFormOfARevisionAndItsRollout() {
    rotate("one", APPROVAL + ", avoidNamespaces: ['x']");
    rotate("two", APPROVAL + ", avoidNamespaces: ['x']");

    String uid = caches.clusterSecrets().get("db").edition().uid();
    ObjectNode stored = secret("home", "clustersecret-revision-" + uid + "-2");
    assertThat(stored.path("data")).hasToString("{\"token\":\"dHdv\"}");
    assertThat(stored.path("immutable").asBoolean()).isTrue();
    assertThat(Json.stringMap(stored.at("/metadata/labels")))
        .isEqualTo(
            Map.of(
                "clustersecret.io/revision-of",
                uid,
                "clustersecret.io/rollout-of",
                "d77d5e50-3ad1-339f-985a-c494268b351b"));
    assertThat(Json.stringMap(stored.at("/metadata/annotations")))
        .isEqualTo(
            Map.of(
                "clustersecret.io/revision-of",
                "db",
                "clustersecret.io/uid",
                stored.at("/metadata/uid").asText()));
    String revision =
        "{'number':%d,'secret':'clustersecret-revision-OWNER-%1$d','uid':'UID','terms':{'shape':'Secret db Opaque','selection':'{\\'avoidNamespaces\\':[\\'x\\']}'},'basis':''}";
    assertThat(
            storedRollout()
                .replace(uid, "OWNER")
                .replaceAll("uid-\\d+", "UID")
                .replaceAll("\\d{13}", "MILLIS")
                .replaceAll("2030-[^Z]*Z", "TIME")
                .replace('"', '\''))
        .isEqualTo(
            "{'revisions':{'newest':"
                + revision.formatted(2)
                + ",'older':"
                + revision.formatted(1)
                + ",'between':[],'lost':0},"
                + "'progress':{'passed':[],'finished':false,'trial':{'stage':'staging','healthySince':MILLIS,'hadConsumers':false}},"
                + "'excused':{'names':[],'taintedStages':0},'history':[{'revision':1,'started':'TIME','ended':'TIME','result':'Completed'},{'revision':2,'started':'TIME'}],'rounds':[]}");
  }

  @Test
  void stalledIsThereOnlyWhileARolloutIsHaltedOrUndone() {
    rotate("one", AUTOMATIC);
    assertThat(stalled()).isEmpty();

    api.always("PATCH /api/v1/namespaces/staging/secrets", ApiFailure.Reason.Denied);
    rotate("two", AUTOMATIC);
    runFor(Duration.ofSeconds(35));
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
    runFor(Duration.ofSeconds(35));
    assertThat(stalled()).containsExactly("True RevisionLost");
  }

  @ParameterizedTest
  @CsvSource({
    "'', ''",
    "/progress, /rollout",
    "/progress/trial, /conditions/0",
  })
  void fieldsOfALaterReleaseCauseNoWrite(String inRevision, String inStatus) {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRollout(rollout -> rollout.withObject(inRevision).put("later", 1));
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
  @ValueSource(strings = {"{\"later\":1}", "{\"namespaceSelector\":{\"later\":1}}"})
  void anOlderRevisionWhoseSelectionHasAnUnknownFieldIsKeptAndReachesNobodyNew(String selection) {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRollout(
        rollout -> rollout.withObject("/revisions/older/terms").put("selection", selection));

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
    editRollout(
        rollout -> rollout.withObject("/revisions/newest/terms").put("selection", "{\"later\":1}"));
    changeLeader();
    runFor(Duration.ofSeconds(3));

    rotate("two", APPROVAL);
    namespaces("added");
    runFor(Duration.ofSeconds(3));

    assertThat(token("added", "db")).isEqualTo("one");
  }

  @Test
  void aRolloutThatCannotBeReadIsKeptOpensNothingAndIsReported() {
    namespaces("leaver");
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRollout(rollout -> rollout.put("progress", "in another form"));
    changeLeader();

    steer("approve", "2");
    rotate("two", APPROVAL + ", avoidNamespaces: ['leaver']");

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(token("leaver", "db")).isNull();
    assertThat(revisions()).containsExactlyInAnyOrder(revision(1), revision(2));
    assertThat(ready("db"))
        .startsWith("RevisionLost: cannot read")
        .contains(", so the copies keep what they hold");
    assertThat(stalled()).containsExactly("True RevisionLost");
  }

  @Test
  void onceAnUnreadableRecordIsDeletedItsDataStartsAtTheFirstStage() {
    rotate("one", APPROVAL);
    rotate("two", APPROVAL);
    editRollout(ObjectNode::removeAll);
    changeLeader();
    runFor(Duration.ofSeconds(3));

    api.objects.values().remove(record());
    changeLeader();
    runFor(Duration.ofSeconds(3));

    assertThat(tokens()).containsExactly("two", "one");
    assertThat(ready("db")).contains("revision 3 is in the stage staging");
    assertThat(stalled()).isEmpty();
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

  private ObjectNode record() {
    return secret(
        "home", "clustersecret-record-" + caches.clusterSecrets().get("db").edition().uid());
  }

  private String storedRollout() {
    return new String(Base64.getDecoder().decode(record().at("/data/rollout").asText()), UTF_8);
  }

  private void editRollout(Consumer<ObjectNode> edit) {
    String json = storedRollout();
    ObjectNode rollout = Manifests.json(json.substring(1, json.length() - 1));
    edit.accept(rollout);
    record()
        .withObject("/data")
        .put("rollout", Base64.getEncoder().encodeToString(Json.bytes(rollout)));
  }

  /** Leaves a revision as version 0.2.0 stored it. */
  private void asFormat2(int number, String progress) {
    ObjectNode metadata = api.objects.get(revision(number)).withObject("/metadata");
    metadata.withObject("/labels").remove(Marks.ROLLOUT_OF);
    metadata.withObject("/annotations").remove(Marks.UID);
    String description =
        "uid: '%s', shape: 'Secret db Opaque', selection: {}, progress: {number: %d, excused: [], %s}"
            .formatted(metadata.path("uid").asText(), number, progress);
    metadata.withObject("/annotations").put(Marks.PROGRESS, Manifests.json(description).toString());
    api.objects.keySet().removeIf(path -> path.contains("/clustersecret-record-"));
  }

  private List<String> tokens() {
    return Arrays.asList(token("staging", "db"), token("prod", "db"));
  }
}
