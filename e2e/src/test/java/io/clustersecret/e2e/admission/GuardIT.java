package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.DRY_RUN;
import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static io.clustersecret.e2e.admission.Manifests.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Command;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The copy guard, and life without the webhook. */
class GuardIT {
  private static final String HOLD = "{\"metadata\":{\"finalizers\":[\"example.com/hold\"]}}";
  private static final String RELEASE = "{\"metadata\":{\"finalizers\":null}}";
  private static final String EDIT = "{\"stringData\":{\"user\":\"edited\"}}";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  private String team;
  private String name;

  @BeforeEach
  void createCopy() {
    team = cluster.createNamespace("a");
    name = cluster.name("db");
    cluster.apply(clusterSecret("matchNamespace: [${test}-]", "stringData: {user: app}"));
    cluster.awaitValues(team, name, Map.of("user", "app"));
  }

  @Test
  void inATerminatingNamespaceACopysDataCannotChangeButItsFinalizerCanGo() {
    patchCopy(HOLD).orThrow();
    cluster.client().namespaces().withName(team).delete();

    await().until(() -> !patchCopy(EDIT, DRY_RUN).succeeded());
    assertThat(patchCopy(EDIT).err().strip())
        .isEqualTo(
            "Error from server (Forbidden): admission webhook \"guard.clustersecret.io\" denied the request: the namespace "
                + team
                + " is terminating, so a ClusterSecret's copy cannot be created or given new data there; its metadata can still be changed, and it can be deleted");
    assertThat(cluster.values(team, name)).isEqualTo(Map.of("user", "app"));

    cluster.client().secrets().inNamespace(team).withName(name).delete();
    assertThat(warnings(patchCopy(RELEASE))).isEmpty();
    cluster.awaitNoSecret(team, name);
  }

  @Test
  void aPersonWhoEditsACopysDataIsToldThatItWillBeUndone() {
    assertThat(warnings(patchCopy("{\"metadata\":{\"labels\":{\"mine\":\"yes\"}}}"))).isEmpty();
    assertThat(
            warnings(
                patchCopy(
                    EDIT,
                    DRY_RUN,
                    "--as=system:serviceaccount:clustersecret:clustersecret-controller")))
        .isEmpty();

    assertThat(warnings(patchCopy(EDIT)))
        .containsExactly(
            "this Secret is a copy of the ClusterSecret "
                + name
                + ", so this change to its data will be undone; change the ClusterSecret or its source instead");
    cluster.awaitValues(team, name, Map.of("user", "app"));
  }

  @Test
  void nobodyIsToldThatAnEditOfASuspendedOrOrphanedCopyWillBeUndone() {
    cluster.patchClusterSecret(name, "{\"suspend\": true, \"deletionPolicy\": \"Orphan\"}");
    cluster.awaitReason(name, "Suspended");
    await()
        .untilAsserted(
            () ->
                assertThat(warnings(patchCopy(EDIT, DRY_RUN)))
                    .singleElement()
                    .asString()
                    .endsWith("this change stays until it does"));

    cluster.kubectl("delete", "csec", name).orThrow();
    await().untilAsserted(() -> assertThat(warnings(patchCopy(EDIT, DRY_RUN).orThrow())).isEmpty());
  }

  @Test
  void theControllersCreatesAreReviewedAndItsUpdatesAreNot() {
    Supplier<Double> reviews =
        () ->
            cluster
                .webhook()
                .metrics()
                .sum("clustersecret_admission_decisions_total", "webhook", "guard");
    double before = reviews.get();

    cluster.patchClusterSecret(name, EDIT);
    cluster.awaitValues(team, name, Map.of("user", "edited"));
    assertThat(reviews.get()).isEqualTo(before);

    cluster.awaitValues(cluster.createNamespace("b"), name, Map.of("user", "edited"));
    assertThat(reviews.get()).isEqualTo(before + 1);
  }

  @Test
  @Tag("long")
  void withTheWebhookDownReplicationGoesOnAndEverythingCanBeDeleted() {
    cluster.putSecret(team, "source", Map.of("user", "one"));
    cluster.apply(clusterSecret("matchNamespace: [${test}-]", sourceIn(team, "source")));
    cluster.patchClusterSecret(name, HOLD);
    cluster.webhook().kill();
    assertThat(new Requests(cluster).admit().message()).contains("failed calling webhook");

    String late = cluster.createNamespace("b");
    cluster.putSecret(team, "source", Map.of("user", "two"));
    cluster.awaitValues(team, name, Map.of("user", "two"));
    cluster.awaitValues(late, name, Map.of("user", "two"));

    cluster.kubectl("delete", "namespace", late, "--wait=false").orThrow();
    cluster.kubectl("-n", team, "delete", "secret", name, "--wait=false").orThrow();
    cluster.awaitValues(team, name, Map.of("user", "two"));
    await().until(() -> cluster.client().namespaces().withName(late).get() == null);

    cluster.kubectl("delete", "csec", name, "--wait=false").orThrow();
    cluster.patchClusterSecret(name, RELEASE);
    cluster.awaitNoSecret(team, name);
  }

  private Command.Result patchCopy(String patch, String... flags) {
    return cluster
        .kubeconfig()
        .kubectl()
        .with("-n", team, "patch", "secret", name, "--type=merge", "-p", patch)
        .run(flags);
  }
}
