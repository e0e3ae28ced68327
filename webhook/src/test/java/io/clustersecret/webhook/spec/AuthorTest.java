package io.clustersecret.webhook.spec;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.text.Json;
import io.clustersecret.webhook.review.Review;
import org.junit.jupiter.api.Test;

class AuthorTest {
  /** RBAC looks at neither UID nor extras, so no test against a cluster would miss them. */
  @Test
  void theQuestionCarriesTheAuthorsWholeIdentity() {
    String identity = "uid: '7', groups: ['a', 'b'], extra: {scopes: ['read']}";
    Review review = new Review(json("userInfo: {username: 'ci', " + identity + "}"));

    assertThat(
            Json.MAPPER
                .valueToTree(Author.question(review, "get", "", "secrets", "ns", "db"))
                .get("spec"))
        .isEqualTo(
            json(
                "user: 'ci', "
                    + identity
                    + ", resourceAttributes: {version: 'v1', verb: 'get', resource: 'secrets', namespace: 'ns', name: 'db'}"));
  }
}
