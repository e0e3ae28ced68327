package io.clustersecret.e2e.chart;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.Parallel;
import io.clustersecret.e2e.sandbox.Command;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limits on ClusterSecrets and on their reviews. */
class LimitsPodsIT extends LimitsScenario {
  private static final int WAITING_REVIEWS = 384;

  @Test
  void fiveThousandClusterSecrets() throws Exception {
    List<String> teams = createTeams(NAMESPACES);
    cluster.install(Helm.V4, "{}");

    Parallel.run(
        4,
        5000,
        i ->
            create(
                "many-" + i,
                Map.of(
                    "matchNamespace",
                    exactly(teams, i, i + 1, i + 2),
                    "stringData",
                    Map.of("a", "x".repeat(1024)))));

    assertReadyThroughARestart(5000, 0);
  }

  @Test
  void theLargestManifestsAndTheMostReviewsAtOnce() throws Exception {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    Map<String, Map<String, Object>> largest = new LargestManifests(cluster, team).all();

    for (var manifest : largest.entrySet()) {
      create(manifest.getKey(), manifest.getValue());
    }
    for (String name : largest.keySet()) {
      retryWhileBusy(
          () ->
              cluster.patchClusterSecret(
                  name, "{\"target\": {\"labels\": {\"edited\": \"yes\"}}}"));
    }
    Parallel.run(20, 20, i -> create("large-" + i, requireNonNull(largest.get("data"))));
    Parallel.run(
        WAITING_REVIEWS,
        WAITING_REVIEWS,
        i ->
            create(
                "small-" + i,
                Map.of(
                    "matchNamespace",
                    List.of(team),
                    "stringData",
                    Map.of("a", "x".repeat(i % 2 == 0 ? 1 : 30_000)))));

    assertReadyThroughARestart(largest.size() + 20 + WAITING_REVIEWS, 0);
  }

  @Test
  void theLongestKeyNamesWhichTheApiServerRefuses() {
    String team = createTeams(1).get(0);
    cluster.install(Helm.V4, "{}");
    String vault = cluster.createNamespace("vault");
    List<Object> sources = new ArrayList<>();
    for (String source : List.of("a", "b", "c")) {
      cluster.putSecret(
          vault,
          source,
          IntStream.range(0, 4096)
              .boxed()
              .collect(toMap(i -> source + "%0252d".formatted(i), i -> "x".repeat(85))));
      sources.add(Map.of("secretRef", Map.of("namespace", vault, "name", source)));
    }

    create("names", Map.of("matchNamespace", List.of(team), "sources", sources));

    assertReadyThroughARestart(0, 1);
  }

  @Test
  void theLongestRejectionAndTheDeepestNesting() {
    cluster.install(Helm.V4, "webhook: {replicas: 1}");
    List<String> costly = IntStream.range(0, 500).mapToObj(i -> "(.*){20}x" + i).toList();
    Map<String, String> badKeys =
        IntStream.range(0, 10_000).boxed().collect(toMap(i -> "bad/" + i, i -> "x"));
    Object nested = "x";
    // In the review, managedFields repeats these eight levels down.
    for (int level = 0; level < 56; level++) {
      nested = Map.of("a", nested);
    }
    Map<String, Object> deep = Map.of("stringData", nested);

    assertThatThrownBy(() -> create("costly", Map.of("data", Map.of(), "matchNamespace", costly)))
        .hasMessageFindingMatch("takes too many steps|take too long to try");
    assertThatThrownBy(() -> create("keys", Map.of("stringData", badKeys)))
        .hasMessageContaining("bad/");
    assertThatThrownBy(() -> create("deep", deep))
        .hasMessageContaining("stringData")
        .hasMessageNotContaining("too complex");

    cluster.assertWorks();
    cluster.assertNoRestart();
  }

  @Test
  void theLargestMountedKeyFile() throws Exception {
    installWithLargestFile("tls.key");

    cluster.assertWorks();
    cluster.assertNoRestart();
  }

  @Test
  void theLargestReviewsAndTheLargestMountedCertificateFile() throws Exception {
    installWithLargestFile("tls.crt");
    // One character outside Latin-1 doubles the memory that Java needs for the string.
    String value = "x".repeat((3 << 20) - 1000) + "€";
    List<Object> objects =
        List.of(
            Map.of("stringData", Map.of("a", value, "b", value)),
            Map.of("matchNamespace", Collections.nCopies(99_900, Map.of())));
    List<String> routes = List.of("validate", "guard", "pull-secrets", "steering", "deletion");
    String proxy =
        "/api/v1/namespaces/"
            + cluster.namespace()
            + "/services/https:"
            + service()
            + ":443/proxy/";

    for (Object object : objects) {
      String review =
          Json.MAPPER.writeValueAsString(
              Map.of(
                  "apiVersion",
                  "admission.k8s.io/v1",
                  "request",
                  Map.of("uid", "1", "object", object)));
      Parallel.run(
          routes.size(),
          routes.size(),
          i ->
              // One that finds no room in time gets a 503.
              await()
                  .atMost(PodCluster.POD_TIME)
                  .pollInSameThread()
                  .untilAsserted(
                      () -> {
                        Command.Result reply =
                            cluster.kubectlWithInput(
                                review, "create", "--raw", proxy + routes.get(i), "-f", "-");
                        assertThat(reply.out())
                            .as(reply.err())
                            .contains("\"allowed\"")
                            .doesNotContain("too complex");
                      }));
    }

    cluster.assertWorks();
    assertReadyThroughARestart(1, 0);
  }

  /**
   * Installs with a mounted certificate, and fills one of its two files with other certificates.
   */
  private void installWithLargestFile(String file) throws Exception {
    CertificateAuthority authority = CertificateAuthority.create("test", Instant.now(), DAY);
    ServingCertificate served =
        authority.issue(
            List.of(service() + "." + cluster.namespace() + ".svc"), Instant.now(), DAY);
    String others = Pem.of(certificates(2000, 1));
    // The Secret that holds both files has room for 1 MiB.
    others = others.substring(0, others.lastIndexOf("-----BEGIN", (1 << 20) - 2000));
    assertThat(others.length()).isGreaterThan((1 << 20) - 3000);
    Map<String, String> files =
        new HashMap<>(Map.of("tls.crt", Pem.of(served.chain()), "tls.key", Pem.of(served.key())));
    files.merge(file, others, String::concat);
    cluster.putSecret(cluster.namespace(), "mine", files);
    Map<String, String> certificate =
        Map.of(
            "mode",
            "existingSecret",
            "secretName",
            "mine",
            "caBundle",
            Pem.of(authority.certificate()));
    cluster.install(
        Helm.V4,
        Json.MAPPER.writeValueAsString(
            Map.of("webhook", Map.of("replicas", 1, "certificate", certificate))));
  }

  private String service() {
    return cluster.release() + "-webhook";
  }
}
