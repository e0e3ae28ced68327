package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.CopyWrites;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Role;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("pods")
class ConfinedPodsIT {
  @RegisterExtension final PodCluster cluster = new PodCluster();

  @Test
  void aConfinedReleaseWorksAndHelmChangesItsListAndBringsBackItsRoles() {
    String a = cluster.createNamespace("team-a");
    String b = cluster.createNamespace("team-b");
    cluster.install(Helm.V4, "namespaces: [" + a + "]");
    cluster.apply(PodCluster.manifest("good", "one"));
    assertThat(cluster.awaitReady("good").path("matched").asInt()).isOne();
    for (Role role : Role.values()) {
      String as =
          "--as=system:serviceaccount:"
              + cluster.namespace()
              + ":"
              + cluster.release()
              + "-"
              + role.module();
      assertThat(cluster.kubectl("auth", "can-i", "get", "secrets", "-n", a, as).out())
          .startsWith("yes");
      assertThat(cluster.kubectl("auth", "can-i", "get", "secrets", "-n", b, as).out())
          .startsWith("no");
    }
    Map<String, String> first = cluster.copyVersions();

    cluster.upgrade(Helm.V4, Project.chart(), "namespaces: []");
    cluster.awaitValues(b, "good", Map.of("token", "one"));
    Map<String, String> both = cluster.copyVersions();
    assertThat(both).containsAllEntriesOf(first);

    String onlyB = "namespaces: [" + b + "]";
    cluster.upgrade(Helm.V4, Project.chart(), onlyB);
    await().untilAsserted(() -> assertThat(cluster.finalizedNamespaces()).containsExactly(b));
    assertThat(CopyWrites.of(cluster.awaitSurveyOf("good"))).isZero();
    assertThat(cluster.copyVersions()).isEqualTo(both);

    cluster.kubectl("delete", "namespace", b, "--timeout=2m").orThrow();
    cluster.createNamespace("team-b");
    cluster.awaitReason("good", "WriteFailed");
    cluster.upgrade(Helm.V4, Project.chart(), onlyB);
    cluster.awaitValues(b, "good", Map.of("token", "one"));
    cluster.assertNoRestart();
  }
}
