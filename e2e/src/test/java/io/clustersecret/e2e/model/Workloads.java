package io.clustersecret.e2e.model;

import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.Kubelet;
import io.fabric8.kubernetes.api.model.EnvFromSource;
import io.fabric8.kubernetes.api.model.EnvFromSourceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.Map;

/** Carries out the steps that concern Pods. */
record Workloads(KubernetesClient client, Kubelet kubelet) {
  /** On each Pod, with the name of its Deployment, or its own if it is bare. */
  static final String LABEL = "app";

  /** A container that starts with this in its password crashes again and again. */
  static final String POISON = "poison";

  private static final String CHOICE = "clustersecret.io/restart";
  private static final Map<Step.Restart, String> CHOICES =
      Map.of(
          Step.Restart.NEVER,
          "false",
          Step.Restart.ROLLING,
          "true",
          Step.Restart.BY_EVICTION,
          "evict");

  static boolean isPoisoned(Pod pod, ClusterAccess cluster) {
    Place copy = copyUsedBy(pod);
    Map<String, String> values = cluster.store(copy.kind()).values(copy.namespace(), copy.name());
    return values != null && values.getOrDefault(Spec.PASSWORD, "").contains(POISON);
  }

  static Place copyUsedBy(Pod pod) {
    EnvFromSource use = pod.getSpec().getContainers().get(0).getEnvFrom().get(0);
    String namespace = pod.getMetadata().getNamespace();
    return use.getSecretRef() == null
        ? Place.configMap(namespace, use.getConfigMapRef().getName())
        : Place.secret(namespace, use.getSecretRef().getName());
  }

  static Step.Restart choiceOf(Deployment deployment) {
    String choice = deployment.getMetadata().getAnnotations().get(CHOICE);
    return CHOICES.keySet().stream()
        .filter(each -> CHOICES.get(each).equals(choice))
        .findAny()
        .orElseThrow();
  }

  static Deployment deployment(Place copy, String name, Step.Restart restart) {
    return new DeploymentBuilder()
        .withNewMetadata()
        .withNamespace(copy.namespace())
        .withName(name)
        .addToAnnotations(CHOICE, CHOICES.get(restart))
        .endMetadata()
        .withNewSpec()
        .withReplicas(restart == Step.Restart.BY_EVICTION ? 2 : 1)
        .withNewSelector()
        .addToMatchLabels(LABEL, name)
        .endSelector()
        .withNewTemplate()
        .withNewMetadata()
        .addToLabels(LABEL, name)
        .endMetadata()
        .withSpec(reading(copy))
        .endTemplate()
        .endSpec()
        .build();
  }

  /** It asks for eviction, which a bare Pod must never get. */
  static Pod barePod(Place copy, String name) {
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace(copy.namespace())
        .withName(name)
        .addToLabels(LABEL, name)
        .addToAnnotations(CHOICE, CHOICES.get(Step.Restart.BY_EVICTION))
        .endMetadata()
        .withSpec(reading(copy))
        .build();
  }

  void perform(Step.OfPods step) {
    if (step instanceof Step.Deploy deploy) {
      client.resource(deployment(deploy.copy(), deploy.name(), deploy.restart())).create();
    } else if (step instanceof Step.RunPod run) {
      await("Kubernetes admits Pods")
          .until(
              () ->
                  client
                          .serviceAccounts()
                          .inNamespace(run.copy().namespace())
                          .withName("default")
                          .get()
                      != null);
      client.resource(barePod(run.copy(), run.name())).create();
    } else if (step instanceof Step.Undeploy undeploy) {
      client
          .apps()
          .deployments()
          .inNamespace(undeploy.namespace())
          .withName(undeploy.name())
          .delete();
      client.pods().inNamespace(undeploy.namespace()).withName(undeploy.name()).delete();
    } else if (step instanceof Step.DeletePods delete) {
      client.pods().inNamespace(delete.namespace()).delete();
    } else {
      crash((Step.Crash) step);
    }
  }

  private void crash(Step.Crash step) {
    Pod newest =
        client.pods().inNamespace(step.namespace()).list().getItems().stream()
            .filter(pod -> !pod.getStatus().getContainerStatuses().isEmpty())
            .max(Comparator.comparing(pod -> pod.getMetadata().getCreationTimestamp()))
            .orElse(null);
    if (newest != null) {
      int restarts =
          newest.getStatus().getContainerStatuses().get(0).getRestartCount() + step.times();
      kubelet.crash(newest, restarts - 1);
      if (step.recovers()) {
        kubelet.recover(newest, restarts);
      }
    }
  }

  private static PodSpec reading(Place copy) {
    EnvFromSourceBuilder use = new EnvFromSourceBuilder();
    if (copy.isConfigMap()) {
      use.withNewConfigMapRef(copy.name(), false);
    } else {
      use.withNewSecretRef(copy.name(), false);
    }
    return new PodSpecBuilder()
        .addNewContainer()
        .withName("app")
        .withImage("app")
        .withEnvFrom(use.build())
        .endContainer()
        .build();
  }
}
