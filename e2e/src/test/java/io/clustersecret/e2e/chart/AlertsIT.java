package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The chart's alerts under {@code promtool test rules}. It needs promtool on the PATH. */
@Tag("long")
class AlertsIT {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  /** Two hours of a well cluster, in promtool's notation, at one sample a minute. */
  private static final Map<String, String> WELL =
      Map.of(
          "build_info{}", "1x120",
          "leader{}", "1x120",
          "webhook_ready{}", "1x120",
          "ready{clustersecret='db',}", "1x120",
          "ready_reason{clustersecret='db',reason='Synced',}", "1x120",
          "copies_held{clustersecret='db',}", "3x120",
          "stuck_namespaces{}", "0x120",
          "watch_up{}", "1x120",
          "watch_age_seconds{}", "10x120",
          "certificate_expiry_timestamp_seconds{}", "9000000x120");

  /** A story: the series that differ from {@link #WELL}, and the alerts that fire at its end. */
  private record Story(String name, Map<String, String> series, List<String> firing) {
    Story(String name, Map<String, String> series, String... firing) {
      this(name, series, List.of(firing));
    }
  }

  private static final String READY = "ready{clustersecret='db',}";
  private static final String HELD = "copies_held{clustersecret='db',}";
  private static final String EXPIRY = "certificate_expiry_timestamp_seconds{}";
  private static final String STALE = "consumers_stale{clustersecret='db',}";
  private static final String GONE = "1x60 stale";

  private static final List<Story> STORIES =
      List.of(
          new Story("all is well", Map.of()),
          new Story("not Ready for long", Map.of(READY, "1x90 0x30"), "SyncFailing"),
          new Story("not Ready for a moment", Map.of(READY, "1x110 0x10")),
          new Story(
              "suspended",
              Map.of(
                  READY, "0x120", "ready_reason{clustersecret='db',reason='Suspended',}", "1x120")),
          new Story("a stage waits", Map.of(READY, "0x120", reason("RollingOut"), "1x120")),
          new Story(
              "a copy fails while a stage waits",
              Map.of(
                  READY,
                  "0x120",
                  reason("RollingOut"),
                  "1x120",
                  "copies_failed{clustersecret='db',}",
                  "1x120"),
              "SyncFailing"),
          new Story(
              "a stage has failed",
              Map.of(READY, "0x120", reason("Halted"), "1x120"),
              "RolloutStopped"),
          new Story(
              "bad data is held back",
              Map.of(READY, "0x120", reason("DataRejected"), "1x120"),
              "DataRejected"),
          new Story(
              "it was undone", Map.of(READY, "0x120", reason("Undone"), "1x120"), "RolloutStopped"),
          new Story(
              "an approval is forgotten",
              Map.of(waiting("Approval"), "1x120", STALE, "1x120"),
              "ApprovalForgotten"),
          new Story(
              "an approval has just been asked for", Map.of(waiting("Approval"), "_x100 1x20")),
          new Story(
              "restarts wait for a window", Map.of(waiting("Window"), "1x120", STALE, "1x120")),
          new Story(
              "a restart never ends",
              Map.of(waiting("Restarts"), "1x120", STALE, "1x120"),
              "ConsumersStale"),
          new Story(
              "a certificate of a year has six days left",
              certificate(-359 * 24, 6 * 24, "Synced"),
              "CopiesExpiring"),
          new Story("a certificate has expired", certificate(-24, 1, "Synced"), "CopiesExpiring"),
          new Story("a certificate of a day is due for renewal", certificate(-14, 10, "Synced")),
          new Story("a certificate has 20 days left", certificate(-70 * 24, 20 * 24, "Synced")),
          new Story(
              "its successor waits for a stage",
              certificate(-70 * 24, 20 * 24, "RollingOut"),
              "RenewalHeldBack"),
          new Story(
              "its successor waits for trust",
              certificate(-70 * 24, 20 * 24, "WaitingForTrust"),
              "RenewalHeldBack",
              "TrustNeverComes"),
          new Story("consumers stay stale", Map.of(STALE, "2x120"), "ConsumersStale"),
          new Story("consumers are stale for a while", Map.of(STALE, "0x100 2x20")),
          new Story(
              "newer data keeps coming",
              Map.of("rollout_superseded{clustersecret='db',}", "0x60 3x60"),
              "RolloutNeverEnds"),
          new Story(
              "newer data came twice", Map.of("rollout_superseded{clustersecret='db',}", "2x120")),
          new Story(
              "a restart fails",
              Map.of("restarts_failed{clustersecret='db',}", "0x90 1x30"),
              "RestartFailing"),
          new Story(
              "a restart is slow", Map.of("restarts_failed{clustersecret='db',}", "0x110 1x10")),
          new Story(
              "another cluster is lost",
              Map.of("remote_up{remote='hub',}", "1x90 0x30"),
              "RemoteUnreachable"),
          new Story(
              "another cluster is away for a moment",
              Map.of("remote_up{remote='hub',}", "1x117 0x3")),
          new Story("the copies went", Map.of(HELD, "3x90 0x30"), "CopiesLost"),
          new Story("it never had a copy", Map.of(HELD, "0x120")),
          new Story("it was deleted", Map.of(HELD, GONE, READY, GONE)),
          new Story("nobody leads", Map.of("leader{}", "1x90 0x30"), "NoLeader"),
          new Story("the controller is gone", Map.of("leader{}", GONE), "NoLeader"),
          new Story("the leader changes", Map.of("leader{}", "1x117 0x3")),
          new Story(
              "the webhook is not ready", Map.of("webhook_ready{}", "1x90 0x30"), "WebhookDown"),
          new Story(
              "the webhook is gone",
              Map.of("webhook_ready{}", GONE, EXPIRY, "9000000x60 stale"),
              "WebhookDown"),
          new Story("it went back to version 0.1.0", Map.of("webhook_ready{}", GONE)),
          new Story(
              "both are gone",
              Map.of(
                  "webhook_ready{}",
                  GONE,
                  "leader{}",
                  GONE,
                  "build_info{}",
                  GONE,
                  EXPIRY,
                  "9000000x60 stale"),
              "NoLeader",
              "WebhookDown"),
          new Story(
              "a namespace is stuck", Map.of("stuck_namespaces{}", "0x90 1x30"), "NamespaceStuck"),
          new Story("a watch is down", Map.of("watch_up{}", "1x90 0x30"), "WatchStale"),
          new Story("a watch is silent", Map.of("watch_age_seconds{}", "0+60x120"), "WatchStale"),
          new Story(
              "the certificate is not renewed",
              Map.of(EXPIRY, "90000x120"),
              "CertificateExpiring"));

