package io.clustersecret.common.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PatternCostTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        ".*",
        ".*-.*-prod",
        ".*-.*-.*-prod$",
        ".*-.*-.*-.*-prod",
        "(?!kube-).*",
        "[a-z]+(-[a-z0-9]+)*$",
        "(.*)-(qa|dev)-(.*)$",
        "\\w+-\\w+-\\d+"
      })
  void patternsThatPeopleWriteAreAccepted(String pattern) throws InterruptedException {
    assertThat(check(pattern)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {".*.*.*.*.*.*x", "(.*){20}x", "(.*-){12}x", "(\\d*){9}x"})
  void patternsThatBacktrackWithoutEndAreRefused(String pattern) throws InterruptedException {
    assertThat(check(pattern)).extracting(Problem::field).containsExactly("avoidNamespaces[1]");
  }

  private static List<Problem> check(String pattern) throws InterruptedException {
    ObjectNode manifest = Json.object();
    manifest.putArray("avoidNamespaces").add("*").add(pattern);
    return PatternCost.check(
        manifest, ClusterSecretParser.parse(manifest, Settings.DEFAULT).problems(), List.of());
  }
}
