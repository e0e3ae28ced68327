package io.clustersecret.webhook.spec;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.ManifestAdvice;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdviceTest {
  @ParameterizedTest
  @CsvSource({"prod,prod$", "^prod,^prod$", "qa|prod,(?:qa|prod)$", "(qa|prod),(?:(qa|prod))$"})
  void aPatternThatLooksLikeAWholeNameIsToldOfTheLongerOnes(String pattern, String advice) {
    assertThat(onSelection("'" + pattern + "'"))
        .singleElement()
        .asString()
        .contains("(prod-test)")
        .endsWith('"' + advice + '"');
  }

  @ParameterizedTest
  @ValueSource(strings = {"'prod.*'", "'prod-*'", "'prod$', 'prod-'", "'prod', 'prod-test'"})
  void aPatternThatIsPlainlyAPrefixIsNot(String patterns) {
    assertThat(onSelection(patterns)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "team-*-qa;1",
        "Prod;1",
        "dev,prod;1",
        "team_a;1",
        "team-*;0",
        "team-.*-qa;0",
        "[a-z]*-qa;0",
        "(?i)Prod;0",
        "a{1,2};0",
        "team\\S+;0"
      })
  void aPatternThatMatchesLessThanItSeemsToIsPointedOut(String pattern, int warnings) {
    String list = Json.array().add(pattern).toString();

    assertThat(ManifestAdvice.on(valid("avoidNamespaces: " + list))).hasSize(warnings);
  }

  @ParameterizedTest
  @CsvSource({
    "opaque,Opaque",
    "tls,kubernetes.io/tls",
    "kubernetes.io/dockerconfig,kubernetes.io/dockercfg"
  })
  void aTypeNearOneOfKubernetesOwnIsPointedOut(String type, String meant) {
    assertThat(ManifestAdvice.on(valid("type: '" + type + "'")))
        .singleElement()
        .asString()
        .endsWith('"' + meant + "\"?");
  }

  @Test
  void aCustomTypeIsNot() {
    assertThat(ManifestAdvice.on(valid("type: 'example.com/licence'"))).isEmpty();
  }

  @Test
  void nobodyIsAdvisedToSetATypeThatIsRefused() {
    Source whole =
        new Source(
            "sources[0]", new Place(Kind.SECRET, "a", "b"), null, Map.of(), Source.Need.OBJECT);
    String token = "kubernetes.io/service-account-token";

    assertThat(SourceAdvice.onType(whole, token, valid("suspend: false"), "Opaque"))
        .singleElement()
        .asString()
        .endsWith("if that is meant, set type: Opaque");
    assertThat(SourceAdvice.onType(whole, token, valid("type: 'Opaque'"), "Opaque")).isEmpty();
  }

  private static List<String> onSelection(String patterns) {
    return Advice.onSelection(
        valid("matchNamespace: [" + patterns + "]").selection(),
        new TreeSet<>(Set.of("prod", "prod-test")));
  }

  private static ClusterSecret valid(String fields) {
    return ClusterSecretParser.parse(json("stringData: {a: 'b'}, " + fields), Settings.DEFAULT)
        .valid();
  }
}
