package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.problems;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Requests at and past the limits, against a webhook with the image's heap. */
class LimitsIT {
  private static final int MEBIBYTE = 1 << 20;

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  private final Requests requests = new Requests(cluster);
  private long pid;

  @BeforeEach
  void noteTheProcess() {
    pid = cluster.webhook().pid();
  }

  @AfterEach
  void theSameProcessStillAnswersAndHasLoggedNoValue() {
    assertThat(cluster.webhook().pid()).isEqualTo(pid);
    assertThat(requests.admit().code()).isEqualTo(201);
    assertThat(cluster.webhookLog().text()).doesNotContain("hunter2", "aHVudGVyM", " ERROR ");
  }

  @Test
  void aBodyThatIsTooLargeTooDeepOrNotJsonIsRefusedWithItsCause() throws Exception {
    Direct webhook = new Direct(cluster, cluster.webhook());

    assertThat(Direct.lastReply(webhook.begin(1L << 30, "")))
        .isEqualTo("413 the request is larger than 6 MiB");
    assertThat(webhook.post("{\"password\": hunter2"))
        .isEqualTo("400 the request is not valid JSON");
    assertThat(webhook.post("[".repeat(100_000)))
        .startsWith("400 the request is too complex to read: the limits are 64 levels of nesting");
    assertThat(webhook.post("{\"password\": \"hunter2\"}"))
        .isEqualTo(
            "400 the request is not an admission.k8s.io/v1 AdmissionReview with a request.uid");
  }

  @Test
  void aDeeplyNestedUpdateIsRefusedWithoutKubectlPrintingItsValues() {
    cluster.apply(clusterSecret("matchNamespace: []", "stringData: {password: hunter1}"));
    String deep = "target: " + "{a: ".repeat(100) + "b" + "}".repeat(100);

    assertThat(problems(cluster.tryApply(clusterSecret("stringData: {password: hunter2}", deep))))
        .containsExactly(
            "(the whole object): is too complex to review; the limits are 64 levels of nesting, 200000 JSON tokens, 50000 characters for a key and 3145728 for a string");
  }

  @Test
  void aMarkedSecretThatIsTooComplexToReviewCanStillBeWritten() {
    String team = cluster.createNamespace("a");
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    ObjectNode metadata = secret.putObject("metadata").put("name", "wide");
    metadata.putObject("labels").put("clustersecret.io", "true");
    IntStream.range(0, 25_000).forEach(i -> secret.withObjectProperty("data").put("k" + i, ""));
    assertThat(requests.create(Paths.all(Kind.SECRET, team), secret).code()).isEqualTo(201);
    ObjectNode unmark = Json.object();
    unmark.putObject("metadata").putNull("labels");

    Requests.Reply reply = requests.patch(Paths.all(Kind.SECRET, team) + "/wide", unmark);

    cluster.client().secrets().inNamespace(team).withName("wide").delete();
    assertThat(reply.code()).as(reply.message()).isEqualTo(200);
  }

  @Test
  @Tag("long")
  void slowClientsAreCutOffWhileOthersAreServed() throws Exception {
    Direct webhook = new Direct(cluster, cluster.webhook());
    List<Socket> slow = new ArrayList<>();
    // More than the webhook has threads.
    for (int i = 0; i < 30; i++) {
      slow.add(webhook.begin(5 * MEBIBYTE, "{\"password\": \"hunter2"));
    }

    assertThat(requests.admit().code()).isEqualTo(201);

    for (Socket socket : slow) {
      assertThat(Direct.lastReply(socket))
          .isEqualTo("408 the request's body took more than 5 seconds to arrive");
    }
  }

  @Test
  void theLongestListOfCatastrophicPatternsIsRefused() {
    ObjectNode manifest = Requests.clusterSecret(cluster.name("db"));
    manifest.putObject("stringData").put("password", "hunter2");
    IntStream.range(0, 500)
        .forEach(i -> manifest.withArrayProperty("matchNamespace").add("(.*){20}x" + i));

    Requests.Reply reply = requests.dryRun(Paths.CLUSTER_SECRETS, manifest);

    assertThat(reply.code()).isEqualTo(422);
    assertThat(reply.message()).containsAnyOf("takes too many steps", "take too long to try");
  }

  @Test
  void aClusterSecretOfOneMebibyteCanBeCreatedAndUpdatedButNotOneByteMore() {
    String team = cluster.createNamespace("a");
    for (String letter : List.of("a", "b")) {
      String value = letter.repeat(MEBIBYTE);
      cluster.apply(large(value), "--server-side");
      await().until(() -> Map.of("blob", value).equals(cluster.values(team, cluster.name("db"))));
    }

    assertThat(problems(cluster.tryApply(large("c".repeat(MEBIBYTE + 1)), "--server-side")))
        .containsExactly(
            "data: comes to 1048577 bytes, and a Secret holds at most 1048576 (1 MiB); split it up");
  }

