package io.clustersecret.webhook.spec;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.webhook.review.Fixtures;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.ScriptedApiServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpecReviewerTest {
  private static final String DATA = "stringData: {password: 'hunter2'}";
  private static final String SOURCE = "sources: [{secretRef: {namespace: 'vault', name: 'db'}}]";
  private static final String SOURCE_PATH = "/api/v1/namespaces/vault/secrets/db";
  private static final String TEAMS = "matchNamespace: ['team-'], ";
  private static final String STAGED =
      TEAMS + DATA + ", rollout: {stages: [{name: 'first', matchNamespace: ['team-a']}]}";

  private final ScriptedApiServer server = new ScriptedApiServer();
  private final SpecReviewer reviewer =
      new SpecReviewer(
          server.api(),
          Settings.DEFAULT,
          "home",
          Stream.of("team-a", "team-b", "vault")
              .map(name -> NamespaceView.of(json("metadata: {name: '" + name + "'}")))
              .toList(),
          true);

  @Test
  void everyProblemIsListedAtOnceAndNoValueIsQuoted() throws Exception {
    server.forbidden.add("update secrets");

    JsonNode response =
        create("matchNamespace: ['*-qa'], data: {password: 'hunter2'}, conflictPolicy: 'Replace'");

    assertThat(rejectedFields(response))
        .containsExactlyInAnyOrder("matchNamespace[0]", "data[password]", "conflictPolicy");
    assertThat(response.toString()).doesNotContain("hunter2");
  }

  @Test
  void aSourceThatTheAuthorMayNotGetIsRefusedAndNotRead() throws Exception {
    server.forbidden.add("get secrets");

    assertThat(rejectedFields(create(TEAMS + SOURCE)))
        .singleElement()
        .asString()
        .startsWith("sources[0]");
    assertThat(server.requests).noneMatch(request -> request.contains(SOURCE_PATH));
  }

  @Test
  void permissionsThatCannotBeCheckedAreNotGranted() throws Exception {
    server.failing = Request::isWrite;

    assertThat(rejectedFields(create(TEAMS + SOURCE))).containsExactly("metadata");
  }

  @Test
  void aSourceThatIsMissingOrCannotBeReadOnlyWarns() throws Exception {
    JsonNode missing = create(TEAMS + SOURCE);
    server.failing = request -> request.path().equals(SOURCE_PATH);
    JsonNode unreadable = create(TEAMS + SOURCE);

    assertThat(List.of(missing, unreadable))
        .allMatch(response -> response.path("allowed").asBoolean());
    assertThat(missing.path("warnings").toString()).contains("vault/db");
    assertThat(unreadable.path("warnings").toString()).contains("not every check");
  }

  @Test
  void aFewNamespacesAreSearchedWithoutGoingThroughEverySecretOfTheCluster() throws Exception {
    create(TEAMS + DATA);

    assertThat(server.requests)
        .filteredOn(request -> request.contains("/secrets"))
        .hasSize(2)
        .allMatch(request -> request.contains("/namespaces/team-"));
  }

  @Test
  void anUpdateThatCannotReachTheCopiesPassesUnaskedEvenIfItIsInvalid() throws Exception {
    String invalid = "matchNamespace: ['*'], " + SOURCE;

    assertThat(update(manifest(invalid, "finalizers: ['a/b']"), manifest(invalid, "")))
        .isEqualTo(json("uid: '7', allowed: true"));
    assertThat(server.requests).isEmpty();
  }

  @Test
  void aValueMayNotBeEmptiedUnlessTheSafeguardsSaySo() throws Exception {
    ObjectNode old = manifest(TEAMS + DATA, "");
    String empty = TEAMS + "stringData: {password: ''}";

    assertThat(rejectedFields(update(manifest(empty, ""), old))).containsExactly("data");
    assertThat(
            rejectedFields(
                update(manifest(empty + ", safeguards: {allowEmpty: ['password']}", ""), old)))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "approve, 7, true",
    "approve, 7/first, true",
    "approve, 7/other, false",
    "approve, 6, false",
    "undo, 7, true",
    "retry, 7, false",
    "expedite, 7, true"
  })
  void anOrderMustSuitTheCurrentRevision(String order, String value, boolean allowed)
      throws Exception {
    ObjectNode old =
        manifest(
            STAGED + ", status: {rollout: {revision: 7, previousRevision: 6, stage: 'first'}}", "");
    ObjectNode next =
        manifest(STAGED, "annotations: {'clustersecret.io/" + order + "': '" + value + "'}");
    next.withObject("/metadata/annotations")
        .put(Marks.STEERED_BY, Steering.of(next).recordOfUpdate(old, "ann"));

    assertThat(update(next, old).path("allowed").asBoolean()).isEqualTo(allowed);
  }

  @Test
  void aForgedRecordOfWhoSteeredIsRefusedAndTheRecorderRemovesIt() throws Exception {
    ObjectNode old = manifest(STAGED, "");
    ObjectNode forged = manifest(STAGED, "annotations: {'clustersecret.io/steered-by': 'bob'}");

    assertThat(rejectedFields(update(forged, old)))
        .containsExactly("metadata.annotations[clustersecret.io/steered-by]");
    assertThat(
            Fixtures.patch(new SteeringRecorder().review(review(forged, old)))
                .findValuesAsText("op"))
        .containsExactly("remove");
  }

  private JsonNode create(String fields) throws InterruptedException {
    return update(manifest(fields, ""), null);
  }

  private JsonNode update(ObjectNode next, ObjectNode old) throws InterruptedException {
    return Fixtures.response(reviewer.review(review(next, old)));
  }

  private static Review review(ObjectNode next, ObjectNode old) {
    return new Review(json("userInfo: {username: 'ann'}, object: " + next + ", oldObject: " + old));
  }

  private static ObjectNode manifest(String fields, String metadata) {
    ObjectNode manifest = (ObjectNode) json("metadata: {" + metadata + "}, " + fields);
    manifest.withObjectProperty("metadata").put("name", "db");
    return manifest;
  }

  private static List<String> rejectedFields(JsonNode response) {
    return response.at("/status/details/causes").findValuesAsText("field");
  }
}
