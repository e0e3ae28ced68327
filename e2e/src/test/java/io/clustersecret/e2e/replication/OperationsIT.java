package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.harness.Guide;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of docs/operations.md, run as they stand. */
class OperationsIT extends Scenario {
  @TempDir Path dir;

  @Test
  void revokingASecondSecretFromANamespaceDoesNotHandBackTheFirst() throws IOException {
    String a = cluster.createNamespace("a");
    String second = cluster.name("second");
    applyReady(match("a") + data(1));
    cluster.apply(manifest(second, match("a") + data(2)));
    cluster.awaitReady(second);
    Guide guide = new Guide("operations.md", cluster, dir).set("NAMESPACE", a);

    guide.set("NAME", name()).run("A leaked credential", 1);
    awaitNoCopy(a);
    guide.set("NAME", second).run("A leaked credential", 1);

    cluster.awaitNoSecret(a, second);
    awaitQuiet();
    assertThat(copy(a)).isNull();
  }

  @Test
  void aBackupBringsBackAClusterSecretAndItsCopies() throws IOException {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    Guide guide = new Guide("operations.md", cluster, dir);
    guide.run("Backup and restore", 0);
    deleteClusterSecret(name());
    awaitNoCopy(a);

    guide.run("Backup and restore", 1);

    awaitToken(a, 1);
  }
}
