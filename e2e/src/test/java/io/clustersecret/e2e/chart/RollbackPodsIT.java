package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.process.Version;
import io.clustersecret.e2e.harness.Checkout;
import io.clustersecret.e2e.harness.CopyWrites;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.sandbox.Metrics;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.upgrade.OneOfEverything;
import io.clustersecret.e2e.upgrade.ReleasedCommit;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** From version 0.2.0 to this one and back, by the commands of docs/install.md. */
@Tag("pods")
class RollbackPodsIT {
  private static final Map<String, String> OLDER = Map.of("token", "one");
  private static final Map<String, String> NEWER = Map.of("token", "two");
  private static final String STAGED =
      """
      stringData: {token: one}
      rollout: {stages: [{name: first, matchNamespace: [${test}-team-a], approval: true}]}
      """;

  /** The fields of the other kinds of ClusterSecret that 0.2.0 added, by their names. */
  private static final Map<String, String> ADDED =
      Map.of(
          "plain", "stringData: {token: one}\ntarget: {kind: ConfigMap}",
          "computed",
              "stringData: {token: one}\ncomputed: {url: {template: 'db://$(token | url)'}}",
          "guarded", "stringData: {token: one}\nsafeguards: {requiredKeys: [token]}",
          "restarting", "stringData: {token: one}\nrollout: {restart: OptIn}");

