package io.clustersecret.e2e.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A ClusterSecret with its stored revisions and its record, as the manual backs them up. */
record Backup(GenericKubernetesResource clusterSecret, List<Secret> rollout) {

  static Backup take(KubernetesClient client, String name) {
    Backup backup =
        new Backup(ClusterSecrets.in(client).withName(name).require(), rolloutOf(client, name));
    Stream.concat(Stream.of(backup.clusterSecret), backup.rollout.stream())
        .map(HasMetadata::getMetadata)
        .forEach(
            metadata -> {
              metadata.setResourceVersion(null);
              metadata.setOwnerReferences(List.of());
            });
    return backup;
  }

  /**
   * Waits until Kubernetes has collected what the deleted ClusterSecret owned. It deletes what an
   * earlier restore brought and the controller never took over, since nothing owns that.
   */
  void awaitLoss(KubernetesClient client) {
    String name = clusterSecret.getMetadata().getName();
    rolloutOf(client, name).stream()
        .filter(secret -> secret.getMetadata().getOwnerReferences().isEmpty())
        .forEach(secret -> client.resource(secret).delete());
    await("the revisions are gone")
        .atMost(World.PATIENCE)
        .pollInterval(Duration.ofMillis(400))
        .until(() -> rolloutOf(client, name).isEmpty());
  }

  private static List<Secret> rolloutOf(KubernetesClient client, String name) {
    return client
        .secrets()
        .inNamespace(Sandbox.NAMESPACE)
        .withLabel(
            "clustersecret.io/rollout-of", UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString())
        .list()
        .getItems();
  }
}
