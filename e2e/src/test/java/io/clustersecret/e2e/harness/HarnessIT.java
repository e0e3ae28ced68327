package io.clustersecret.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Role;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Other tests prove things by what the harness counts and restores, so that must be right. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class HarnessIT {
  private static final String GLOB =
      """
      apiVersion: clustersecret.io/v1
      kind: ClusterSecret
      metadata:
        name: ${test}-glob
      matchNamespace: ["*-qa"]
      stringData: {user: app}
      """;

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  @Test
  @Order(1)
  void aTestCanBreakEverything() {
    cluster.controller().kill();
    cluster.newReplica(Role.CONTROLLER).launch();
    cluster.webhook().set("LOG_FORMAT", "json").restart();
    cluster.pointWebhooksAt(cluster.newReplica(Role.WEBHOOK).webhookUrl());

    assertThat(cluster.tryApply(GLOB).err()).contains("failed calling webhook");
    cluster.applyUnchecked(GLOB);
    assertThat(cluster.clusterSecret(cluster.name("glob")).at("/matchNamespace/0").asText())
        .isEqualTo("*-qa");

    cluster.webhook().signal("STOP");
    cluster.controlPlane().killApiServer();
  }

  @Test
  @Order(2)
  void theNextTestFindsEverythingRestored() {
    assertThat(ClusterSecrets.in(cluster.client()).list().getItems()).isEmpty();
    assertThat(cluster.tryApply(GLOB).err()).contains("is a glob");
    assertThat(cluster.webhook().log().tail(1)).doesNotStartWith("{");
    assertThat(cluster.controller().metrics().sum("clustersecret_leader")).isEqualTo(1);
  }

  @Test
  void requestsAreCountedByVerbAndResource() {
    String namespace = cluster.createNamespace("a");
    ApiRequests before = cluster.apiRequests();

    cluster.putSecret(namespace, "counted", Map.of("old", "1"));
    cluster.putSecret(namespace, "counted", Map.of("new", "2"));
    cluster
        .kubectl("-n", namespace, "create", "secret", "generic", "dry", "--dry-run=server")
        .orThrow();

    assertThat(cluster.values(namespace, "counted")).isEqualTo(Map.of("new", "2"));
    await()
        .untilAsserted(
            () -> {
              ApiRequests made = cluster.apiRequests().since(before);
              assertThat(made.count("DRY-POST", "secrets")).isEqualTo(1);
              assertThat(made.count("POST", "secrets")).isEqualTo(1);
              assertThat(made.writes("secrets")).isEqualTo(2);
            });
  }

  @Test
  void aProxysTlsContextTrustsTheApiServer() throws Exception {
    URI health = cluster.controlPlane().url().resolve("/livez");
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(cluster.controlPlane().proxyTls())
            .build();

    var answer =
        http.send(HttpRequest.newBuilder(health).build(), HttpResponse.BodyHandlers.ofString());

    assertThat(answer.body()).isEqualTo("ok");
  }
}
