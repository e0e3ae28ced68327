package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Somebody else's admission webhook refuses, delays or alters our writes. */
class OtherWebhooksIT extends Scenario {
  @Test
  void aRefusedCreateDoesNotHideAForeignSecretThatCanBeReplaced() throws IOException {
    String a = cluster.createNamespace("a");
    cluster.putSecret(a, name(), token("foreign"));

    try (var webhook = OtherWebhook.denying(cluster, a, "CREATE")) {
      applyReady(match("a") + data(1) + "conflictPolicy: Replace");

      assertToken(a, 1);
    }
  }

  @Test
  void aNamespaceWhoseWebhookHangsDelaysNoOtherHoweverManyCopiesItIsOwed() throws IOException {
    String slow = cluster.createNamespace("slow");
    String fine = cluster.createNamespace("fine");
    CompletableFuture<Void> answer = new CompletableFuture<>();
    AtomicBoolean hanging = new AtomicBoolean();
    cluster.apply(
        IntStream.range(0, 20)
            .mapToObj(
                i ->
                    manifest(
                        cluster.name("s" + i),
                        "namespaceSelector: {matchLabels: {\"${test}\": x}}\n" + data(1)))
            .collect(Collectors.joining("---\n")));
    IntStream.range(0, 20).forEach(i -> cluster.awaitReady(cluster.name("s" + i)));
    String label = "{'metadata':{'labels':{'" + cluster.prefix() + "':'x'}}}";

    try (var webhook =
        new OtherWebhook(
            cluster,
            "Validating",
            slow,
            "CREATE",
            (request, response) -> {
              if (!request.path("dryRun").asBoolean()) {
                hanging.set(true);
                answer.join();
              }
            })) {
      try {
        double errors = errors();
        patchNamespace(slow, label);
        await().untilTrue(hanging);
        patchNamespace(fine, label);

        await()
            .until(
                () -> cluster.client().secrets().inNamespace(fine).list().getItems().size() == 20);
        assertThat(errors()).as("before any hanging write has timed out").isEqualTo(errors);
      } finally {
        answer.complete(null);
      }
    }
  }

  @Test
  void aRefusedRecreationKeepsTheOldCopyAndTheRefusalsTextIsNotRepeated() throws IOException {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    String version = version(copy(a));

    try (var webhook = OtherWebhook.denying(cluster, a, "CREATE")) {
      apply(match("a") + data(2) + "type: example.com/other");

      assertThat(cluster.awaitReason(name(), "WriteFailed").at("/failures/0/message").asText())
          .isEqualTo("denied by the admission webhook " + OtherWebhook.NAME);
      assertThat(version(copy(a))).isEqualTo(version);
    }
    cluster.awaitReady(name());
    assertToken(a, 2);
  }

  @Test
  @Tag("long")
  void aWebhookThatChangesTheDataIsReportedAndNotRaced() throws IOException {
    String a = cluster.createNamespace("a");

    try (var webhook = OtherWebhook.altering(cluster, a)) {
      apply(match("a") + data(1));

      assertThat(cluster.awaitReason(name(), "WriteFailed").at("/failures/0/message").asText())
          .contains("a mutating admission webhook changes the copy");

      cluster.controller().restart();
      await()
          .until(
              () ->
                  cluster
                          .controller()
                          .metrics()
                          .sum("clustersecret_errors_total", "reason", "Denied")
                      >= 3);
      double writes =
          cluster.controller().metrics().sum("clustersecret_writes_total", "action", "update");
      assertThat(writes).as("one write for each backoff").isLessThanOrEqualTo(errors() + 1);
    }
    awaitToken(a, 1);
  }

  @Test
  @Tag("long")
  void anImmutableCopyThatAWebhookAltersIsNotDeletedAgainAtEachRetry() throws IOException {
    String a = cluster.createNamespace("a");

    try (var webhook = OtherWebhook.altering(cluster, a)) {
      apply(match("a") + data(1) + "target: {immutable: true}");
      cluster.awaitReason(name(), "WriteFailed");
      String uid = uid(copy(a));
      double errors = errors();

      await("it has tried three more times").until(() -> errors() >= errors + 3);

      assertThat(uid(copy(a))).isEqualTo(uid);
      assertThat(status().at("/failures/0/message").asText())
          .contains("a mutating admission webhook changes the copy");

      setToken(2);
      await("new data is sent all the same")
          .until(() -> copy(a), copy -> copy != null && !uid(copy).equals(uid));
    }
    awaitToken(a, 2);
    assertThat(cluster.client().secrets().inNamespace(a).list().getItems()).hasSize(1);
  }

  @Test
  void aWebhookThatRemovesOurPullSecretIsReported() throws IOException {
    String a = cluster.createNamespace("a");
    try (var webhook = OtherWebhook.clearingPullSecrets(cluster, a)) {
      apply(match("a") + PullSecretsIT.DOCKER + "serviceAccounts: [default]");

      assertThat(cluster.awaitReason(name(), "WriteFailed").at("/failures/0/message").asText())
          .isEqualTo(
              "cannot set the pull secret of the ServiceAccount default: a mutating admission webhook undoes the change");
    }
    cluster.awaitReady(name());
  }
}
