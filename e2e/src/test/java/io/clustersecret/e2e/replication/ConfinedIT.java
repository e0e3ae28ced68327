package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Sandbox;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An installation with rights in a list of namespaces, and changes of that list. */
@Tag("long")
class ConfinedIT extends Scenario {
  private static final String LIMIT =
      "this installation is confined to the namespaces clustersecret, ";

  @Test
  void neitherProcessMayReadOrWriteOutsideTheList() {
    String a = cluster.createNamespace("a");
    String outside = cluster.createNamespace("outside");
    cluster.confineTo(a);

    for (Role role : Role.values()) {
      String as = "--as=system:serviceaccount:clustersecret:clustersecret-" + role.module();
      assertThat(canI("get", "secrets", "-n", a, as)).isTrue();
      for (String resource :
          List.of("secrets", "configmaps", "serviceaccounts", "deployments", "pods")) {
        for (String verb : List.of("get", "list", "watch", "patch")) {
          assertThat(canI(verb, resource, "-n", outside, as))
              .as("%s %s %s", role, verb, resource)
              .isFalse();
        }
      }
      assertThat(canI("list", "secrets", "--all-namespaces", as)).isFalse();
    }
    assertThat(
            cluster
                .client()
                .raw("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"))
        .contains(a)
        .doesNotContain(outside);
  }

  @Test
  void theListIsNamedAsTheReasonByAdmissionStatusAndThePlugin() {
    String a = cluster.createNamespace("a");
    String outside = cluster.createNamespace("outside");
    cluster.putSecret(outside, "src", token(1));
    cluster.putSecret(a, name(), token("foreign"));
    cluster.confineTo(a);

    assertThat(cluster.tryApply(manifest(name(), match("a") + valueFrom(outside, "src"))).err())
        .contains("secretKeyRef.namespace: \"" + outside + "\" cannot be read, since " + LIMIT + a);
    assertThat(cluster.apply(manifest(name(), match("") + data(1)), "--dry-run=server").err())
        .contains(
            "1 namespace would gain a copy: " + a,
            "is in the way in 1 namespace",
            "no copy goes to 1 matching namespace (" + outside + "), since " + LIMIT + a);

    JsonNode status = applyReady(match("") + data(1) + "conflictPolicy: Replace");
    assertThat(status.path("matched").asInt()).isOne();
    assertThat(Json.strings(status.path("confinedTo"))).containsExactly("clustersecret", a);
    assertThat(copy(outside)).isNull();
    assertThat(cluster.plugin().run("why", name(), "-n", outside).orThrow().out())
        .contains(LIMIT + a);
  }

  @Test
  void anAuthorNeedsRightsOnlyWhereTheInstallationHasThem() {
    String a = cluster.createNamespace("a");
    cluster.confineTo(a);
    cluster.createAuthor();
    String manifest = manifest(name(), match("a") + data(1) + "conflictPolicy: Replace");

    for (String namespace : List.of(a, Sandbox.NAMESPACE)) {
      await()
          .untilAsserted(
              () ->
                  assertThat(cluster.tryApply(manifest, "--as=${test}").err())
                      .contains(
                          "may not update Secrets in all of this installation's namespaces (clustersecret, "
                              + a
                              + ")"));
      cluster
          .kubectl(
              "-n",
              namespace,
              "create",
              "rolebinding",
              "${test}",
              "--clusterrole=edit",
              "--user=${test}")
          .orThrow();
    }

    await().until(() -> cluster.tryApply(manifest, "--as=${test}").succeeded());
    awaitToken(a, 1);
  }

  @Test
  void noChangeOfTheListWritesARightCopyOrLeavesAFinalizerBehind() {
    String a = cluster.createNamespace("a");
    String b = cluster.createNamespace("b");
    applyReady(match("") + PullSecretsIT.DOCKER + "serviceAccounts: [default]");
    awaitFinalizers(b, FINALIZER);
    List<String> versions = List.of(version(copy(a)), version(copy(b)));

    for (List<String> list : List.of(List.of(a), List.of(a, b), List.of(b), List.<String>of())) {
      cluster.confineTo(list.toArray(String[]::new));
      List<String> served = list.isEmpty() ? List.of(a, b) : list;
      awaitStatus(
          status ->
              assertThat(status.path("confinedTo").size())
                  .isEqualTo(list.isEmpty() ? 0 : list.size() + 1));
      assertThat(cluster.awaitReady(name()).path("synced").asInt()).isEqualTo(served.size());
      for (String namespace : List.of(a, b)) {
        awaitFinalizers(
            namespace, served.contains(namespace) ? new String[] {FINALIZER} : new String[0]);
      }
      assertThat(List.of(version(copy(a)), version(copy(b)))).as("in %s", list).isEqualTo(versions);
      assertThat(errors()).isZero();
    }

    cluster.confineTo(a);
    setToken(2);
    await()
        .untilAsserted(() -> assertThat(cluster.values(a, name())).containsAllEntriesOf(token(2)));
    assertThat(version(copy(b))).isEqualTo(versions.get(1));
    assertThat(cluster.plugin().run("holders", name()).orThrow().err())
        .contains("nothing updates the copies in " + b);
    deleteNamespace(b);
    await().until(() -> namespace(b) == null);
  }

