package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Log;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Sandbox;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Terminating namespaces, and the finalizer with its ways out. */
class TerminatingIT extends Scenario {
  private static final String THEIRS = "example.com/theirs";

  @Test
  @Tag("long")
  void fiftyNamespacesComeAndGoDuringConstantRotationWithNoComplaint() throws Exception {
    String steady = cluster.createNamespace("steady");
    applyReady(match("") + data(0));
    double errors = errors();
    List<String> names = new ArrayList<>();
    Set<String> reasons = ConcurrentHashMap.newKeySet();

    try (var statuses = ClusterSecrets.in(cluster.client()).withName(name()).inform();
        var rotation = repeatedly(this::setToken)) {
      statuses.addEventHandler(
          new Versions<>(object -> reasons.add(object.get("status", "conditions", 0, "reason"))));
      for (int i = 0; i < 50; i++) {
        names.add(cluster.createNamespace("n" + i));
        // Some go before their copy can have come, and the others after.
        if (i % 2 == 0) {
          await()
              .pollInterval(Duration.ofMillis(10))
              .until(() -> copy(names.get(names.size() - 1)) != null);
        }
        deleteNamespace(names.get(i));
      }
      await()
          .atMost(Duration.ofMinutes(3))
          .until(() -> names.stream().allMatch(name -> namespace(name) == null));
    }

    setToken("last");
    assertThat(cluster.awaitReady(name()).path("matched").asInt()).isEqualTo(1);
    assertToken(steady, "last");
    assertThat(reasons).isSubsetOf("Synced", "Syncing");
    assertThat(errors()).isEqualTo(errors);
    assertThat(cluster.controllerLog().problems()).isEmpty();
    assertThat(cluster.webhookLog().problems()).isEmpty();
  }

  @Test
  @Tag("long")
  void aNamespaceHeldInTerminatingGetsNoWriteIsInNoCountAndLosesOurFinalizer() {
    String a = cluster.createNamespace("a");
    String held = cluster.createNamespace("held");
    cluster.apply(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: hold, namespace: "
            + held
            + ", finalizers: ["
            + THEIRS
            + "]}}");
    applyReady(match("") + data(1));
    awaitFinalizers(held, FINALIZER);

    deleteNamespace(held);
    awaitNoCopy(held);
    awaitFinalizers(held);
    awaitQuiet();
    Log log = cluster.controllerLog().mark();
    setToken(2);

    JsonNode status = cluster.awaitReady(name());
    assertThat(List.of("matched", "synced", "failed"))
        .map(count -> status.path(count).asInt(-1))
        .containsExactly(1, 1, 0);
    assertThat(log.text()).contains("PATCH " + store().path(a, name())).doesNotContain(held);
    patch(
        "/api/v1/namespaces/" + held + "/configmaps/hold",
        "{'metadata':{'finalizers':null}}",
        "someone");
    await().until(() -> namespace(held) == null);
  }

  @Test
  void aNamespaceForcedAwayAndMadeAgainHoldsNoOldCopy() {
    String forced = cluster.createNamespace("forced");
    String suspended = cluster.name("suspended");
    String invalid = cluster.name("invalid");
    String dropped = cluster.name("dropped");
    for (String name : List.of(name(), suspended, invalid, dropped)) {
      cluster.apply(
          manifest(name, "namespaceSelector: {matchLabels: {\"${test}\": x}}\n" + data(1)));
    }
    patchNamespace(forced, "{'metadata':{'labels':{'" + cluster.prefix() + "':'x'}}}");
    List.of(name(), suspended, invalid, dropped)
        .forEach(name -> cluster.awaitValues(forced, name, token(1)));
    cluster.patchClusterSecret(suspended, "{\"suspend\":true}");
    cluster.applyUnchecked(manifest(invalid, "matchNamespace: ['*']\n" + data(1)));
    awaitFinalizers(forced, FINALIZER);
    // While a Pod is left, Kubernetes deletes nothing else in the namespace.
    await()
        .until(
            () ->
                cluster
                    .tryApply(
                        "{apiVersion: v1, kind: Pod, metadata: {name: hold, namespace: %s, finalizers: [%s]}, spec: {containers: [{name: c, image: none}]}}"
                            .formatted(forced, THEIRS))
                    .succeeded());
    deleteNamespace(forced);

    cluster.patchClusterSecret(dropped, "{\"matchNamespace\":[]}");
    cluster.awaitNoSecret(forced, dropped);
    assertToken(forced, 1);

    String finalize =
        "{\"apiVersion\":\"v1\",\"kind\":\"Namespace\",\"metadata\":{\"name\":\"%s\",\"finalizers\":[\"%s\"]},\"spec\":{\"finalizers\":[]}}";
    cluster
        .kubectlWithInput(
            finalize.formatted(forced, FINALIZER),
            "replace",
            "--raw",
            "/api/v1/namespaces/" + forced + "/finalize",
            "-f",
            "-")
        .orThrow();
    await().until(() -> namespace(forced) == null);
    cluster.createNamespace("forced");

    assertThat(cluster.client().pods().inNamespace(forced).list().getItems())
        .as("what Kubernetes leaves")
        .hasSize(1);
    assertThat(copiesIn(forced)).isEmpty();
  }

  @Test
  @Tag("long")
  void everyWayOutRemovesOurFinalizerAndNobodyElses() {
    String a = cluster.createNamespace("a");
    String b = cluster.createNamespace("b");
    patchNamespace(a, "{'metadata':{'finalizers':['" + THEIRS + "']}}");
    applyReady("matchNamespace: ['${test}-', '" + Sandbox.NAMESPACE + "$']\n" + data(1));
    Runnable awaitHeld =
        () -> {
          awaitFinalizers(a, THEIRS, FINALIZER);
          awaitFinalizers(b, FINALIZER);
        };
    awaitHeld.run();
    assertToken(Sandbox.NAMESPACE, 1);
    assertThat(namespace(Sandbox.NAMESPACE).getFinalizers()).as("our own namespace").isEmpty();

    cluster.controller().set("NAMESPACE_FINALIZERS", "false").restart();
    awaitFinalizers(a, THEIRS);
    awaitFinalizers(b);
    assertToken(a, 1);

    Command release =
        Command.of(Path.of(System.getProperty("java.home"), "bin", "java"))
            .with(
                "-jar",
                Project.root().resolve("controller/target/clustersecret-controller.jar").toString(),
                "release");
    for (Command wayOut : List.of(release, documentedOneLiner())) {
      cluster.controller().set("NAMESPACE_FINALIZERS", "true").restart();
      awaitHeld.run();
      cluster.controller().stop();

      wayOut.withEnvironment("KUBECONFIG", cluster.kubeconfig().file()).run().orThrow();

      assertThat(namespace(a).getFinalizers()).containsExactly(THEIRS);
      assertThat(cluster.client().namespaces().list().getItems())
          .noneMatch(namespace -> namespace.hasFinalizer(FINALIZER));
    }
  }

  private Command documentedOneLiner() {
    String line =
        Disk.read(Project.root().resolve("docs/operations.md"))
            .lines()
            .filter(text -> text.contains("deleteFromPrimitiveList"))
            .findFirst()
            .orElseThrow();
    Path kubectl = Path.of(cluster.kubeconfig().kubectl().words().get(0));
    return Command.of(List.of("sh", "-c", line))
        .withEnvironment("PATH", kubectl.getParent() + ":" + System.getenv("PATH"));
  }
}
