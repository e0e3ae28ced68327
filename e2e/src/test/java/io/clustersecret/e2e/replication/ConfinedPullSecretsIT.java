package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same tests, with rights in their namespaces alone. */
@Tag("long")
class ConfinedPullSecretsIT extends PullSecretsIT {
  ConfinedPullSecretsIT() {
    cluster.useConfined("a", "probe");
  }

  /**
   * A listed namespace is older than its Role, and so is its default ServiceAccount. Later ones are
   * not.
   */
  @Test
  @Override
  void theDefaultServiceAccountHasItsEntryFromItsFirstVersionAndSoAPodHasIt() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + DOCKER + "serviceAccounts: [default, later]");

    assertThat(cluster.kubectl("-n", a, "get", "serviceaccount", "default", "-o", "json").out())
        .contains(name());
    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .kubectl(
                                "-n",
                                a,
                                "create",
                                "serviceaccount",
                                "later",
                                "--dry-run=server",
                                "-o",
                                "json")
                            .out())
                    .contains(name()));
  }
}