  @Test
  void aListedNamespaceThatIsMadeAgainFailsAloneUntilItHasItsRole() {
    String a = cluster.createNamespace("a");
    String b = cluster.createNamespace("b");
    cluster.confineTo(a, b);
    cluster.controller().set("WATCH_TIMEOUT", "3s").restart();
    applyReady(match("") + data(1) + "rollout: {restart: OptIn}");
    awaitFinalizers(b, FINALIZER);

    deleteNamespace(b);
    await().until(() -> namespace(b) == null);
    cluster.controller().restart();
    setToken(2);
    awaitToken(a, 2);
    awaitStatus(
        status -> assertThat(status.at("/conditions/1/reason").asText()).isEqualTo("Current"));

    cluster.createNamespace("b");
    setToken(3);
    awaitToken(a, 3);
    assertThat(cluster.awaitReason(name(), "WriteFailed").at("/failures/0/message").asText())
        .startsWith("the controller has no rights in this namespace; run helm upgrade");
    assertThat(cluster.controller().isReady()).isTrue();
    assertThat(cluster.controller().metrics().samples("clustersecret_watch_up"))
        .hasSize(10)
        .allMatch(watch -> watch.value() == 1);

    cluster.sandbox().confineTo(List.of(a, b));
    awaitToken(b, 3);
    cluster.awaitReady(name());
    awaitFinalizers(b, FINALIZER);
  }

  @Test
  void aNamespaceWhoseRoleIsTakenAwayIsNoLongerCalledSyncedAndCanStillBeDeleted() {
    String a = cluster.createNamespace("a");
    String b = cluster.createNamespace("b");
    cluster.confineTo(a, b);
    cluster.controller().set("WATCH_TIMEOUT", "3s").restart();
    applyReady(match("") + data(1));
    awaitFinalizers(b, FINALIZER);

    cluster.kubectl("-n", b, "delete", "rolebinding", "clustersecret-controller-copies").orThrow();

    assertThat(cluster.awaitReason(name(), "WriteFailed").path("synced").asInt()).isOne();
    assertThat(namespace(b).getFinalizers()).containsExactly(FINALIZER);
    deleteNamespace(b);
    await().until(() -> namespace(b) == null);
    cluster.awaitReady(name());
  }

  @Test
  void aRoleWithoutWorkloadsStopsNoCopyAndASourceWithoutItsRoleIsNotMissing() {
    String a = cluster.createNamespace("a");
    String home = cluster.createNamespace("home");
    cluster.putSecret(home, "src", token(1));
    cluster.confineTo(a, home);
    cluster
        .kubectl(
            "-n",
            a,
            "patch",
            "role",
            "clustersecret-controller-copies",
            "--type=json",
            "--patch=[{op: test, path: /rules/2/apiGroups, value: [apps]}, {op: remove, path: /rules/2}]")
        .orThrow();
    cluster.controller().set("WATCH_TIMEOUT", "3s").restart();

    apply(match("a") + valueFrom(home, "src") + "rollout: {}\nmissingSourcePolicy: Delete");
    awaitStatus(
        status ->
            assertThat(status.at("/conditions/1/reason").asText()).isEqualTo("CannotSeeWorkloads"));
    cluster.putSecret(home, "src", token(2));
    awaitToken(a, 2);

    cluster
        .kubectl("-n", home, "delete", "rolebinding", "clustersecret-controller-copies")
        .orThrow();
    awaitStatus(
        status ->
            assertThat(status.at("/conditions/0/message").asText())
                .contains("make the Role in the namespace " + home));
    assertToken(a, 2);
  }

  private boolean canI(String... question) {
    String answer =
        cluster
            .kubectl(
                Stream.concat(Stream.of("auth", "can-i"), Stream.of(question))
                    .toArray(String[]::new))
            .out()
            .strip();
    assertThat(answer).isIn("yes", "no");
    return answer.equals("yes");
  }
}
