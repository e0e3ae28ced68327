package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.problems;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Command;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What kubectl prints for a manifest with a mistake in it. */
class MistakesIT {
  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  @TestFactory
  Stream<DynamicTest> eachMistakeGetsItsWholeMessage() throws IOException {
    return cases().stream().map(this::mistake);
  }

  @Test
  void thePluginsCheckSaysTheSameAsTheWebhook(@TempDir Path dir) throws IOException {
    List<String> expected = new ArrayList<>();
    List<String> cases = cases();
    for (int i = 0; i < cases.size(); i++) {
      List<String> parts = List.of(cases.get(i).strip().split("\n=> ", -1));
      Path file = dir.resolve("%03d.yaml".formatted(i));
      Files.writeString(file, cluster.expand(clusterSecret(parts.get(0).split("\n", 2)[1])));
      parts.stream().skip(1).forEach(problem -> expected.add(file + " " + problem));
    }

    Command.Result result = cluster.plugin().run("check", "-f", dir.toString(), "-o", "json");

    assertThat(Json.MAPPER.readTree(result.out()).path("findings"))
        .map(
            finding ->
                finding.path("file").asText()
                    + " "
                    + finding.path("field").asText()
                    + ": "
                    + finding.path("message").asText())
        .isEqualTo(expected);
    assertThat(result.exitCode()).isEqualTo(1);
  }

  private List<String> cases() throws IOException {
    try (InputStream table = getClass().getResourceAsStream("mistakes.txt")) {
      List<String> cases = List.of(new String(table.readAllBytes(), UTF_8).split("\n## ", -1));
      assertThat(cases).hasSizeGreaterThan(30);
      return cases.subList(1, cases.size());
    }
  }

  private DynamicTest mistake(String text) {
    List<String> parts = List.of(text.strip().split("\n=> ", -1));
    String[] titleAndFields = parts.get(0).split("\n", 2);
    return dynamicTest(
        titleAndFields[0],
        () ->
            assertThat(problems(cluster.tryApply(clusterSecret(titleAndFields[1]))))
                .isEqualTo(parts.subList(1, parts.size())));
  }

  @Test
  void aRefusedUpdateShowsNoValueInKubectlOrTheLog() {
    cluster.apply(clusterSecret("matchNamespace: []", "stringData: {password: hunter1}"));
    String wrong = clusterSecret("matchNamespace: ['*']", "stringData: {password: hunter2}");

    for (String mode : List.of("--server-side=false", "--server-side")) {
      assertThat(problems(cluster.tryApply(wrong, mode)))
          .containsExactly(
              "matchNamespace[0]: \"*\" is a glob, not a regular expression; write \".*\"");
    }
    assertThat(cluster.webhookLog().text()).contains("1 problem").doesNotContain("hunter");
  }

  @Test
  void aSourceThatIsTheClusterSecretsOwnCopyIsRefused() {
    String team = cluster.createNamespace("a");
    cluster.apply(clusterSecret("matchNamespace: [${test}-]", "stringData: {user: app}"));
    cluster.awaitValues(team, cluster.name("db"), Map.of("user", "app"));

    assertThat(
            problems(
                cluster.tryApply(
                    clusterSecret("matchNamespace: [${test}-]", sourceIn(team, "${test}-db")))))
        .containsExactly(
            cluster.expand(
                "sources[0]: the Secret ${test}-a/${test}-db is this ClusterSecret's own copy; name the Secret that the data comes from"));
  }

  @Test
  void anInvalidClusterSecretTakesOnlyUpdatesThatReachNoCopyOrMendIt() {
    cluster.applyUnchecked(clusterSecret("matchNamespace: ['*-qa']", "stringData: {user: app}"));

    cluster.kubectl("annotate", "csec", "${test}-db", "meta.helm.sh/release-name=app").orThrow();
    assertThat(problems(cluster.kubectl("label", "csec", "${test}-db", "team=a")))
        .singleElement()
        .asString()
        .contains("is a glob");
    cluster.apply(clusterSecret("matchNamespace: []", "stringData: {user: app}"));
  }
}
