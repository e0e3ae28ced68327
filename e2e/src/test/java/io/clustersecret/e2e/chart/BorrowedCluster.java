package io.clustersecret.e2e.chart;

import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Tool;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBinding;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The throw-away cluster of {@code -De2e.kubeconfig}, with the images loaded by {@code -De2e.load}.
 */
final class BorrowedCluster implements AutoCloseable {
  static final String CRD = "clustersecrets.clustersecret.io";
  static final String FINALIZER = "clustersecret.io/copies";

  private final Path dir = Project.root().resolve("e2e/target/pods");
  private final Kubeconfig kubeconfig = new Kubeconfig(dir.resolve("kubeconfig"));
  private final KubernetesClient client;
  private final String load;
  private final List<Namespace> deleted = new ArrayList<>();

  BorrowedCluster() {
    String given = required("e2e.kubeconfig", "the kubeconfig of a throw-away cluster");
    load = required("e2e.load", "a command that loads the image tar file that is added to it");
    Disk.deleteTree(dir);
    Disk.createDirectory(dir);
    Command view = Tool.KUBECTL.command().with("config", "view", "--raw", "--flatten", "--minify");
    Disk.write(
        kubeconfig.file(),
        view.run("--kubeconfig=" + Project.root().resolve(given)).orThrow().out());
    client = kubeconfig.newClient();
    if (client.resources(CustomResourceDefinition.class).withName(CRD).get() != null) {
      throw new IllegalStateException(
          "The cluster has the CRD "
              + CRD
              + ", which these tests would delete with all its ClusterSecrets. Use a cluster without it.");
    }
    loadImagesOf(Project.root());
  }

  void loadImagesOf(Path checkout) {
    for (Role role : Role.values()) {
      Path image = checkout.resolve(role.module() + "/target/jib-image.tar");
      Command.of(List.of("sh", "-c", load + " \"$0\"")).run(image.toString()).orThrow();
    }
  }

  Kubeconfig kubeconfig() {
    return kubeconfig;
  }

  KubernetesClient client() {
    return client;
  }

  Path cache() {
    return dir.resolve("kubectl-cache");
  }

  /** Removes all that a test made, in whatever state it left it. */
  void wipe(List<String> prefixes, String releaseNamespace) {
    for (var type :
        List.of(
            ValidatingWebhookConfiguration.class,
            MutatingWebhookConfiguration.class,
            ClusterRoleBinding.class,
            ClusterRole.class)) {
      named(prefixes, type).forEach(object -> client.resource(object).delete());
    }
    Command kubectl = kubeconfig.kubectl();
    kubectl
        .run("-n", releaseNamespace, "delete", "deployments,replicasets,jobs", "--all")
        .orThrow();
    client.pods().inNamespace(releaseNamespace).withGracePeriod(1).delete();
    await("the Pods are gone")
        .atMost(PodCluster.POD_TIME)
        .until(() -> client.pods().inNamespace(releaseNamespace).list().getItems().isEmpty());

    String noFinalizers = "--patch={\"metadata\":{\"finalizers\":null}}";
    String clusterSecrets = kubectl.run("get", CRD, "--all-namespaces", "--output=json").out();
    kubectl.withInput(clusterSecrets).run("patch", "--filename=-", "--type=merge", noFinalizers);
    kubectl.run("delete", "crd", CRD, "--ignore-not-found", "--timeout=2m").orThrow();
    for (Namespace namespace : named(prefixes, Namespace.class)) {
      if (namespace.hasFinalizer(FINALIZER)) {
        kubectl
            .run("patch", "namespace", namespace.getMetadata().getName(), noFinalizers)
            .orThrow();
      }
      client.resource(namespace).delete();
      deleted.add(namespace);
    }
    Disk.deleteTree(cache());
  }

  /** Waits for the namespaces to go, since the next run uses their names again. */
  @Override
  public void close() {
    try (client) {
      await("the tests' namespaces are gone")
          .atMost(PodCluster.POD_TIME)
          .until(
              () ->
                  deleted.stream().allMatch(namespace -> client.resource(namespace).get() == null));
    } finally {
      Disk.deleteTree(dir);
    }
  }

  private <T extends HasMetadata> List<T> named(List<String> prefixes, Class<T> type) {
    return client.resources(type).list().getItems().stream()
        .filter(
            object ->
                prefixes.stream()
                    .anyMatch(
                        prefix -> (object.getMetadata().getName() + "-").startsWith(prefix + "-")))
        .toList();
  }

  private static String required(String property, String meaning) {
    String value = System.getProperty(property, "");
    if (value.isBlank()) {
      throw new IllegalStateException("These tests need -D" + property + ": " + meaning + ".");
    }
    return value;
  }
}
