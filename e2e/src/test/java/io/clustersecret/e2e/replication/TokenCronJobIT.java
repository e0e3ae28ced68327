package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The registry-token recipe's CronJob. No kubelet runs here, so the test runs the container's
 * command itself, with a token of the Pod's ServiceAccount.
 */
@Tag("long")
class TokenCronJobIT extends Scenario {
  private static final String RECIPE = "A rotating registry token";
  private static final String HOME = "credentials";

  @TempDir Path dir;

  @Override
  TestCluster newCluster() {
    return TestCluster.isolated();
  }

  @Test
  void itsPodIsRestrictedAndItsRightsSufficeForItsCommandAndNoMore() throws IOException {
    Guide recipes = new Guide("recipes.md", cluster, dir);
    recipes.run(RECIPE, 0, 2);
    cluster
        .kubectl("label", "namespace", HOME, "pod-security.kubernetes.io/enforce=restricted")
        .orThrow();
    PodSpec pod =
        cluster
            .client()
            .batch()
            .v1()
            .cronjobs()
            .inNamespace(HOME)
            .withName("registry-token")
            .get()
            .getSpec()
            .getJobTemplate()
            .getSpec()
            .getTemplate()
            .getSpec();
    cluster
        .client()
        .pods()
        .inNamespace(HOME)
        .resource(
            new PodBuilder().withNewMetadata().withName("run").endMetadata().withSpec(pod).build())
        .create();
    Command kubectl = kubectlAs(pod.getServiceAccountName());
    await().until(() -> may(kubectl, "get clustersecrets/cloud-registry"));
    Command job = commandOf(pod, kubectl);

    // The first run creates the Secret, and the second patches it.
    for (int version : List.of(1, 2)) {
      Command.Result run = job.withEnvironment("TOKEN", value(version)).run().orThrow();

      assertThat(run.out()).contains("The rollout of cloud-registry is complete for the copies.");
      assertThat(run.err()).doesNotContain("you may not read the Secret");
      assertNoValueIn(run.out() + run.err());
      assertThat(cluster.values("web-shop", "cloud-registry").get(".dockerconfigjson"))
          .contains("\"" + value(version) + "\"");
    }

    Command.Result empty = job.withEnvironment("TOKEN", "").run();
    assertThat(empty.succeeded()).isFalse();
    assertThat(empty.out() + empty.err()).contains("DataRejected");

    assertThat(
            List.of(
                "get secrets/other -n credentials",
                "create secrets/other -n credentials",
                "list secrets -n credentials",
                "delete secrets/registry-token -n credentials",
                "get secrets/cloud-registry -n web-shop",
                "patch clustersecrets/cloud-registry",
                "list clustersecrets",
                "get leases --all-namespaces"))
        .noneMatch(request -> may(kubectl, request));
  }

  private Command kubectlAs(String serviceAccount) throws IOException {
    String token =
        cluster.kubectl("-n", HOME, "create", "token", serviceAccount).orThrow().out().strip();
    Command kubectl =
        new Kubeconfig(Files.copy(cluster.kubeconfig().file(), dir.resolve("kubeconfig")))
            .kubectl();
    kubectl.run("config", "set-credentials", "job", "--token=" + token).orThrow();
    kubectl.run("config", "set-context", "--current", "--user=job").orThrow();
    return kubectl;
  }

  /** Its {@code fetch-token} prints the variable TOKEN. */
  private Command commandOf(PodSpec pod, Command kubectl) throws IOException {
    // The guide has put kubectl and the plugin there.
    Path bin = dir.resolve("bin");
    Path fetch = bin.resolve("fetch-token");
    Disk.write(fetch, "#!/bin/sh\necho \"$TOKEN\"\n");
    Files.setPosixFilePermissions(fetch, PosixFilePermissions.fromString("rwx------"));
    List<String> inDir = List.of("sh", "-c", "cd \"$0\" && exec \"$@\"", dir.toString());
    return new Command(inDir, kubectl.environment(), "")
        .with(pod.getContainers().get(0).getCommand().toArray(String[]::new))
        .withEnvironment("PATH", bin + File.pathSeparator + System.getenv("PATH"));
  }

  private static boolean may(Command kubectl, String request) {
    String answer = kubectl.with("auth", "can-i").run(request.split(" ", -1)).out().strip();
    assertThat(answer).as(request).isIn("yes", "no");
    return answer.equals("yes");
  }
}
