package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built plugin against a real cluster. Each command starts a JVM. */
@Tag("long")
class PluginIT extends RolloutScenario {
  private static final String STAGED =
      "rollout: {stages: [{name: staging, matchNamespace: ['${test}-a'], approval: true}]}\n";

  @TempDir Path dir;

  @Test
  void theOneFileWorksAsAKubectlPluginOutsideTheCheckout() throws IOException {
    String team = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    Path bin = Files.createDirectory(dir.resolve("my bin"));
    Path plugin =
        Files.copy(
            Project.plugin(),
            bin.resolve("kubectl-clustersecret"),
            StandardCopyOption.COPY_ATTRIBUTES);
    Files.createSymbolicLink(bin.resolve("kubectl_complete-clustersecret"), plugin);
    Command kubectl =
        cluster
            .kubeconfig()
            .kubectl()
            .withEnvironment(
                "PATH", bin + File.pathSeparator + cluster.plugin().environment().get("PATH"));

    assertThat(clean(kubectl.run("clustersecret", "why", name(), "-n", team)).orThrow().out())
        .startsWith("The namespace " + team + " has a copy of " + name())
        .contains("holds the wanted data");
    assertThat(
            kubectl.run("__complete", "clustersecret", "holders", cluster.prefix()).out().lines())
        .containsExactly(name(), ":4");
  }

  @Test
  void theKubeconfigsFlagsAreHeededAndTheirMistakesNamed() throws IOException {
    Command elsewhere = cluster.plugin().withEnvironment("KUBECONFIG", dir.resolve("none"));
    String file = cluster.kubeconfig().file().toString();
    Path broken = Files.writeString(dir.resolve("broken"), "users: [{token: " + value(1));

    assertThat(elsewhere.run("--kubeconfig", file, "check").orThrow().out())
        .startsWith("0 ClusterSecrets checked");
    assertThat(elsewhere.run("check").err()).startsWith("error: no cluster is configured");
    assertThat(plugin("check", "--context", "other").err())
        .isEqualTo("error: the kubeconfig has no context \"other\"\n");
    assertThat(plugin("check", "--kubeconfig", broken.toString()).err())
        .startsWith("error: the kubeconfig cannot be read");
    assertThat(plugin("chek").exitCode()).isEqualTo(2);
  }

