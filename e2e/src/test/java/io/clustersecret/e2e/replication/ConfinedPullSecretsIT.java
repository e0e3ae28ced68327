package io.clustersecret.e2e.replication;

import org.junit.jupiter.api.Tag;

/** The same tests, with rights in their namespaces alone. */
@Tag("long")
class ConfinedPullSecretsIT extends PullSecretsIT {
  ConfinedPullSecretsIT() {
    cluster.useConfined("a", "probe");
  }
}
