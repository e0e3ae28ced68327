package io.clustersecret.e2e.replication;

import org.junit.jupiter.api.Tag;

/** The same tests, with rights in their namespaces alone. */
@Tag("long")
@Tag("extra")
class ConfinedSourcesIT extends SourcesIT {
  ConfinedSourcesIT() {
    cluster.useConfined("a", "b", "home");
  }
}
