package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Promise 8 for ConsumersCurrent: it goes by the Pods, whoever owns them. */
@Tag("long")
class ConsumersIT extends RolloutScenario {
  private static final String APP = "containers: [{name: app, image: app}]";
  private static final String ALL = "rollout: {restart: All}\n";

  private String a;

  @BeforeEach
  void createNamespace() {
    a = cluster.createNamespace("a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "Pod/old | \"\" | \"\"",
        "Rollout/canary | labels: {rollouts-pod-template-hash: h}, ownerReferences: [{apiVersion: example.com/v1, kind: ReplicaSet, name: canary-h, uid: u, controller: true}] | \"\"",
        "Database/orders | ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: orders, uid: u, controller: true}] | \"\"",
        "Pod/old | \"\" | csi: {driver: example.com, nodePublishSecretRef: {name: COPY}}",
        "Pod/old | \"\" | azureFile: {secretName: COPY, shareName: s}"
      })
  void anOldPodIsStaleWhoeverOwnsItAndHoldersAgrees(String owner, String metadata, String volume) {
    deliver(ALL);
    String spec = volume.isEmpty() ? ENV_FROM : APP + ", volumes: [{name: v, " + volume + "}]";
    deploy(pod(a, "old", metadata, spec));
    awaitRunning(a, 1);

    setToken(2);
    awaitToken(a, 2);
    awaitTheNextSecond(a);
    cluster.apply(pod(a, "new", "", spec));

    assertThat(awaitStale()).startsWith("1 consumer").contains(owner.replace("/", " " + a + "/"));
    assertThat(staleByHolders()).containsExactly(owner);
    cluster.kubectl("-n", a, "delete", "pod", "old").orThrow();
    awaitConsumers("Current");
  }

  @Test
  void anOldPodOfAStuckRolloutIsStaleThoughItsTemplateHasMovedOn() {
    deliver(ALL);
    deploy(deployment(a, "web"));
    awaitRunning(a, 1);
    kubelet.hold(pod -> true);
    cluster.apply(workload("Deployment", a, "web", "", "", APP), "--server-side");
    await().until(() -> pods(a).size() == 2);

    setToken(2);

    assertThat(awaitStale())
        .contains("Deployment " + a + "/web (its template no longer uses the copy");
    assertThat(staleByHolders()).containsExactly("Deployment/web");
  }

  @Test
  void theReadersOfASourceThatStandsInForTheCopyAreConsumers() {
    String home = cluster.createNamespace("a-home");
    cluster.putSecret(home, name(), token(1));
    applyReady(match("a") + valueFrom(home, name()) + "rollout: {restart: OptIn}");
    awaitTheNextSecond(a);
    deploy(
        deployment(home, "silent") + workload("Deployment", home, "willing", OPT_IN, "", ENV_FROM));
    awaitRunning(home, 2);
    awaitConsumers("Current");

    cluster.putSecret(home, name(), token(2));
    awaitToken(a, 2);

    await()
        .untilAsserted(
            () ->
                assertThat(awaitStale())
                    .startsWith("1 consumer")
                    .contains(home + "/silent (not opted in)"));
    assertThat(restarts()).isEqualTo(Map.of("silent", 0, "willing", 1));
  }

  @Test
  void aPodThatIsOlderThanAnAdoptionIsStaleButNotRestarted() {
    cluster.putSecret(a, name(), token(1));
    deploy(deployment(a, "web"));
    awaitRunning(a, 1);
    String adopting = match("a") + data(1) + ALL + "conflictPolicy: Adopt\n";

    applyReady(adopting);

    assertThat(awaitStale()).contains("/web (it is older than our first sight of the data");
    assertThat(staleByHolders()).containsExactly("Deployment/web");
    assertThat(restarts()).isEqualTo(Map.of("web", 0));

    cluster.kubectl("-n", a, "rollout", "restart", "deployment/web").orThrow();
    awaitConsumers("Current");
    awaitRunning(a, 1);
    applyReady(adopting + "target: {labels: {a: b}}");
    awaitConsumers("Current");
  }

