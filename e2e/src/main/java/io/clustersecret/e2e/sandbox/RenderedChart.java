package io.clustersecret.e2e.sandbox;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.WebhookClientConfig;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code helm template} makes of the chart, adapted to processes that run outside Pods. */
final class RenderedChart {
  private final List<HasMetadata> objects;

  RenderedChart(Path chart, List<String> values) {
    Command template =
        Tool.HELM
            .command()
            .with("template", "clustersecret", chart.toString(), "--include-crds")
            .with("--no-hooks", "--namespace", Sandbox.NAMESPACE)
            .with("--kube-version", Tool.KUBERNETES);
    for (String value : values) {
      template = template.with("--set-string", value);
    }
    this.objects = new KubernetesSerialization().unmarshal(template.run().orThrow().out());
  }

  /**
   * Applies the CRD, the namespaces, the ServiceAccounts and their permissions. A second run writes
   * no kind that the controller writes, so the API server's counts of those stay the controller's
   * own.
   */
  void installApi(KubernetesClient client) {
    objects.stream()
        .flatMap(object -> Stream.ofNullable(object.getMetadata().getNamespace()))
        .distinct()
        .filter(name -> client.namespaces().withName(name).get() == null)
        .forEach(
            name ->
                apply(
                    client,
                    new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build()));
    removeOtherRoles(client);
    for (HasMetadata object : objects) {
      if (object.getKind().matches("CustomResourceDefinition|.*Role(Binding)?")
          || (object instanceof ServiceAccount && client.resource(object).get() == null)) {
        apply(client, object);
      }
    }
    client
        .resource(all(CustomResourceDefinition.class).findFirst().orElseThrow())
        .waitUntilCondition(RenderedChart::established, 60, TimeUnit.SECONDS);
  }

  /** Applies the webhook configurations, with this URL in place of the chart's Service. */
  void installWebhooks(KubernetesClient client, URI url) {
    all(MutatingWebhookConfiguration.class)
        .map(client.getKubernetesSerialization()::clone)
        .forEach(
            configuration -> {
              configuration.getWebhooks().forEach(hook -> redirect(hook.getClientConfig(), url));
              apply(client, configuration);
            });
    all(ValidatingWebhookConfiguration.class)
        .map(client.getKubernetesSerialization()::clone)
        .forEach(
            configuration -> {
              configuration.getWebhooks().forEach(hook -> redirect(hook.getClientConfig(), url));
              apply(client, configuration);
            });
  }

  String serviceAccount(Role role) {
    return pod(role).getServiceAccountName();
  }

  long memoryLimit(Role role) {
    Quantity limit = container(role).getResources().getLimits().get("memory");
    return Quantity.getAmountInBytes(limit).longValueExact();
  }

  /** The container's environment, as the kubelet would give it to a Pod of this name. */
  Map<String, String> environment(Role role, String podName) {
    Map<String, String> environment = new HashMap<>();
    for (EnvVar variable : container(role).getEnv()) {
      if (variable.getValueFrom() == null) {
        environment.put(variable.getName(), Objects.requireNonNullElse(variable.getValue(), ""));
      } else if (variable.getValueFrom().getFieldRef() != null
          && variable.getValueFrom().getFieldRef().getFieldPath().equals("metadata.name")) {
        environment.put(variable.getName(), podName);
      } else {
        throw new SandboxException("The sandbox cannot resolve valueFrom of " + variable.getName());
      }
    }
    return environment;
  }

  /** As Helm removes those of a namespace that has left the list. */
  private void removeOtherRoles(KubernetesClient client) {
    Function<HasMetadata, String> key =
        object ->
            object.getKind()
                + " "
                + object.getMetadata().getNamespace()
                + "/"
                + object.getMetadata().getName();
    Set<String> wanted = objects.stream().map(key).collect(Collectors.toSet());
    Stream.of(client.rbac().roleBindings(), client.rbac().roles())
        .<HasMetadata>flatMap(
            all ->
                all
                    .inAnyNamespace()
                    .withLabel("app.kubernetes.io/instance", "clustersecret")
                    .list()
                    .getItems()
                    .stream())
        .filter(object -> !wanted.contains(key.apply(object)))
        .forEach(object -> client.resource(object).delete());
  }

  private Container container(Role role) {
    return pod(role).getContainers().get(0);
  }

  private PodSpec pod(Role role) {
    return all(Deployment.class)
        .map(deployment -> deployment.getSpec().getTemplate().getSpec())
        .filter(pod -> pod.getContainers().get(0).getName().equals(role.module()))
        .findFirst()
        .orElseThrow();
  }

  private <T> Stream<T> all(Class<T> type) {
    return objects.stream().filter(type::isInstance).map(type::cast);
  }

  private static void redirect(WebhookClientConfig target, URI url) {
    target.setUrl(url.resolve(target.getService().getPath()).toString());
    target.setService(null);
  }

  private static void apply(KubernetesClient client, HasMetadata object) {
    client.resource(object).fieldManager("helm").forceConflicts().serverSideApply();
  }

  private static boolean established(CustomResourceDefinition crd) {
    return crd.getStatus() != null
        && crd.getStatus().getConditions() != null
        && crd.getStatus().getConditions().stream()
            .anyMatch(c -> c.getType().equals("Established") && c.getStatus().equals("True"));
  }
}
