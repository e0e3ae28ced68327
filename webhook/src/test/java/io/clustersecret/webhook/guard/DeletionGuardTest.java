package io.clustersecret.webhook.guard;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.webhook.review.Fixtures;
import io.clustersecret.webhook.review.Review;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeletionGuardTest {
  @ParameterizedTest
  @CsvSource({
    "Orphan, 3, 2, Background, false",
    "Orphan, 3, 3, Background, true",
    "Orphan, 3, 2, Orphan, true",
    "Orphan, 1, 0, Background, true",
    "Delete, 3, 2, Background, true"
  })
  void aDeletionWaitsOnlyWhileOrphanMayNotHaveReachedTheCopies(
      String policy, int generation, int observed, String propagation, boolean allowed) {
    String request =
        "options: {propagationPolicy: '%s'}, oldObject: {metadata: {name: 'db', generation: %d}, deletionPolicy: '%s', status: {observedGeneration: %d}}"
            .formatted(propagation, generation, policy, observed);

    JsonNode response =
        Fixtures.response(new DeletionGuard().reviewDeletion(new Review(json(request))));

    assertThat(response.path("allowed").asBoolean()).isEqualTo(allowed);
  }
}
