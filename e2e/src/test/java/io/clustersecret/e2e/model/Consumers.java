package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.EnvFromSourceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Follows a world's Deployments, and holds them to the invariant that no workload restarts without
 * a change.
 */
final class Consumers {
  private static final String OPT_IN = "clustersecret.io/restart";

  private final Map<String, Deployment> deployments = new HashMap<>();

  /** For each Deployment, the changes of its copy that no restart has answered yet. */
  private final Map<String, Integer> unanswered = new HashMap<>();

  private final Map<String, Instant> lastChangeIn = new HashMap<>();

  static Deployment deployment(Step.Deploy step) {
    Place copy = step.copy();
    Map<String, String> labels = Map.of("app", step.name());
    EnvFromSourceBuilder use = new EnvFromSourceBuilder();
    if (copy.isConfigMap()) {
      use.withNewConfigMapRef(copy.name(), false);
    } else {
      use.withNewSecretRef(copy.name(), false);
    }
    return new DeploymentBuilder()
        .withNewMetadata()
        .withNamespace(copy.namespace())
        .withName(step.name())
        .withAnnotations(step.optedIn() ? Map.of(OPT_IN, "true") : Map.of())
        .endMetadata()
        .withNewSpec()
        .withNewSelector()
        .withMatchLabels(labels)
        .endSelector()
        .withNewTemplate()
        .withNewMetadata()
        .withLabels(labels)
        .endMetadata()
        .withNewSpec()
        .addNewContainer()
        .withName("app")
        .withImage("app")
        .withEnvFrom(use.build())
        .endContainer()
        .endSpec()
        .endTemplate()
        .endSpec()
        .build();
  }

  /** For a write of the controller's that gave a copy other values. */
  void noteChange(Stored copy) {
    String namespace = copy.place().namespace();
    lastChangeIn.put(namespace, copy.changedAt());
    deployments.values().stream()
        .filter(deployment -> deployment.getMetadata().getNamespace().equals(namespace))
        .forEach(
            deployment -> unanswered.merge(deployment.getMetadata().getName(), 1, Integer::sum));
  }

  Optional<String> judge(Deployment deployment) {
    String name = deployment.getMetadata().getName();
    Deployment before = deployments.put(name, deployment);
    if (before == null) {
      // A Pod that is made in the second of a change is stale.
      Instant change =
          lastChangeIn.getOrDefault(deployment.getMetadata().getNamespace(), Instant.EPOCH);
      unanswered.put(name, createdAt(deployment).isAfter(change) ? 0 : 1);
      return Optional.empty();
    }
    if (before.getSpec().equals(deployment.getSpec())) {
      return Optional.empty();
    }
    if (!hasOptedIn(deployment)) {
      return Optional.of("a workload that had not opted in was restarted");
    }
    return unanswered.merge(name, -1, Integer::sum) < 0
        ? Optional.of("a workload was restarted without a change")
        : Optional.empty();
  }

  /** What is still to be done for the consumers of this copy. */
  static List<String> unsettled(Stored copy, Snapshot cluster) {
    List<String> problems = new ArrayList<>();
    JsonNode condition = cluster.clusterSecrets().get(copy.owner()).at("/status/conditions/1");
    for (Deployment deployment : cluster.deployments()) {
      String name = deployment.getMetadata().getName();
      if (deployment.getMetadata().getNamespace().equals(copy.place().namespace())
          && cluster.pods().stream()
              .anyMatch(
                  pod ->
                      name.equals(pod.getMetadata().getLabels().get("app"))
                          && ranBefore(pod, copy))) {
        // A later restart waits for a minute, which is longer than a round.
        if (hasOptedIn(deployment) && deployment.getMetadata().getGeneration() == 1) {
          problems.add(name + " should have been restarted for " + copy);
        }
        if (!condition.path("status").asText().equals("False")) {
          problems.add(name + " is stale, and the condition is " + condition);
        }
      }
    }
    return problems;
  }

  private static boolean ranBefore(Pod pod, Stored copy) {
    return pod.getStatus().getContainerStatuses().stream()
        .anyMatch(
            container ->
                Instant.parse(container.getState().getRunning().getStartedAt())
                    .isBefore(copy.changedAt()));
  }

  private static boolean hasOptedIn(Deployment deployment) {
    return deployment.getMetadata().getAnnotations().containsKey(OPT_IN);
  }

  private static Instant createdAt(Deployment deployment) {
    return Instant.parse(deployment.getMetadata().getCreationTimestamp());
  }
}
