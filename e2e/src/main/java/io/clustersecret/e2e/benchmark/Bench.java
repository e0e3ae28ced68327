package io.clustersecret.e2e.benchmark;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Metrics;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** A fresh sandbox with many namespaces, and the things that a measurement does to it. */
final class Bench implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(20);
  static final int KIB = 1024;
  private static final int WRITERS = 32;
  static final String CONFIGURATION =
      "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/clustersecret-webhook";

  interface Numbered {
    void run(int index) throws ApiFailure;
  }

  final Sandbox sandbox;
  final Api api;
  final int namespaces;
  private final Random random = new Random(1);
  private final Map<Role, Long> peaks = new EnumMap<>(Role.class);

  /** Neither process runs yet. */
  Bench(Path dir, int namespaces, Settings settings) throws Exception {
    Sandbox.down(dir);
    Disk.deleteTree(dir);
    this.namespaces = namespaces;
    sandbox = new Sandbox(dir, settings).install();
    api =
        Api.connect(
            Config.fromKubeconfig(sandbox.kubeconfig().file().toFile()),
            "benchmark",
            Duration.ofMinutes(2));
    inParallel(namespaces, i -> newNamespace(namespace(i)));
    await(
        () ->
            api.find(
                    Request.get(
                        Paths.namespace(namespace(namespaces - 1)) + "/serviceaccounts/default"))
                .isPresent());
  }

  static String namespace(int index) {
    return "bench-" + index;
  }

  static Request newNamespace(String name) {
    return Request.post(Paths.NAMESPACES, object("v1", "Namespace", name));
  }

  static ObjectNode secret(String name, String value) {
    ObjectNode secret = object("v1", "Secret", name);
    secret.putObject("data").put("token", value);
    return secret;
  }

  static ObjectNode clusterSecret(String name, String value) {
    ObjectNode clusterSecret = object("clustersecret.io/v1", "ClusterSecret", name);
    clusterSecret.putObject("data").put("token", value);
    clusterSecret.putArray("matchNamespace").add("bench-");
    return clusterSecret;
  }

  static ObjectNode object(String apiVersion, String kind, String name) {
    ObjectNode object = Json.object().put("apiVersion", apiVersion).put("kind", kind);
    object.putObject("metadata").put("name", name);
    return object;
  }

  /** New random bytes, in base64. */
  String value(int bytes) {
    byte[] value = new byte[bytes];
    random.nextBytes(value);
    return Base64.getEncoder().encodeToString(value);
  }

  /** Sends the requests as plainly as can be: 32 at a time, with each reply skipped over. */
  void inParallel(int count, IntFunction<Request> request) throws Exception {
    inParallel(WRITERS, count, request);
  }

  void inParallel(int atOnce, int count, IntFunction<Request> request) throws Exception {
    eachInParallel(atOnce, count, i -> api.send(request.apply(i), JsonParser::skipChildren));
  }

  static void eachInParallel(int atOnce, int count, Numbered task) throws Exception {
    AtomicInteger next = new AtomicInteger();
    Callable<Void> writer =
        () -> {
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            task.run(i);
          }
          return null;
        };
    ExecutorService writers = Executors.newFixedThreadPool(atOnce);
    try {
      for (Future<Void> done : writers.invokeAll(Collections.nCopies(atOnce, writer))) {
        done.get();
      }
    } finally {
      writers.shutdownNow();
    }
  }

  void create(String clusterSecret, String value) throws ApiFailure {
    api.send(Request.post(Paths.CLUSTER_SECRETS, clusterSecret(clusterSecret, value)));
  }

  /** A ClusterSecret for the namespaces of these numbers. */
  static Request newClusterSecret(String name, String value, int... namespaces) {
    ObjectNode clusterSecret = clusterSecret(name, value);
    ArrayNode patterns = clusterSecret.putArray("matchNamespace");
    IntStream.of(namespaces).forEach(index -> patterns.add(namespace(index) + "$"));
    return Request.post(Paths.CLUSTER_SECRETS, clusterSecret).metadataOnly();
  }

  void delete(String path) throws ApiFailure {
    api.send(new Request("DELETE", path, Request.JSON, Request.JSON, List.of()));
  }

  void rotate(String clusterSecret, String value) throws ApiFailure {
    ObjectNode patch = Json.object();
    patch.putObject("data").put("token", value);
    api.send(Request.patch(Paths.clusterSecret(clusterSecret), Request.MERGE_PATCH, patch));
  }

  void awaitReady(String clusterSecret) {
    await(
        () -> {
          JsonNode object = api.send(Request.get(Paths.clusterSecret(clusterSecret)));
          return object.at("/status/conditions/0/status").asText().equals("True")
              && object.at("/status/observedGeneration").equals(object.at("/metadata/generation"));
        });
  }

  /** Waits until a newly started controller has judged every copy of this many ClusterSecrets. */
  void awaitJudged(int clusterSecrets) {
    // Seldom, since a scrape of thousands of ClusterSecrets takes CPU from the controller.
    Awaitility.await()
        .pollInterval(Duration.ofMillis(200L + clusterSecrets / 2))
        .atMost(PATIENCE)
        .until(() -> sandbox.controller().metrics().sum("clustersecret_ready") == clusterSecrets);
  }

  /** Waits until the controller has put its finalizer on this many namespaces. */
  void awaitFinalizers(int count) {
    await(
        () ->
            sandbox
                    .controller()
                    .metrics()
                    .sum("clustersecret_writes_total", "action", "finalizer", "result", "success")
                >= count);
  }

  /** The requests for what the product reads and writes, without watches and the Lease. */
  long requestsSince(ApiRequests before) {
    ApiRequests made = requests().since(before);
    return Stream.of(
            "secrets",
            "configmaps",
            "namespaces",
            "serviceaccounts",
            "clustersecrets",
            "clustersecrets/status",
            "events",
            "validatingwebhookconfigurations",
            "mutatingwebhookconfigurations")
        .mapToLong(kind -> made.writes(kind) + made.count("GET", kind) + made.count("LIST", kind))
        .sum();
  }

  /** Takes the guard out of the webhook configuration, and waits until it is no longer called. */
  void switchGuardOff() throws ApiFailure {
    ObjectNode patch = Json.object();
    patch
        .putArray("webhooks")
        .addObject()
        .put("name", "guard.clustersecret.io")
        .put("$patch", "delete");
    api.send(Request.patch(CONFIGURATION, Request.STRATEGIC_PATCH, patch));
    awaitGuard(false);
  }

  /** Puts it back, and waits until it is called: without its caBundle it would fail open. */
  void switchGuardOn() {
    sandbox.pointWebhooksAt(sandbox.webhookUrl());
    awaitGuard(true);
  }

  private void awaitGuard(boolean called) {
    ObjectNode probe = secret("probe", "");
    probe.withObjectProperty("metadata").putObject("labels").put(Marks.LABEL, "true");
    await(
        () -> {
          double before = guardReviews();
          api.send(Request.post(Paths.all(Kind.SECRET, "default"), probe).with("dryRun", "All"));
          return (guardReviews() > before) == called;
        });
  }

  double guardReviews() {
    Metrics metrics = sandbox.webhook().metrics();
    return metrics.sum("clustersecret_admission_decisions_total", "webhook", "guard");
  }

  ApiRequests requests() {
    return ApiRequests.read(sandbox.client());
  }

  /** Stops it, starts it again, and returns the seconds from start to ready. */
  double restart(Replica replica) {
    peakMebibytes(replica);
    replica.stop();
    long began = System.nanoTime();
    replica.launch();
    Awaitility.await().pollInterval(Duration.ofMillis(20)).atMost(PATIENCE).until(replica::isReady);
    return Samples.secondsSince(began);
  }

  /** The controller's highest resident size, once it has restarted and judged every copy again. */
  long peakThroughRestart(int clusterSecrets) {
    restart(sandbox.controller());
    awaitJudged(clusterSecrets);
    return peakMebibytes(sandbox.controller());
  }

  /** The chart's default, from which the sandbox also sizes the heap. */
  int limitMebibytes(Role role) {
    return (int) (sandbox.memoryLimit(role) >> 20);
  }

  /** The highest resident size that this process, or one before its restarts, has had. */
  long peakMebibytes(Replica replica) {
    return peaks.merge(replica.role(), ownPeakMebibytes(replica), Math::max);
  }

  /** The highest resident size since its last start. */
  long ownPeakMebibytes(Replica replica) {
    return peakMebibytesOf(replica.pid())
        .orElseThrow(
            () ->
                new IllegalStateException(
                    replica.name() + " has ended; see " + replica.log().file()));
  }

  /** Empty if the process has ended. */
  static Optional<Long> peakMebibytesOf(long pid) {
    try {
      return Pattern.compile("VmHWM:\\s*(\\d+) kB")
          .matcher(Files.readString(Path.of("/proc/" + pid + "/status")))
          .results()
          .findFirst()
          .map(peak -> Math.round(Long.parseLong(peak.group(1)) / 1024.0));
    } catch (IOException ended) {
      return Optional.empty();
    }
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await().pollInterval(Duration.ofMillis(200)).atMost(PATIENCE).until(condition);
  }

  @Override
  public void close() {
    sandbox.close();
    Disk.deleteTree(sandbox.dir().resolve("control-plane/etcd"));
  }
}
