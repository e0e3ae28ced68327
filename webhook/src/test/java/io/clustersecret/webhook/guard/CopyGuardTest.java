package io.clustersecret.webhook.guard;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.webhook.known.KnownClusterSecret;
import io.clustersecret.webhook.review.Fixtures;
import io.clustersecret.webhook.review.Review;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyGuardTest {
  private static final Map<String, NamespaceView> NAMESPACES =
      Map.of(
          "live", NamespaceView.of(json("metadata: {name: 'live'}")),
          "going", NamespaceView.of(json("metadata: {name: 'going', deletionTimestamp: 'now'}")));

  private boolean watching = true;
  private ObjectNode clusterSecret = (ObjectNode) json("metadata: {name: 'db'}");
  private final EditWarnings warnings =
      new EditWarnings(
          name ->
              Optional.ofNullable(clusterSecret)
                  .map(object -> KnownClusterSecret.of(object, Settings.DEFAULT)),
          () -> watching);
  private final CopyGuard guard =
      new CopyGuard(
          name -> Optional.ofNullable(NAMESPACES.get(name)),
          () -> watching,
          warnings,
          "controller");

  @ParameterizedTest
  @CsvSource({
    "going, controller, , denied", "going, controller, b2xk, denied", "going, person, b2xk, denied",
        "going, person, bmV3, allowed",
    "live, person, b2xk, warned", "live, person, bmV3, allowed", "live, person, , allowed",
        "live, controller, b2xk, allowed",
    "unknown, controller, , allowed"
  })
  void onlyNewDataIsDeniedOrWarnedOf(
      String namespace, String user, String oldValue, String expected) {
    JsonNode response = review(namespace, namespace, user, oldValue);

    String outcome = response.has("warnings") ? "warned" : "allowed";
    assertThat(response.get("allowed").asBoolean() ? outcome : "denied").isEqualTo(expected);
  }

  @Test
  void aDenialHasTheCauseThatKubernetesItselfGives() {
    assertThat(
            review("going", "going", "controller", null)
                .at("/status/details/causes/0/reason")
                .asText())
        .isEqualTo("NamespaceTerminating");
  }

  @Test
  void aCacheThatMayBeStaleDeniesNothing() {
    watching = false;

    assertThat(review("going", "going", "controller", null).get("allowed").asBoolean()).isTrue();
  }

  @Test
  void aDuplicateOfACopyIsItsMakersToEdit() {
    assertThat(review("live", "elsewhere", "person", "b2xk"))
        .isEqualTo(json("uid: '7', allowed: true"));
  }

  @Test
  void onlyAnEditThatWillBeUndoneIsSaidToBe() {
    assertThat(warning()).contains("will be undone");

    clusterSecret.put("suspend", true);
    assertThat(warning()).endsWith("this change stays until it does");

    clusterSecret = (ObjectNode) json("status: {conditions: [{reason: 'SourceNotFound'}]}");
    assertThat(warning()).endsWith("this change stays until it does");

    clusterSecret = null;
    assertThat(warning()).as("an orphan").isEmpty();

    watching = false;
    assertThat(warning()).contains("unless it is suspended or gone");
  }

  private String warning() {
    return review("live", "live", "person", "b2xk").at("/warnings/0").asText();
  }

  private JsonNode review(String namespace, String writtenIn, String user, String oldValue) {
    String secret =
        "{metadata: {namespace: '"
            + namespace
            + "', name: 'db', annotations: {'clustersecret.io/owner': 'db', 'clustersecret.io/place': '"
            + writtenIn
            + "/db'}}, data: {a: '%s'}}";
    String request =
        "namespace: '%s', userInfo: {username: '%s'}, object: %s, oldObject: %s"
            .formatted(
                namespace,
                user,
                secret.formatted("bmV3"),
                oldValue == null ? "null" : secret.formatted(oldValue));
    return Fixtures.response(guard.review(new Review(json(request))));
  }
}
