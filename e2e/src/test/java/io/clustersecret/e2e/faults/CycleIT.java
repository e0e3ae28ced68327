package io.clustersecret.e2e.faults;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each ClusterSecret in a cycle finds it by itself, so some can know of it and others not. */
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

  private void apply(String name, String... sources) {
    cluster.apply(
        """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata: {name: %s}
        matchNamespace: ["${test}-a"]
        sources: [%s]
        """
            .formatted(
                name,
                Stream.of(sources)
                    .map(source -> "{secretRef: {namespace: ${test}-a, name: " + source + "}}")
                    .collect(Collectors.joining(", "))));
  }
}
