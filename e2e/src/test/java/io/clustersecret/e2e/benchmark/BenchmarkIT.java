package io.clustersecret.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Project;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Keeps the benchmark working. At this size its figures mean nothing, and none is checked. */
@Tag("long")
@Tag("extra")
class BenchmarkIT {
  @Test
  void aTinyRunReportsEveryRow() {
    String table =
        Command.of(Project.root().resolve("hack/benchmark"))
            .run("--namespaces=2", "--runs=1", "--rest=1s")
            .orThrow()
            .out();

    assertThat(table)
        .contains(
            "| rotation, 2 namespaces",
            "| rotation, 20 namespaces",
            "| rotation with the guard off, 2 namespaces",
            "| first fan-out",
            "| the plugin's holders, 20 namespaces",
            "| the plugin's check",
            "| 4 for 4 copies |",
            "at rest",
            "| a new namespace gets its copy",
            "| a new namespace during a rotation",
            "| a deleted copy is back",
            "10× the namespaces",
            "peak RSS, 2 copies",
            "| a restart with 200 copies, until a new namespace has its copy",
            "| and until a rotation begins to arrive",
            "| and all Ready after a restart",
            "peak RSS, 200 copies",
            "unrelated Secrets",
            "ConfigMaps that no ClusterSecret uses",
            "| 10 ClusterSecrets, each in 3 of 10 namespaces",
            "| a namespace event that changes no selection",
            "| a small ClusterSecret rotates",
            "| 2 refusing namespaces",
            "| one quota is raised",
            "| restarting 10 consumers against 1",
            "| 1 staged ClusterSecrets of 1 MiB rotate",
            "| 300 unrelated Pods",
            "| its CPU at rest there",
            "| confined to 1 namespaces",
            "| the same with 3 remote sources",
            "| 1 small applies at once | 0 fail",
            "| copy guard, p99",
            "| webhook's peak RSS",
            "| controller, start to ready",
            "| webhook, start to ready");
  }
}
