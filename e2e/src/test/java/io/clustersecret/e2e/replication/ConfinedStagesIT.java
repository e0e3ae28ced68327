package io.clustersecret.e2e.replication;

import org.junit.jupiter.api.Tag;

/** The same tests, with rights in their namespaces alone. */
@Tag("long")
@Tag("extra")
class ConfinedStagesIT extends StagesIT {
  ConfinedStagesIT() {
    cluster.useConfined("staging", "prod", "prod-added", "prod-leaver");
  }
}