  @Test
  void aRestartByAnotherToolInTheSecondOfTheChangeCounts() {
    deliver("rollout: {}");
    deploy(deployment(a, "web"));
    awaitRunning(a, 1);
    kubelet.hold(pod -> true);

    AtomicInteger round = new AtomicInteger(1);
    await("a Pod is made in the second of a change")
        .until(
            () -> {
              setToken(round.incrementAndGet());
              await()
                  .pollInterval(Duration.ofMillis(10))
                  .until(() -> token(round.get()).equals(cluster.values(a, name())));
              patch(
                  "/apis/apps/v1/namespaces/" + a + "/deployments/web",
                  "{'spec':{'template':{'metadata':{'labels':{'round':'" + round + "'}}}}}",
                  "reloader");
              Pod made =
                  await()
                      .until(
                          () ->
                              cluster
                                  .client()
                                  .pods()
                                  .inNamespace(a)
                                  .withLabel("round", round.toString())
                                  .list()
                                  .getItems(),
                          pods -> !pods.isEmpty())
                      .get(0);
              return copy(a)
                  .getMetadata()
                  .getAnnotations()
                  .get("clustersecret.io/changed-at")
                  .startsWith(made.getMetadata().getCreationTimestamp().replace("Z", ""));
            });
    awaitTheNextSecond(a);
    kubelet.hold(pod -> false);
    awaitRolledOut();

    awaitConsumers("Current");
    assertThat(staleByHolders()).isEmpty();
  }

  @Test
  void aCopyThatIsMadeAgainWithTheSameBytesRestartsNothing() {
    deliver(ALL);
    deploy(deployment(a, "web"));
    awaitRunning(a, 1);

    applyReady(match("a") + data(1) + ALL + "type: example.com/other");
    awaitQuiet();
    deleteSecret(a, name());
    awaitToken(a, 1);

    awaitConsumers("Current");
    awaitQuiet();
    assertThat(restarts()).isEqualTo(Map.of("web", 0));
  }

  @Test
  void anImmutableCopyIsRefusedAndAStoredOneIsNeverVouchedForAfterAChange() {
    String immutable = match("a") + ALL + "target: {immutable: true}\n";
    cluster.applyUnchecked(manifest(name(), immutable + data(1)));
    awaitToken(a, 1);
    awaitTheNextSecond(a);
    deploy(deployment(a, "web"));
    awaitRunning(a, 1);
    awaitConsumers("Current");

    setToken(2);
    awaitRestartedPod(a);

    assertThat(awaitStale()).contains("may still serve the data of an immutable copy");
    assertThat(staleByHolders()).containsExactly("Deployment/web");
    assertThat(cluster.tryApply(manifest(name() + "-2", immutable + data(1))).err())
        .contains("target.immutable: cannot go with rollout");
    assertThat(
            cluster
                .apply(
                    manifest(name() + "-2", immutable.replace(ALL, "") + data(1)),
                    "--dry-run=server")
                .err())
        .contains("a new Pod can still get the old data");
  }

  @Test
  void consumersCostNoListOfTheirOwnWhateverTheirSelectors() {
    deliver("rollout: {}");
    deploy(
        IntStream.range(0, 20)
            .mapToObj(
                i ->
                    deployment(a, "web-" + i)
                        .replace(
                            "matchLabels: {app: web-" + i + "}",
                            "matchExpressions: [{key: app, operator: In, values: [web-"
                                + i
                                + "]}]"))
            .collect(Collectors.joining()));
    awaitRunning(a, 20);
    awaitConsumers("Current");
    ApiRequests before = cluster.apiRequests();

    setToken(2);

    awaitStatus(
        status ->
            assertThat(status.at("/conditions/1/message").asText()).startsWith("20 consumers"));
    assertThat(cluster.apiRequests().since(before).count("LIST", "pods")).isLessThan(3);
  }

  private void deliver(String rollout) {
    applyReady(match("a") + data(1) + rollout);
    awaitTheNextSecond(a);
  }

  /** Fails at once if the condition is true although the copies have the present data. */
  private String awaitStale() {
    awaitQuiet();
    assertThat(status().at("/conditions/1/status").asText()).as("%s", status()).isEqualTo("False");
    return awaitConsumers("Stale");
  }

  private List<String> staleByHolders() {
    String json = cluster.plugin().run("holders", name(), "-o", "json").orThrow().out();
    return Serialization.unmarshal(json, JsonNode.class)
        .at("/holders/0/users")
        .propertyStream()
        .filter(user -> !user.getValue().path("stalePods").isEmpty())
        .map(Map.Entry::getKey)
        .toList();
  }
}
