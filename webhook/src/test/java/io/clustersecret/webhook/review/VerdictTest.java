package io.clustersecret.webhook.review;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.rules.Problem;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
  @Test
  void aRejectionGivesEachProblemAsACauseAndInItsMessage() {
    Verdict verdict =
        Verdict.invalid("db", List.of(new Problem("a", "one"), new Problem("b", "two")));

    assertThat(Fixtures.response(verdict))
        .isEqualTo(
            json(
                """
            uid: '7', allowed: false,
            status: {apiVersion: 'v1', kind: 'Status',
              status: 'Failure', code: 422, reason: 'Invalid', message: 'a: one; b: two',
              details: {group: 'clustersecret.io', kind: 'ClusterSecret', name: 'db', causes: [
                {reason: 'FieldValueInvalid', field: 'a', message: 'one'},
                {reason: 'FieldValueInvalid', field: 'b', message: 'two'}]}}
            """));
  }

  @Test
  void problemsPastTheHundredthAreCounted() {
    List<Problem> problems =
        IntStream.range(0, 103).mapToObj(i -> new Problem("f" + i, "bad")).toList();

    assertThat(Fixtures.response(Verdict.invalid("db", problems)).at("/status/message").asText())
        .endsWith("f99: bad; ...: and 3 more problems");
  }

  @Test
  void aWarningStaysOnOneLine() {
    assertThat(Fixtures.response(Verdict.allow(List.of("a\r\nb"))).at("/warnings/0").asText())
        .isEqualTo("a\\u000d\\nb");
  }
}