  @Test
  @Tag("long")
  void manyReviewsOfManyLargeSourcesFitInTheHeap() throws Exception {
    String vault = cluster.createNamespace("vault");
    ObjectNode manifest = Requests.clusterSecret(cluster.name("db"));
    for (int i = 0; i < 16; i++) {
      cluster.putSecret(vault, "large-" + i, Map.of("blob", "x".repeat(MEBIBYTE)));
      manifest
          .withArrayProperty("sources")
          .addObject()
          .putObject("secretRef")
          .put("namespace", vault)
          .put("name", "large-" + i);
    }
    Callable<Requests.Reply> review = () -> requests.dryRun(Paths.CLUSTER_SECRETS, manifest);
    ExecutorService authors = Executors.newFixedThreadPool(8);
    try {
      for (Future<Requests.Reply> reply : authors.invokeAll(Collections.nCopies(8, review))) {
        assertThat(reply.get().code()).as(reply.get().message()).isEqualTo(201);
        assertThat(reply.get().warnings())
            .last()
            .asString()
            .containsAnyOf("more than 4 MiB", "not every check");
      }
    } finally {
      authors.shutdownNow();
      cluster.client().secrets().inNamespace(vault).delete();
    }
  }

  @Test
  @Tag("long")
  void theLargestBodiesToEveryWebhookAtOnceFitInTheHeap() throws Exception {
    Direct webhook = new Direct(cluster, cluster.webhook());
    // One character outside Latin-1 doubles the memory that Java needs for the string.
    String value = "x".repeat(3 * MEBIBYTE - 1000) + "€";
    ObjectNode review = Json.object().put("apiVersion", "admission.k8s.io/v1");
    ObjectNode request = review.putObject("request").put("uid", "1");
    request.putObject("object").putObject("stringData").put("a", value).put("b", value);
    byte[] body = Json.bytes(review);
    List<Callable<String>> posts = new ArrayList<>();
    for (String route : List.of("/validate", "/guard", "/pull-secrets", "/validate", "/guard")) {
      posts.add(() -> webhook.postChunked(route, body));
    }
    List<String> replies = new ArrayList<>();
    ExecutorService clients = Executors.newFixedThreadPool(posts.size());
    try {
      for (int round = 0; round < 2; round++) {
        for (Future<String> reply : clients.invokeAll(posts)) {
          replies.add(reply.get());
        }
      }
    } finally {
      clients.shutdownNow();
    }

    assertThat(replies)
        .allMatch(reply -> reply.matches("(?s)(200|408|503) .*|cut off"))
        .anyMatch(reply -> reply.startsWith("200 "));
    assertThat(webhook.postChunked("/validate", new byte[6 * MEBIBYTE + 1]))
        .isIn("413 the request is larger than 6 MiB", "cut off");
  }

  @Test
  @Tag("long")
  void twentyLargeAppliesAtOnceWaitTheirTurn() throws Exception {
    ObjectNode manifest = Requests.clusterSecret(cluster.name("db"));
    manifest.putObject("data").put("blob", new byte[1000 * 1024]);
    Callable<Requests.Reply> apply = () -> requests.dryRun(Paths.CLUSTER_SECRETS, manifest);

    ExecutorService authors = Executors.newFixedThreadPool(20);
    try {
      for (Future<Requests.Reply> reply : authors.invokeAll(Collections.nCopies(20, apply))) {
        assertThat(reply.get().code()).as(reply.get().message()).isEqualTo(201);
      }
    } finally {
      authors.shutdownNow();
    }
  }

  @Test
  void annotationsAreAdmittedOnlyIfTheyFitOnACopyBesideOurMarks() {
    String team = cluster.createNamespace("a");
    ObjectNode manifest = Requests.clusterSecret(cluster.name("db"));
    manifest.withArrayProperty("matchNamespace").add(team);
    manifest.putObject("stringData").put("user", "app");
    ObjectNode annotations = manifest.putObject("target").putObject("annotations");
    IntStream.range(100, 400)
        .forEach(i -> annotations.put("example.com/annotation-no-" + i, "x".repeat(820)));

    assertThat(requests.dryRun(Paths.CLUSTER_SECRETS, manifest).message())
        .contains("bytes with our marks", "Kubernetes allows 262144");

    IntStream.range(100, 103).forEach(i -> annotations.remove("example.com/annotation-no-" + i));
    assertThat(requests.create(Paths.CLUSTER_SECRETS, manifest).code()).isEqualTo(201);
    cluster.awaitValues(team, cluster.name("db"), Map.of("user", "app"));
  }

  private static String large(String value) {
    return clusterSecret(
        "matchNamespace: [${test}-]", "data: {blob: " + TestCluster.base64(value) + "}");
  }
}
