package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The words that the replication tests are written in. Every value that they store holds a canary,
 * and after each test the canary is looked for wherever a value must never be.
 */
abstract class Scenario {
  static final String FINALIZER = "clustersecret.io/copies";

  private static final String CANARY = "canary-5ecre7-v";

  @RegisterExtension final TestCluster cluster = newCluster();

  TestCluster newCluster() {
    return TestCluster.shared();
  }

  @AfterEach
  void noValueLeakedAndNoBugWasLogged() {
    List<String> outlets = new ArrayList<>();
    outlets.add(cluster.controllerLog().text());
    outlets.add(cluster.webhookLog().text());
    outlets.add(cluster.client().raw("/api/v1/events"));
    if (cluster.controller().isRunning()) {
      outlets.add(cluster.controller().metrics().text());
    }
    ClusterSecrets.in(cluster.client())
        .list()
        .getItems()
        .forEach(object -> outlets.add(Objects.toString(object.get("status"))));
    assertNoValueIn(String.join("\n", outlets));
    assertThat(cluster.controllerLog().problems()).noneMatch(line -> line.contains(" ERROR "));
  }

  static void assertNoValueIn(String text) {
    assertThat(text)
        .doesNotContain(CANARY)
        // Its base64 depends on where in a value it stands.
        .doesNotContain(
            IntStream.range(0, 3)
                .mapToObj(skip -> TestCluster.base64(CANARY.substring(skip, skip + 12)))
                .toList());
  }

  static String value(Object version) {
    return CANARY + version;
  }

  static Map<String, String> token(Object version) {
    return Map.of("token", value(version));
  }

  /** The {@code data} field that gives {@link #token}. */
  static String data(Object version) {
    return "data: {token: " + TestCluster.base64(value(version)) + "}\n";
  }

  String valueFrom(String namespace, String name) {
    if (cluster.kind() == Kind.CONFIG_MAP) {
      return "sources: [{configMapRef: {namespace: " + namespace + ", name: " + name + "}}]\n";
    }
    return "data: {valueFrom: {secretKeyRef: {namespace: "
        + namespace
        + ", name: "
        + name
        + "}}}\n";
  }

  /** Selects this test's namespaces whose suffix starts with one of these. */
  static String match(String... suffixes) {
    return Arrays.stream(suffixes)
        .map(suffix -> "\"${test}-" + suffix + "\"")
        .collect(Collectors.joining(", ", "matchNamespace: [", "]\n"));
  }

  String manifest(String name, String fields) {
    return "apiVersion: clustersecret.io/v1\nkind: ClusterSecret\nmetadata: {name: \""
        + name
        + "\"}\n"
        + withKind(fields);
  }

  /** The fields, with the copies' kind set to the one under test. */
  String withKind(String fields) {
    if (cluster.kind() == Kind.SECRET) {
      return fields;
    }
    String target = "target: {kind: " + cluster.kind();
    return fields.contains("target: {")
        ? fields.replace("target: {", target + ", ")
        : fields + "\n" + target + "}";
  }

  ObjectStore store() {
    return cluster.store(cluster.kind());
  }

  /** The stored form of the main copy's place. */
  String place(String namespace) {
    return (cluster.kind() == Kind.SECRET ? "" : "configmap:") + namespace + "/" + name();
  }

  List<Secret> copiesIn(String namespace) {
    return store().marked().stream()
        .filter(copy -> copy.getMetadata().getNamespace().equals(namespace))
        .toList();
  }

  /** The name of the test's main ClusterSecret, and so of its copies. */
  String name() {
    return cluster.name("secret");
  }

  void apply(String fields) {
    cluster.apply(manifest(name(), fields));
  }

  JsonNode applyReady(String fields) {
    apply(fields);
    return cluster.awaitReady(name());
  }

  void setToken(Object version) {
    cluster.patchClusterSecret(
        name(), "{\"data\":{\"token\":\"" + TestCluster.base64(value(version)) + "\"}}");
  }

