package io.clustersecret.e2e.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.harness.TlsPairs;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.LoopbackServer;
import io.clustersecret.e2e.sandbox.Tool;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The dashboard's queries in a real Prometheus that scrapes both processes. */
@Tag("long")
class DashboardIT {
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(strings = {"cluster", "k8s_cluster_name"})
  void everyQueryIsAcceptedAndShowsOnlyTheChosenCluster(String label) throws Exception {
    cluster.createNamespace("team-a");
    cluster.apply(PodCluster.manifest(cluster.name("measured"), "a"));
    cluster.patchClusterSecret(
        cluster.name("measured"),
        Json.object()
            .<ObjectNode>set("rollout", Json.object())
            .set("stringData", Json.MAPPER.valueToTree(TlsPairs.issuedAt(Instant.now())))
            .toString());
    cluster.awaitReady(cluster.name("measured"));
    ConfigMap dashboard =
        JSON.unmarshal(
            Helm.V4
                .template(
                    "{dashboard: {enabled: true}, clusterLabel: " + label + "}",
                    "--show-only=templates/monitoring/dashboard.yaml")
                .orThrow()
                .out(),
            ConfigMap.class);
    JsonNode model = JSON.unmarshal(dashboard.getData().values().iterator().next(), JsonNode.class);
    List<String> queries = model.findValuesAsText("expr");

    assertThat(model.at("/templating/list/1/query").asText())
        .isEqualTo("label_values(clustersecret_build_info, " + label + ")");
    assertThat(queries).hasSizeGreaterThan(15);
    try (LoopbackServer prometheus = new LoopbackServer(dir, "prometheus")) {
      start(prometheus, label);
      await("both are scraped twice")
          .until(() -> ask(prometheus, "rate(clustersecret_build_info[1m])", "").size() == 2);

      List<String> empty = new ArrayList<>();
      for (String query : queries) {
        assertThat(ask(prometheus, query, "other")).as(query).isEmpty();
        if (ask(prometheus, query, "here").isEmpty()) {
          empty.add(query);
        }
      }
      assertThat(empty)
          .as("all but those that list faults have data")
          .allMatch(query -> query.matches(".*(== 0|> 0).*"));
    }
  }

  private void start(LoopbackServer prometheus, String label) {
    String config =
        """
        scrape_configs:
          - job_name: clustersecret
            scrape_interval: 1s
            static_configs: [{targets: ['%s', '%s'], labels: {%s: here}}]
        """
            .formatted(
                cluster.controller().metricsAddress(), cluster.webhook().metricsAddress(), label);
    Disk.write(dir.resolve("prometheus.yaml"), config);
    prometheus.start(
        Tool.PROMETHEUS
            .command()
            .with("--config.file=" + dir.resolve("prometheus.yaml"))
            .with("--storage.tsdb.path=" + dir.resolve("data"))
            .with("--web.listen-address=" + prometheus.address()),
        "/-/ready");
  }

  /** Fills in the variables as Grafana would. */
  private static JsonNode ask(LoopbackServer prometheus, String query, String cluster)
      throws IOException, InterruptedException {
    String filled = query.replace("$cluster", cluster).replace("$__rate_interval", "1m");
    var response = prometheus.get("/api/v1/query?query=" + URLEncoder.encode(filled, UTF_8));
    assertThat(response.statusCode()).as("%s: %s", filled, response.body()).isEqualTo(200);
    return JSON.unmarshal(response.body(), JsonNode.class).at("/data/result");
  }
}
