package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.EnvFromSourceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Follows a world's Deployments, and holds them to the invariant that no workload restarts without
 * a change.
 */
final class Consumers {
  static final String RESTARTED = "clustersecret.io/restarted";
  private static final String OPT_IN = "clustersecret.io/restart";

  private final Map<String, Deployment> deployments = new HashMap<>();

  /** For each namespace, the stamps of the writes that changed its copy's data. */
  private final Map<String, Set<Instant>> changes = new HashMap<>();

  /** For each Deployment, the changes that it has been restarted for. */
  private final Map<String, Set<Instant>> answered = new HashMap<>();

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
    changes
        .computeIfAbsent(copy.place().namespace(), namespace -> new HashSet<>())
        .add(copy.changedAt());
  }

  Optional<String> judge(Deployment deployment) {
    String name = deployment.getMetadata().getName();
    Deployment before = deployments.put(name, deployment);
    if (before == null || before.getSpec().equals(deployment.getSpec())) {
      return Optional.empty();
    }
    if (!hasOptedIn(deployment)) {
      return Optional.of("a workload that had not opted in was restarted");
    }
    // A Pod that is made in the second of a change is stale.
    boolean called =
        restartedFor(deployment.getSpec().getTemplate().getMetadata())
            .filter(
                changes.getOrDefault(deployment.getMetadata().getNamespace(), Set.of())::contains)
            .filter(change -> !change.isBefore(createdAt(deployment)))
            .filter(answered.computeIfAbsent(name, key -> new HashSet<>())::add)
            .isPresent();
    return called ? Optional.empty() : Optional.of("a workload was restarted without a change");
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

  /** The change that a Pod or a Pod template was restarted for. */
  private static Optional<Instant> restartedFor(ObjectMeta metadata) {
    return Optional.ofNullable(metadata.getAnnotations().get(RESTARTED))
        .map(mark -> mark.replaceFirst(".* for ", ""))
        .filter(change -> !change.isEmpty())
        .map(Instant::parse);
  }

  private static boolean ranBefore(Pod pod, Stored copy) {
    Instant second = copy.changedAt().truncatedTo(ChronoUnit.SECONDS);
    return !restartedFor(pod.getMetadata()).equals(Optional.of(copy.changedAt()))
        && pod.getStatus().getContainerStatuses().stream()
            .anyMatch(
                container ->
                    Instant.parse(container.getState().getRunning().getStartedAt())
                        .isBefore(second));
  }

  private static boolean hasOptedIn(Deployment deployment) {
    return deployment.getMetadata().getAnnotations().containsKey(OPT_IN);
  }

  private static Instant createdAt(Deployment deployment) {
    return Instant.parse(deployment.getMetadata().getCreationTimestamp());
  }
}
