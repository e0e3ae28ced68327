package io.clustersecret.e2e.replication;

import org.junit.jupiter.api.Tag;

/** The same tests, with rights in their namespaces alone. */
@Tag("long")
@Tag("extra")
class ConfinedPoliciesIT extends PoliciesIT {
  ConfinedPoliciesIT() {
    cluster.useConfined("a", "added", "blocked", "dropped", "kept", "unmatched");
  }
}
