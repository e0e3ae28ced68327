package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Marks;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HoldersTest {
  private static final String USES = "containers: [{envFrom: [{secretRef: {name: db}}]}]";

  private final Rig rig = new Rig();

  @BeforeEach
  void fill() {
    rig.clusterSecret("db", "stringData: {token: " + Rig.CANARY + "}");
    rig.copy("a", "db");
    rig.copy("b", "old");
    rig.secret("c", "db", "");
    rig.copy("d", "db").withObject("/metadata/annotations").put(Marks.PLACE, "a/db");
    String web =
        "labels: {pod-template-hash: h}, ownerReferences: [{kind: ReplicaSet, name: web-h, controller: true}]";
    pod("web-h-1", web, USES, "Running");
    pod("web-h-2", "creationTimestamp: '2026-01-03T00:00:00Z', " + web, USES, "Running");
    pod("puller", "", "imagePullSecrets: [{name: db}]", "Running");
    pod("done", "", USES, "Succeeded");
    pod("unrelated", "", "", "Running");
    rig.put(
        "/apis/apps/v1/namespaces/a/statefulsets/idle", "spec: {template: {spec: {" + USES + "}}}");
  }

  @Test
  void everyCopyIsListedWithItsUsersFromMetadataAlone() {
    assertThat(rig.run("holders", "db", "-o", "wide"))
        .isEqualTo(
            new Rig.Result(
                0,
                """
        NAMESPACE   COPY                    SINCE                  DATA CHANGED           USED BY            PODS   STALE   POD NAMES
        a           Secret/db               2026-01-01T00:00:00Z   2026-01-02T00:00:00Z   Deployment/web     2      1       web-h-1(stale),web-h-2
        a           Secret/db               2026-01-01T00:00:00Z   2026-01-02T00:00:00Z   Pod/puller         1      0       puller
        a           Secret/db               2026-01-01T00:00:00Z   2026-01-02T00:00:00Z   StatefulSet/idle   0      0       <none>
        b           Secret/old              2026-01-01T00:00:00Z   2026-01-02T00:00:00Z   <none>             0      0       <none>
        d           Secret/db (duplicate)   2026-01-01T00:00:00Z   2026-01-02T00:00:00Z   <none>             0      0       <none>
        """,
                ""));
    assertThat(rig.requests)
        .filteredOn(request -> request.path().contains("/secrets"))
        .isNotEmpty()
        .allMatch(request -> request.accept().contains("PartialObjectMetadataList"));
  }

  @Test
  void withoutATimeOfChangePodsFromBeforeOurFirstSightAreStale() {
    rig.copy("a", "db")
        .withObject("/metadata/annotations")
        .put(Marks.SEEN_AT, "2026-01-04T00:00:00Z")
        .remove(Marks.CHANGED_AT);

    assertThat(rig.run("holders", "db").out()).containsPattern("<unknown> +Deployment/web +2 +2");
  }

  @Test
  void aListThatIsIncompleteSaysSoAndFails() {
    rig.forbid("/pods");

    Rig.Result result = rig.run("holders", "db", "-n", "a");

    assertThat(result.out().lines()).hasSize(2);
    assertThat(result.err())
        .isEqualTo("error: this is incomplete, since you may not list Pods in a\n");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  private void pod(String name, String metadata, String spec, String phase) {
    rig.put(
        "/api/v1/namespaces/a/pods/" + name,
        "{metadata: {%s}, spec: {%s}, status: {phase: %s}}".formatted(metadata, spec, phase));
  }
}