  void deleteClusterSecret(String name) {
    ClusterSecrets.in(cluster.client()).withName(name).delete();
  }

  JsonNode status() {
    return cluster.clusterSecret(name()).path("status");
  }

  void awaitStatus(Consumer<JsonNode> check) {
    await().untilAsserted(() -> check.accept(status()));
  }

  /** Waits until Ready says that data is held back for this cause, and returns its message. */
  String awaitRejection(String cause) {
    awaitStatus(
        status ->
            assertThat(
                    status.at("/conditions/0/reason").asText()
                        + ": "
                        + status.at("/conditions/0/message").asText())
                .startsWith("DataRejected")
                .contains(cause));
    return status().at("/conditions/0/message").asText();
  }

  Secret copy(String namespace) {
    return cluster.secret(namespace, name());
  }

  void awaitToken(String namespace, Object version) {
    cluster.awaitValues(namespace, name(), token(version));
  }

  void assertToken(String namespace, Object version) {
    assertThat(cluster.values(namespace, name())).as(namespace).isEqualTo(token(version));
  }

  void awaitNoCopy(String namespace) {
    cluster.awaitNoSecret(namespace, name());
  }

  void deleteSecret(String namespace, String name) {
    store().delete(namespace, name);
  }

  void patchCopy(String namespace, String mergePatch) {
    patch(store().path(namespace, name()), mergePatch, "someone");
  }

  void patchNamespace(String name, String mergePatch) {
    patch("/api/v1/namespaces/" + name, mergePatch, "someone");
  }

  /**
   * One merge patch and no read, under this field manager's name. Single quotes stand for double.
   */
  void patch(String path, String mergePatch, String manager) {
    var http = cluster.client().getHttpClient();
    var request =
        http.newHttpRequestBuilder()
            .uri(cluster.kubeconfig().server().resolve(path + "?fieldManager=" + manager))
            .patch("application/merge-patch+json", mergePatch.replace('\'', '"'))
            .build();
    var response = http.sendAsync(request, String.class).join();
    assertThat(response.code()).as(response.body()).isEqualTo(200);
  }

  Namespace namespace(String name) {
    return cluster.client().namespaces().withName(name).get();
  }

  void deleteNamespace(String name) {
    cluster.client().namespaces().withName(name).delete();
  }

  void awaitFinalizers(String namespace, String... finalizers) {
    await()
        .untilAsserted(
            () ->
                assertThat(namespace(namespace).getFinalizers())
                    .as(namespace)
                    .containsExactlyInAnyOrder(finalizers));
  }

  static String version(Secret secret) {
    return secret.getMetadata().getResourceVersion();
  }

  static String uid(Secret secret) {
    return secret.getMetadata().getUid();
  }

  double errors() {
    return cluster.controller().metrics().sum("clustersecret_errors_total");
  }

  /**
   * The writes that the API server has counted, of everything that the controller writes but its
   * Lease.
   */
  long writes() {
    return cluster
        .apiRequests()
        .writes(
            "secrets",
            "configmaps",
            "namespaces",
            "clustersecrets",
            "clustersecrets/status",
            "serviceaccounts",
            "events");
  }

  /** Waits for a stretch with no write, longer than the controller waits between two statuses. */
  void awaitQuiet() {
    AtomicLong last = new AtomicLong(-1);
    await("writes stop")
        .pollInterval(Duration.ofMillis(250))
        .during(Duration.ofMillis(1500))
        .until(
            () -> {
              long now = writes();
              return last.getAndSet(now) == now;
            });
  }

  /** Runs the action about 20 times a second, with the round's number, until it is closed. */
  static AutoCloseable repeatedly(IntConsumer action) {
    ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    AtomicInteger round = new AtomicInteger();
    Future<?> running =
        thread.scheduleAtFixedRate(
            () -> action.accept(round.incrementAndGet()), 0, 50, TimeUnit.MILLISECONDS);
    return () -> {
      if (running.isDone()) {
        running.get();
      }
      thread.shutdown();
      assertThat(thread.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    };
  }
}
