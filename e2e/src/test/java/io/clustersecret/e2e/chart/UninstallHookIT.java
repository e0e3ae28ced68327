package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Project;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Helm must run the uninstall hook, and Argo CD must not. */
class UninstallHookIT {
  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  @ParameterizedTest
  @EnumSource
  void helmRecordsEachOfItsObjectsAsAPreDeleteHook(Helm helm) throws IOException {
    String release =
        cluster
            .kubeconfig()
            .helm(helm.tool())
            .with("install", cluster.name("release"), Project.chart().toString())
            .run("--dry-run=server", "--skip-crds", "--output=json")
            .orThrow()
            .out();

    assertThat(Json.MAPPER.readTree(release).path("hooks"))
        .filteredOn(hook -> Json.strings(hook.path("events")).contains("pre-delete"))
        .map(hook -> hook.path("kind"))
        .map(JsonNode::asText)
        .containsExactlyInAnyOrder(
            "Job", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding");
  }

  /** Argo CD compares a hook's events with their case, and skips a hook if it knows none. */
  @Test
  void argoCdFindsNoHookToRunOnDeletion() {
    assertThat(Helm.V3.render(Helm.EVERYTHING))
        .map(object -> object.getMetadata().getAnnotations())
        .allSatisfy(marks -> assertThat(marks).doesNotContainKey("argocd.argoproj.io/hook"))
        .map(marks -> marks.getOrDefault("helm.sh/hook", "none"))
        .containsOnly("none", "pre-install,pre-upgrade", "Pre-Delete");
  }
}
