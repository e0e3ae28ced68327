package io.clustersecret.e2e.replication;

import org.junit.jupiter.api.Tag;

/** The same tests, with rights in their namespaces alone. */
@Tag("long")
@Tag("extra")
class ConfinedOwnershipIT extends OwnershipIT {
  ConfinedOwnershipIT() {
    cluster.useConfined(
        "a", "b", "controlled", "copied", "home", "plain", "restored", "source", "taken");
  }
}