  @Test
  void checkWithoutAFileJudgesWhatIsStored() {
    cluster.applyUnchecked(manifest(name(), "matchNamespace: ['*-qa']\n" + data(1)));

    Command.Result result = plugin("check");

    assertThat(result.out())
        .startsWith("error: " + name() + ": matchNamespace[0]: \"*-qa\" is a glob");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void aTenantLearnsWhatTheCopyAndTheEventsShow() {
    String served = cluster.createNamespace("a");
    String blocked = cluster.createNamespace("b");
    cluster.putSecret(blocked, name(), token(0));
    apply(match("a", "b") + data(1));
    cluster.awaitReason(name(), "Conflict");
    for (String namespace : List.of(served, blocked)) {
      cluster
          .kubectl(
              "-n",
              namespace,
              "create",
              "role",
              "own",
              "--verb=get,list",
              "--resource=secrets,configmaps,events,namespaces")
          .orThrow();
      cluster
          .kubectl("-n", namespace, "create", "rolebinding", "own", "--role=own", "--user=alice")
          .orThrow();
    }

    await()
        .untilAsserted(
            () ->
                assertThat(why(blocked, "--as=alice"))
                    .isEqualTo(
                        cluster.expand(
                            """
        The namespace ${test}-b has no copy of ${test}-secret.
        Why:  an Event of TIME says that the ClusterSecret ${test}-secret cannot keep this Secret right: a foreign Secret is in the way; delete it, or set conflictPolicy: Replace.
        Do:   remove that cause, or ask whoever manages the ClusterSecret to run kubectl clustersecret why ${test}-secret -n ${test}-b.
        Note: you may not read the ClusterSecret ${test}-secret.
        """)));
    assertThat(why(served, "--as=alice"))
        .isEqualTo(
            cluster.expand(
                """
        The namespace ${test}-a has a copy of ${test}-secret.
        Why:  the Secret ${test}-a/${test}-secret has the marks of the ClusterSecret ${test}-secret, which last wrote its data at TIME.
        Note: you may not read the ClusterSecret ${test}-secret.
        """));
    assertThat(why(blocked)).contains("Why:  it is selected, but a foreign Secret is in the way.");
  }

  @Test
  void holdersNamesTheStalePodsOfARealDeployment() throws IOException {
    String team = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    awaitTheNextSecond(team);
    deploy(deployment(team, "web"));
    assertThat(users().at("/Deployment~1web/stalePods")).isEmpty();

    setToken(2);
    cluster.awaitReady(name());

    JsonNode web = users().path("Deployment/web");
    assertThat(web.path("pods")).hasSize(1).isEqualTo(web.path("stalePods"));
  }

  @Test
  void aStagedRotationOfASourceIsFollowedApprovedAndUndone() {
    String home = cluster.createNamespace("home");
    cluster.createNamespace("a");
    String production = cluster.createNamespace("b");
    cluster.putSecret(home, "source", token(1));
    applyReady(match("a", "b") + valueFrom(home, "source") + STAGED);
    cluster.putSecret(home, "source", token(2));
    awaitMessage("RollingOut", "waiting for the annotation");
    assertThat(why(production))
        .contains("it is in the last stage, and revision 2 has yet to pass the stage staging");

    Command.Result waiting = plugin("rollout", "status", name(), "--timeout=1s");
    assertThat(waiting.out())
        .startsWith("RollingOut: revision 2 is in the stage staging")
        .doesNotContain("\u001b", "\r");
    assertThat(waiting.exitCode()).isEqualTo(1);

    assertThat(plugin("rollout", "approve", name()).orThrow().out())
        .isEqualTo("Approved revision 2 of " + name() + " in the stage staging.\n");
    assertThat(plugin("rollout", "status", name()).orThrow().out())
        .endsWith("The rollout of " + name() + " is complete.\n");
    assertToken(production, 2);

    plugin("rollout", "undo", name()).orThrow();
    Command.Result undone = plugin("rollout", "status", name());
    assertThat(undone.err()).endsWith("has stopped, with the reason Undone\n");
    awaitToken(production, 1);
  }

  @Test
  void theWebhooksReasonForARefusalIsPassedOn() {
    cluster.createNamespace("a");
    applyReady(match("a") + data(1) + STAGED);

    assertThat(plugin("rollout", "undo", name()).err()).contains("no older revision is stored");
  }

  @Test
  void statusWaitsForASourceThatTheControllerHasYetToSeeAndDrawsABarOnATerminal() {
    String home = cluster.createNamespace("home");
    String team = cluster.createNamespace("a");
    cluster.putSecret(home, "source", token(1));
    applyReady(match("a") + valueFrom(home, "source"));
    cluster.controller().stop();
    cluster.putSecret(home, "source", token(2));
    assertThat(plugin("rollout", "status", name(), "--watch=false").out())
        .startsWith("NoLeader: waiting for a controller to lead");

    cluster.controller().launch();
    Command script =
        new Command(
                List.of("script", "-qec", "\"$PLUGIN\" rollout status " + name(), "/dev/null"),
                cluster.plugin().environment(),
                "")
            .withEnvironment("PLUGIN", Project.plugin())
            .withEnvironment("TERM", "xterm");

    assertThat(clean(script.run()).orThrow().out())
        .contains(
            "\r\u001b[K",
            "[####################] Synced: 1 of 1 namespace synced",
            "is complete for");
    assertToken(team, 2);
  }

  private JsonNode users() throws IOException {
    return Json.MAPPER
        .readTree(plugin("holders", name(), "-o", "json").orThrow().out())
        .at("/holders/0/users");
  }

  private String why(String namespace, String... flags) {
    return clean(cluster.plugin().with("why", name(), "-n", namespace).run(flags))
        .orThrow()
        .out()
        .replaceAll("\\d{4}-[-\\d]+T[:\\d]+Z", "TIME");
  }

  private Command.Result plugin(String... arguments) {
    return clean(cluster.plugin().run(arguments));
  }

  private static Command.Result clean(Command.Result result) {
    assertNoValueIn(result.out() + result.err());
    return result;
  }
}
