package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** It converges from any state, and is quiet when nothing has changed. */
@Tag("long")
class RestartIT extends Scenario {
  @Test
  void whatChangedWhileTheControllerWasDownIsPutRight() {
    String edited = cluster.createNamespace("a-edited");
    String deleted = cluster.createNamespace("a-deleted");
    String dropped = cluster.createNamespace("dropped");
    String home = cluster.createNamespace("home");
    String sourced = cluster.name("sourced");
    String steady = cluster.name("steady");
    cluster.putSecret(home, "source", token(1));
    cluster.apply(manifest(sourced, match("a") + valueFrom(home, "source")));
    cluster.apply(manifest(steady, match("a") + data(1)));
    applyReady(match("a", "dropped") + data(1));
    cluster.awaitReady(sourced);
    cluster.awaitReady(steady);
    awaitFinalizers(dropped, FINALIZER);
    cluster.controller().kill();

    apply(match("a") + data(2));
    cluster.putSecret(home, "source", token(2));
    cluster.putSecret(edited, steady, token("tampered"));
    deleteSecret(deleted, steady);
    String added = cluster.createNamespace("a-added");
    cluster.controller().start();

    for (String namespace : List.of(edited, deleted, added)) {
      awaitToken(namespace, 2);
      cluster.awaitValues(namespace, sourced, token(2));
      cluster.awaitValues(namespace, steady, token(1));
    }
    awaitNoCopy(dropped);
    awaitFinalizers(dropped);
  }

  @Test
  void aRestartWithNothingChangedMakesNoWrite() {
    String a = cluster.createNamespace("a");
    String taken = cluster.createNamespace("taken");
    cluster.putSecret(a, "source", token(1));
    cluster.putSecret(taken, name(), token("foreign"));
    String fields =
        cluster.kind() == Kind.SECRET
            ? PullSecretsIT.DOCKER + "serviceAccounts: [default]\n"
            : data(1);
    apply(match("") + fields + "target: {labels: {a: b}}");
    cluster.apply(manifest(cluster.name("sourced"), match("") + valueFrom(a, "source")));
    cluster.apply(manifest(cluster.name("waiting"), match("") + valueFrom(a, "absent")));
    cluster.applyUnchecked(manifest(cluster.name("invalid"), "matchNamespace: ['*']\n" + data(1)));
    cluster.awaitReason(name(), "Conflict");
    cluster.awaitReady(cluster.name("sourced"));
    awaitQuiet();
    long before = writes();

    cluster.controller().restart();

    await("it has reported on all four")
        .until(() -> cluster.controller().metrics().samples("clustersecret_ready").size() == 4);
    awaitQuiet();
    assertThat(writes() - before).isZero();
    assertThat(cluster.controllerLog().text()).contains("Handed the Lease over");
  }
}