  private static final String CONSUMER =
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: consumer
        namespace: ${test}-team-a
        annotations: {clustersecret.io/restart: "true"}
      spec:
        replicas: 0
        selector: {matchLabels: {app: consumer}}
        template:
          metadata: {labels: {app: consumer}}
          spec:
            containers: [{name: app, image: none, envFrom: [{secretRef: {name: restarting}}]}]
      """;

  @RegisterExtension final PodCluster cluster = new PodCluster("clustersecret");
  @TempDir Path dir;

  private final List<String> waiting = new ArrayList<>();
  private final List<String> undone = new ArrayList<>();
  private List<String> teams;

  @Test
  void noCopyIsWrittenAndNoStageOpensOnTheWayThereOrBack() throws IOException {
    Guide manual =
        new Guide("install.md", cluster, Checkout.copyTo(dir, Checkout.baseImageOption()))
            .withHelm(Helm.V4.tool())
            .set("REVISION", 1);
    cluster.installRelease(Helm.V4, ReleasedCommit.STAGES);
    assertTheReleaseRuns();
    List<String> releasedImages = imageIds();
    OneOfEverything stored = new OneOfEverything(cluster);
    teams = stored.teams();
    storeWhatTheReleaseAdded(stored);
    List<String> before = state();

    manual.run("Build the images", 1);
    cluster.loadImagesOf(dir);
    manual.run("Upgrade", 0);

    cluster.awaitRollout();
    assertThisBuildRuns();
    assertNoCopyWasWritten(before);
    assertTheRevisionsWereTakenOver();
    // This build stores the revisions of these two, and 0.2.0 must open no stage for them.
    storeRollouts(stored, "new-waiting", "new-undone");
    List<String> beforeRollback = state();

    declareLaterStatusFields();
    await().until(() -> writeLaterStatusFields().findValues("later").size() == 2);
    assertThat(manual.run("Roll back", 0)).contains("0.1.0", Version.NUMBER);
    manual.run("Roll back", 1);
    await("the later fields are gone")
        .until(() -> cluster.clusterSecret("waiting").findValues("later").isEmpty());
    assertThat(writeLaterStatusFields().findValues("later")).as("written again").isEmpty();
    manual.run("Roll back", 2);

    cluster.awaitRollout();
    assertTheReleaseRuns();
    assertThat(imageIds()).isEqualTo(releasedImages);
    deleteTheRecords();
    assertNoCopyWasWritten(beforeRollback);
    staged().forEach(name -> cluster.awaitReason(name, "RevisionLost"));
    undone.forEach(name -> assertThat(rollout(name).path("undone").asBoolean()).isTrue());
    for (String name : waiting) {
      annotate(name, "approve=" + rollout(name).path("revision"));
      cluster.awaitValues(teams.get(1), name, NEWER);
    }
    stored.assertEverythingRotates();
  }

  private void storeWhatTheReleaseAdded(OneOfEverything stored) {
    ADDED.forEach(stored::store);
    ADDED.keySet().forEach(cluster::awaitReady);
    cluster.apply(CONSUMER);
    storeRollouts(stored, "waiting", "undone");
  }

  /** Stores two staged ClusterSecrets and rotates both. The second one's rotation is undone. */
  private void storeRollouts(OneOfEverything stored, String toWait, String toUndo) {
    for (String name : List.of(toWait, toUndo)) {
      stored.store(name, STAGED);
      cluster.awaitReady(name);
      cluster.patchClusterSecret(name, "{\"stringData\": {\"token\": \"two\"}}");
      await().until(() -> rollout(name).path("waitingFor").asText().equals("Approval"));
    }
    annotate(toUndo, "undo=2");
    cluster.awaitReason(toUndo, "Undone");
    cluster.awaitValues(teams.get(0), toUndo, OLDER);
    cluster.awaitValues(teams.get(0), toWait, NEWER);
    cluster.awaitValues(teams.get(1), toWait, OLDER);
    waiting.add(toWait);
    undone.add(toUndo);
  }

  private List<String> staged() {
    return Stream.concat(waiting.stream(), undone.stream()).toList();
  }

  /** The changelog's last rollback step. */
  private void deleteTheRecords() {
    assertThat(lines("-n", cluster.namespace(), "delete", "secret", "-lclustersecret.io/record-of"))
        .anyMatch(line -> line.contains("deleted"));
  }

  private void assertTheReleaseRuns() {
    assertThat(cluster.builds()).hasSize(3).containsOnly(Map.of("version", "0.1.0"));
    assertThat(cluster.pods())
        .allMatch(pod -> pod.getSpec().getContainers().get(0).getImage().endsWith(":0.1.0"));
  }

  private void assertThisBuildRuns() {
    assertThat(cluster.builds())
        .hasSize(3)
        .allSatisfy(
            build -> {
              assertThat(build).containsEntry("version", Version.NUMBER);
              assertThat(build.get("commit")).startsWith(Checkout.commit());
            });
    assertThat(cluster.pods())
        .allMatch(pod -> pod.getSpec().getContainers().get(0).getImage().contains("-build."));
    for (Pod pod : cluster.pods()) {
      assertThat(cluster.client().pods().resource(pod).getLog())
          .contains(Version.NUMBER + " (commit " + Checkout.commit());
    }
  }

  private void assertNoCopyWasWritten(List<String> before) {
    Metrics controller =
        await("the controller has judged them all")
            .until(
                () -> cluster.scrape(cluster.pods(Role.CONTROLLER).get(0)),
                metrics ->
                    metrics.samples("clustersecret_ready").size()
                        == OneOfEverything.COUNT + ADDED.size() + staged().size());
    assertThat(CopyWrites.of(controller, "revision")).isZero();
    await()
        .during(Duration.ofSeconds(2))
        .untilAsserted(() -> assertThat(state()).isEqualTo(before));
    cluster.assertNoRestart();
  }

  private void assertTheRevisionsWereTakenOver() {
    // Only a controller that has read the stored revisions can give a new namespace the older one.
    String newcomer = cluster.createNamespace("team-upgraded");
    staged().forEach(name -> cluster.awaitValues(newcomer, name, OLDER));
    waiting.forEach(name -> cluster.awaitReason(name, "RollingOut"));
    undone.forEach(name -> cluster.awaitReason(name, "Undone"));
    staged().forEach(name -> assertThat(rollout(name).path("revision").asInt()).isEqualTo(2));
  }

  /** The first copies' resourceVersions, and the consumer's generation, which a restart raises. */
  private List<String> state() {
    String format =
        "-o=jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.%s}{'\\n'}{end}";
    Stream<String> copies =
        teams.stream()
            .flatMap(
                team ->
                    lines(
                        "-n",
                        team,
                        "get",
                        "secrets,configmaps",
                        format.formatted("resourceVersion")));

    List<String> consumers =
        lines("-n", teams.get(0), "get", "deployments", format.formatted("generation")).toList();
    assertThat(consumers).containsExactly("Deployment consumer 1");
    return Stream.concat(copies, consumers.stream()).toList();
  }

  /** As a later release's CRD would. The released CRD keeps the outer one, and drops the inner. */
  private void declareLaterStatusFields() {
    String patch =
        """
        [{"op": "add", "path": "%1$s/later", "value": {"type": "string"}},
         {"op": "add", "path": "%1$s/rollout/properties/later", "value": {"type": "string"}}]
        """
            .formatted("/spec/versions/0/schema/openAPIV3Schema/properties/status/properties");
    cluster.kubectl("patch", "crd", BorrowedCluster.CRD, "--type=json", "-p", patch).orThrow();
  }

  /** Returns the ClusterSecret as the API server stored it. */
  private JsonNode writeLaterStatusFields() {
    String patch = "{\"status\": {\"later\": \"x\", \"rollout\": {\"later\": \"x\"}}}";
    String stored =
        cluster
            .kubectl(
                "patch",
                "csec/waiting",
                "--subresource=status",
                "--type=merge",
                "-o=json",
                "-p",
                patch)
            .orThrow()
            .out();
    return cluster.client().getKubernetesSerialization().unmarshal(stored, JsonNode.class);
  }

  private List<String> imageIds() {
    return cluster.pods().stream()
        .map(pod -> pod.getStatus().getContainerStatuses().get(0).getImageID())
        .toList();
  }

  private JsonNode rollout(String name) {
    return cluster.clusterSecret(name).at("/status/rollout");
  }

  private void annotate(String name, String annotation) {
    cluster.kubectl("annotate", "csec", name, "clustersecret.io/" + annotation).orThrow();
  }

  private Stream<String> lines(String... kubectlArguments) {
    return cluster.kubectl(kubectlArguments).orThrow().out().lines();
  }
}
