package io.clustersecret.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.CopyWrites;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the released version stored opens whole in this one. */
@Tag("long")
class HandoverIT extends ClusterAccess {
  @TempDir Path dir;
  private Sandbox sandbox;

  @Override
  public Kubeconfig kubeconfig() {
    return sandbox.kubeconfig();
  }

  @Override
  public KubernetesClient client() {
    return sandbox.client();
  }

  @AfterEach
  void stop() {
    Sandbox.down(dir);
  }

  @Test
  void noCopyIsWrittenAtTheHandoverAndEverythingRotatesAfterIt() {
    takeNewPrefix();
    Path release = ReleasedCommit.build(ReleasedCommit.FORMAT_1);
    try (Sandbox released = new Sandbox(dir, Settings.DEFAULT.withCheckout(release));
        Sandbox current = new Sandbox(dir, Settings.DEFAULT)) {
      sandbox = released.up();
      OneOfEverything stored = new OneOfEverything(this);
      List<String> teams = stored.teams();
      released.controller().stop();
      released.webhook().stop();
      List<String> before = versions();
      assertThat(before).anyMatch(line -> line.startsWith("Secret " + teams.get(0) + "/inline "));
      ApiRequests requests = apiRequests();

      sandbox = current.up();
      await("it has judged them all")
          .until(
              () ->
                  current.controller().metrics().samples("clustersecret_ready").size()
                      == OneOfEverything.COUNT);
      await("we no longer manage the lists, which would make others' applies fail")
          .until(
              () ->
                  teams.stream()
                      .allMatch(team -> !managedFields(team).contains("f:imagePullSecrets")));
      // Giving up those lists counts as pull_secret. The API server's count limits it below.
      await("no write follows")
          .during(Duration.ofMillis(1500))
          .until(() -> CopyWrites.of(current.controller().metrics(), "pull_secret") == 0);
      assertThat(apiRequests().since(requests).writes("namespaces")).isZero();
      assertThat(versions()).isEqualTo(before);
      assertThat(apiRequests().since(requests).writes("serviceaccounts"))
          .isLessThanOrEqualTo(teams.size());
      assertThat(teams).allMatch(team -> stored.pullSecrets(team).equals("pull"));
      stored.assertEverythingRotates();
      assertThat(current.controller().log().problems()).noneMatch(line -> line.contains(" ERROR "));
    }
  }

  /** Of the namespaces, and of the Secrets that hold data: copies and the webhook's certificate. */
  private List<String> versions() {
    return Stream.concat(versions("secrets", "?(@.data)"), versions("namespaces", "*")).toList();
  }

  private Stream<String> versions(String kind, String filter) {
    String format =
        "-o=jsonpath={range .items[%s]}{.kind} {.metadata.namespace}/{.metadata.name} {.metadata.resourceVersion}{'\\n'}{end}";
    return kubectl("get", kind, "--all-namespaces", format.formatted(filter))
        .orThrow()
        .out()
        .lines();
  }

  private String managedFields(String namespace) {
    return kubectl(
            "-n",
            namespace,
            "get",
            "serviceaccount",
            "default",
            "--show-managed-fields",
            "-o=jsonpath={.metadata.managedFields}")
        .orThrow()
        .out();
  }
}
