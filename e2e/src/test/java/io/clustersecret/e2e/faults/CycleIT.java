package io.clustersecret.e2e.faults;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each ClusterSecret in a cycle finds it by itself, so some can know of it and others not. */
@Tag("long")
class CycleIT {
  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCycleEndsEvenIfTheClusterSecretThatLeavesItNeverFoundIt(boolean deleted) {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    cluster.createNamespace("a");
    String stays = cluster.name("stays");
    String leaves = cluster.name("leaves");
    proxy.inject(call -> call.name().equals("unreadable"), new Fault.Refuse(500));
    apply(leaves, "unreadable", stays);
    apply(stays, leaves);
    cluster.awaitReason(stays, "Invalid");

    if (deleted) {
      ClusterSecrets.in(cluster.client()).withName(leaves).delete();
    } else {
      apply(leaves, "unreadable");
    }

    cluster.awaitReason(stays, "SourceNotFound");
  }

  @Test
  void aCycleEndsWhenANamespaceOptsOutThoughItsReaderCannotBePlanned() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    String a = cluster.createNamespace("a");
    cluster.createNamespace("b");
    String stays = cluster.name("stays");
    String leaves = cluster.name("leaves");
    proxy.inject(call -> call.name().equals("unreadable"), new Fault.Refuse(500));
    applyAcross(leaves, "b", "a", "unreadable", stays);
    applyAcross(stays, "a", "b", leaves);
    cluster.awaitReason(stays, "Invalid");

    cluster.kubectl("annotate", "namespace", a, "clustersecret.io/exclude=" + stays).orThrow();

    cluster.awaitReason(stays, "SourceNotFound");
  }

  @Test
  void oneOfTwoCyclesEndsWhenAForeignSecretTakesACopysPlace() {
    controllers.start(Map.of());
    String a = cluster.createNamespace("a");
    String hub = cluster.name("hub");
    List<String> spokes = List.of(cluster.name("freed"), cluster.name("bound"));
    apply(hub, spokes.get(0), spokes.get(1));
    spokes.forEach(spoke -> apply(spoke, hub));
    spokes.forEach(spoke -> cluster.awaitReason(spoke, "Invalid"));

    cluster.putSecret(a, spokes.get(0), Map.of("theirs", "x"));

    cluster.awaitReason(spokes.get(0), "SourceNotFound");
    cluster.awaitReason(hub, "Invalid");
  }

  private void apply(String name, String... sources) {
    applyAcross(name, "a", "a", sources);
  }

  /** It writes into one of the test's namespaces, and reads these Secrets from another. */
  private void applyAcross(String name, String into, String from, String... sources) {
    String references =
        Stream.of(sources)
            .map(
                source ->
                    "{secretRef: {namespace: %s, name: %s}}".formatted(cluster.name(from), source))
            .collect(Collectors.joining(", "));
    cluster.apply(
        """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata: {name: %s}
        matchNamespace: [%s]
        sources: [%s]
        """
            .formatted(name, cluster.name(into), references));
  }
}