  @TempDir Path dir;

  @Test
  void everyAlertHasAStory() {
    assertThat(
            STORIES.stream()
                .flatMap(story -> story.firing().stream())
                .distinct()
                .map(alert -> "ClusterSecret" + alert))
        .containsExactlyInAnyOrderElementsOf(rules("").findValuesAsText("alert"));
  }

  @Test
  void withOneClusterTheSeriesNeedNoLabelForIt() {
    check(
        rules(""),
        STORIES.stream().map(story -> test(story, series(story.series(), ""), "cluster", "")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cluster", "k8s_cluster_name"})
  void aWellClusterHidesNoFaultOfAnotherAndGetsNoAlert(String label) {
    String sick = label + "='sick'";

    check(
        rules("clusterLabel: " + label),
        STORIES.stream()
            .map(
                story ->
                    test(
                        story,
                        Stream.concat(
                            series(story.series(), sick), series(Map.of(), label + "='well'")),
                        label,
                        sick)));
  }

  @Test
  void anInstallationThatWasNeverScrapedHasNoLeader() {
    check(
        rules(""),
        Stream.of(
            test(new Story("no series", Map.of(), "NoLeader"), Stream.empty(), "cluster", "")));
  }

  @Test
  void aDurationCanBeSet() {
    Story story = new Story("not Ready for half an hour", Map.of(READY, "1x90 0x30"));

    check(
        rules("prometheusRule: {durations: {ClusterSecretSyncFailing: 1h}}"),
        Stream.of(test(story, series(story.series(), ""), "cluster", "")));
  }

  private static String reason(String reason) {
    return "ready_reason{clustersecret='db',reason='" + reason + "',}";
  }

  /** The times are in hours from the start of the story. */
  private static Map<String, String> certificate(int delivered, int expires, String reason) {
    return Map.of(
        "data_changed_timestamp_seconds{clustersecret='db',}",
        delivered * 3600 + "+0x120",
        "certificates_expire_timestamp_seconds{clustersecret='db',}",
        expires * 3600 + "x120",
        READY,
        reason.equals("Synced") ? "1x120" : "0x120",
        reason(reason),
        "1x120");
  }

  private static String waiting(String what) {
    return "rollout_waiting{clustersecret='db',waiting_for='" + what + "',}";
  }

  private static JsonNode rules(String values) {
    String rule =
        Helm.V4
            .template(
                values,
                "--set=prometheusRule.enabled=true",
                // These wait for longer than a story lasts.
                "--set=prometheusRule.durations.ClusterSecretApprovalForgotten=1h",
                "--set=prometheusRule.durations.ClusterSecretConsumersStale=1h",
                "--set=prometheusRule.durations.ClusterSecretTrustNeverComes=1h",
                "--show-only=templates/monitoring/alerts.yaml")
            .orThrow()
            .out();
    return YAML.unmarshal(rule, JsonNode.class).get("spec");
  }

  private static Stream<Map<String, String>> series(Map<String, String> changes, String cluster) {
    Map<String, String> all = new HashMap<>(WELL);
    all.putAll(changes);
    return all.entrySet().stream()
        .map(
            each ->
                Map.of(
                    "series",
                    "clustersecret_" + each.getKey().replace("}", cluster + "}"),
                    "values",
                    each.getValue().replaceAll("(^| )(\\d+)x", "$1$2+0x")));
  }

  /** Expects the story's alerts in {@code cluster}, and no other anywhere. */
  private static Map<String, Object> test(
      Story story, Stream<Map<String, String>> series, String label, String cluster) {
    List<Map<String, Object>> expected =
        story.firing().stream()
            .map(
                alert ->
                    Map.<String, Object>of(
                        "labels",
                        "{alertname='ClusterSecret%s',%s}".formatted(alert, cluster),
                        "value",
                        1))
            .toList();
    String firing = "count by (alertname, %s) (ALERTS{alertstate='firing'})".formatted(label);
    return Map.of(
        "name", story.name(),
        "interval", "1m",
        "input_series", series.toList(),
        "promql_expr_test",
            List.of(Map.of("expr", firing, "eval_time", "2h", "exp_samples", expected)));
  }

  private void check(JsonNode rules, Stream<Map<String, Object>> tests) {
    Disk.write(dir.resolve("rules.yaml"), YAML.asYaml(rules));
    Path file = dir.resolve("tests.yaml");
    Disk.write(
        file, YAML.asYaml(Map.of("rule_files", List.of("rules.yaml"), "tests", tests.toList())));

    assertThat(
            Command.of(List.of("promtool")).run("test", "rules", file.toString()).orThrow().out())
        .contains("SUCCESS");
  }
}
