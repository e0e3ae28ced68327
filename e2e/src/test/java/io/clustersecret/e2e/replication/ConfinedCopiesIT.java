package io.clustersecret.e2e.replication;

import org.junit.jupiter.api.Tag;

/** The same tests, with rights in their namespaces alone. */
@Tag("long")
class ConfinedCopiesIT extends CopiesIT {
  ConfinedCopiesIT() {
    cluster.useConfined("a", "b", "later", "other", "a".repeat(50), "a".repeat(51));
  }
}
