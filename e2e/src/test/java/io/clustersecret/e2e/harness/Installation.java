package io.clustersecret.e2e.harness;

import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MatchCondition;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A running sandbox, what a test has changed about it, and the way back. */
final class Installation implements AutoCloseable {
  private static final String CONFIGURATION = "clustersecret-webhook";

  private final Sandbox sandbox;
  private final K3s k3s;
  private final List<Replica> extras = new ArrayList<>();
  private int replicasMade;
  private int exemptions;
  private boolean redirected;
  private List<String> confinedTo = List.of();

  /** What a controller that one test has left running for the next needs, such as its proxy. */
  private Kept kept;

  /** Its logs stay in e2e/target/sandboxes/FORK/NAME. */
  Installation(String name, Settings given) {
    String checkout = System.getProperty("e2e.checkout", "");
    Settings settings = checkout.isEmpty() ? given : given.withCheckout(Path.of(checkout));
    Path dir =
        Project.root()
            .resolve("e2e/target/sandboxes")
            .resolve(System.getProperty("e2e.fork", ""))
            .resolve(name);
    Sandbox.down(dir);
    Disk.deleteTree(dir);
    k3s = K3s.isChosen() ? new K3s() : null;
    sandbox = k3s == null ? new Sandbox(dir, settings) : k3s.sandbox(dir, settings);
    try {
      sandbox.up();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  Sandbox sandbox() {
    return sandbox;
  }

  Replica newReplica(Role role) {
    Replica replica = sandbox.replica(role, role.module() + "-" + ++replicasMade);
    extras.add(replica);
    return replica;
  }

  /** kubectl as an administrator whose ClusterSecrets the webhook never sees. */
  Command uncheckedKubectl() {
    return sandbox
        .kubeconfig()
        .kubectl()
        .with("--as=" + uncheckedUser(), "--as-group=system:masters");
  }

  String uncheckedUser() {
    if (exemptions == 0) {
      exemptNewUser();
    }
    return "unchecked-" + exemptions;
  }

  /** As {@link #uncheckedKubectl}. It shares the sandbox's connections, so do not close it. */
  KubernetesClient uncheckedClient() {
    exemptNewUser();
    KubernetesClient client = sandbox.client();
    return client
        .newClient(
            new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                .withImpersonateUsername("unchecked-" + exemptions)
                .withImpersonateGroups("system:masters")
                .build())
        .adapt(KubernetesClient.class);
  }

  void pointWebhooksAt(URI url) {
    redirected = !url.equals(sandbox.webhookUrl());
    sandbox.pointWebhooksAt(url);
    exemptNewUser();
  }

  /** As {@code helm upgrade} with this list does. An empty one means all namespaces. */
  void confineTo(List<String> namespaces) {
    if (!namespaces.equals(confinedTo)) {
      confinedTo = List.copyOf(namespaces);
      sandbox.confineTo(namespaces);
      sandbox.controller().stop();
      sandbox.webhook().stop();
      sandbox.startProcesses();
    }
  }

  List<String> confinedTo() {
    return confinedTo;
  }

  void keepController(Kept what) {
    kept = what;
  }

  /** Null unless the last test kept its controller. The caller must close it or keep it again. */
  Kept takeKept() {
    Kept taken = kept;
    kept = null;
    return taken;
  }

  /** Replaces a controller that was kept by a plain one. */
  void dropKept() {
    Kept dropped = takeKept();
    if (dropped != null) {
      restoreProcesses();
      dropped.close();
    }
  }

  /** Undoes what a test did, and waits until the controller has nothing left to do about it. */
  void reset(String prefix) {
    extras.forEach(Replica::kill);
    extras.clear();
    if (k3s == null) {
      sandbox.controlPlane().startApiServer();
    }
    KubernetesClient client = sandbox.client();
    for (var type :
        List.of(ValidatingWebhookConfiguration.class, MutatingWebhookConfiguration.class)) {
      client.resources(type).list().getItems().stream()
          .filter(configuration -> configuration.getMetadata().getName().startsWith(prefix))
          .forEach(configuration -> client.resource(configuration).delete());
    }
    restoreProcesses();
    if (redirected) {
      pointWebhooksAt(sandbox.webhookUrl());
    }
    await("the test's ClusterSecrets are gone").until(this::deleteClusterSecrets);
    await("their copies and namespace finalizers are gone").until(this::isSettled);
  }

  @Override
  public void close() {
    sandbox.close();
    if (kept != null) {
      takeKept().close();
    }
    Disk.deleteTree(sandbox.dir().resolve("control-plane/etcd"));
    if (k3s != null) {
      k3s.close();
    }
  }

  private void restoreProcesses() {
    Replica controller = sandbox.controller();
    Replica webhook = sandbox.webhook();
    for (Replica replica : kept == null ? List.of(controller, webhook) : List.of(webhook)) {
      replica.signal("CONT");
      if (replica.forgetSettings() || !replica.isReady()) {
        replica.kill();
      }
    }
    if (!controller.isRunning() || controller.metrics().sum("clustersecret_leader") != 1) {
      // Quicker than waiting for a dead leader's Lease to expire.
      controller.kill();
      sandbox.client().leases().inNamespace(Sandbox.NAMESPACE).delete();
    }
    if (!controller.isRunning() || !webhook.isRunning()) {
      sandbox.up();
    }
  }

  private boolean deleteClusterSecrets() {
    var clusterSecrets = ClusterSecrets.in(sandbox.client());
    var left = clusterSecrets.list().getItems();
    for (var clusterSecret : left) {
      var resource = clusterSecrets.resource(clusterSecret);
      if (!clusterSecret.getFinalizers().isEmpty()) {
        // With kubectl, since the object may go by itself at any moment.
        sandbox
            .kubeconfig()
            .kubectl()
            .with("patch", "clustersecret", clusterSecret.getMetadata().getName(), "--type=merge")
            .run("--patch={\"metadata\":{\"finalizers\":null}}");
      }
      try {
        resource.delete();
      } catch (KubernetesClientException e) {
        // The webhook refuses until deletionPolicy: Orphan has reached the copies, which it may
        // never.
        if (e.getCode() != 422) {
          throw e;
        }
        resource.withPropagationPolicy(DeletionPropagation.ORPHAN).delete();
      }
    }
    return left.isEmpty();
  }

  private boolean isSettled() {
    KubernetesClient client = sandbox.client();
    List<Secret> marked =
        Stream.of(Kind.values())
            .flatMap(kind -> new ObjectStore(client, kind).marked().stream())
            .toList();
    Set<String> held =
        marked.stream()
            .filter(Secret::isMarkedForDeletion)
            .map(secret -> secret.getMetadata().getNamespace())
            .collect(Collectors.toSet());
    return marked.stream()
            .filter(secret -> !secret.isMarkedForDeletion())
            .flatMap(secret -> secret.getMetadata().getOwnerReferences().stream())
            .noneMatch(owner -> owner.getKind().equals("ClusterSecret"))
        && client.namespaces().list().getItems().stream()
            .filter(namespace -> namespace.hasFinalizer("clustersecret.io/copies"))
            .allMatch(namespace -> held.contains(namespace.getMetadata().getName()));
  }

  /**
   * Lets a new user past the spec webhook. Once that user gets a bad ClusterSecret through, the API
   * server is also known to use every earlier change of the configuration.
   */
  private void exemptNewUser() {
    String user = "unchecked-" + ++exemptions;
    MatchCondition condition =
        new MatchCondition("request.userInfo.username != '" + user + "'", "not-unchecked");
    KubernetesClient client = sandbox.client();
    var configuration =
        client.resources(ValidatingWebhookConfiguration.class).withName(CONFIGURATION);
    var webhooks =
        configuration.require().getWebhooks().stream()
            .filter(webhook -> webhook.getRules().get(0).getResources().contains("clustersecrets"))
            .map(
                webhook -> Map.of("name", webhook.getName(), "matchConditions", List.of(condition)))
            .toList();
    configuration.patch(
        PatchContext.of(PatchType.STRATEGIC_MERGE),
        client.getKubernetesSerialization().asJson(Map.of("webhooks", webhooks)));
    Command create =
        uncheckedKubectl()
            .withInput(
                client
                    .getKubernetesSerialization()
                    .asJson(ClusterSecrets.of("unchecked", Map.of("unknown", true))));
    await("the API server uses the new webhook configuration")
        .until(() -> create.run("create", "--dry-run=server", "-f", "-").succeeded());
  }
}
