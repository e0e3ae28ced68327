package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.clustersecret.e2e.sandbox.Metrics;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.upgrade.ReleasedCommit;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives a test a cluster with a kubelet, the images, no trace of ClusterSecret, and a namespace for
 * its release that enforces the restricted Pod Security level.
 */
final class PodCluster extends ClusterAccess implements BeforeEachCallback, AfterEachCallback {
  /** What Pods get to start, and the kubelet to refresh a volume. */
  static final Duration POD_TIME = Duration.ofMinutes(4);

  private final UnaryOperator<String> names;
  private BorrowedCluster cluster;

  PodCluster() {
    names = this::name;
  }

  /** With this one name for the release and its namespace, as the manual's commands have. */
  PodCluster(String name) {
    names = suffix -> name;
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    takeNewPrefix();
    cluster =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.create(PodCluster.class))
            .computeIfAbsent(
                BorrowedCluster.class, type -> new BorrowedCluster(), BorrowedCluster.class);
    kubectl("create", "namespace", namespace()).orThrow();
    enforce("restricted");
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (cluster == null) {
      return;
    }
    if (context.getExecutionException().isPresent()) {
      String here = "--namespace=" + namespace();
      System.err.println(kubectl("get", "pods,events", here).out());
      System.err.println(
          kubectl(
                  "logs",
                  "--prefix",
                  "--tail=30",
                  "-lapp.kubernetes.io/name",
                  "--ignore-errors",
                  here)
              .out());
    }
    cluster.wipe(List.of(prefix(), release()), namespace());
  }

  @Override
  public Kubeconfig kubeconfig() {
    return cluster.kubeconfig();
  }

  @Override
  public KubernetesClient client() {
    return cluster.client();
  }

  String namespace() {
    return names.apply("system");
  }

  /** Also the prefix of the names of the release's objects. */
  String release() {
    return names.apply("clustersecret");
  }

  void enforce(String podSecurityLevel) {
    String label = "pod-security.kubernetes.io/enforce=" + podSecurityLevel;
    kubectl("label", "namespace", namespace(), label, "--overwrite").orThrow();
  }

  Command helm(Helm helm) {
    return helm.tool()
        .command()
        .withEnvironment("KUBECONFIG", kubeconfig().file())
        .withEnvironment("KUBECACHEDIR", cluster.cache())
        .with("--namespace=" + namespace());
  }

  /** {@code helm install --wait}, with these values as YAML. */
  Command.Result install(Helm helm, String values, String... flags) {
    return install(helm, Project.chart(), values, flags);
  }

  /** Installs the chart and the images of a released commit. */
  void installRelease(Helm helm, String commit) {
    Path checkout = ReleasedCommit.buildImages(commit);
    loadImagesOf(checkout);
    install(helm, checkout.resolve("charts/clustersecret"), "{}");
  }

  void loadImagesOf(Path checkout) {
    cluster.loadImagesOf(checkout);
  }

  private Command.Result install(Helm helm, Path chart, String values, String... flags) {
    return helm(helm)
        .withInput(expand(values))
        .with("install", release(), chart.toString(), "--wait", "--values=-")
        .run(flags)
        .orThrow();
  }

  /** {@code helm upgrade --wait}, and then waits until the old Pods are gone. */
  void upgrade(Helm helm, Path chart, String values, String... flags) {
    helm(helm)
        .withInput(expand(values))
        .with("upgrade", release(), chart.toString(), "--wait", "--values=-")
        .run(flags)
        .orThrow();
    awaitRollout();
  }

  void awaitRollout() {
    for (Role role : Role.values()) {
      String deployment = "deployment/" + release() + "-" + role.module();
      kubectl("-n", namespace(), "rollout", "status", deployment, "--timeout=4m").orThrow();
      await("the old Pods are gone")
          .atMost(POD_TIME)
          .until(() -> pods(role).stream().noneMatch(Pod::isMarkedForDeletion));
    }
  }

  List<Pod> pods(Role role) {
    return client()
        .pods()
        .inNamespace(namespace())
        .withLabel("app.kubernetes.io/component", role.module())
        .list()
        .getItems();
  }

  /** What each of these Pods has printed. One that has ended can linger, and is left out. */
  List<String> logs(String namespace, String selector) {
    return client()
        .pods()
        .inNamespace(namespace)
        .withLabelSelector(selector)
        .list()
        .getItems()
        .stream()
        .filter(pod -> !List.of("Succeeded", "Failed").contains(pod.getStatus().getPhase()))
        .map(pod -> client().pods().resource(pod).getLog().strip())
        .toList();
  }

  /** The Pods of both Deployments. */
  List<Pod> pods() {
    return Stream.of(Role.values()).flatMap(role -> pods(role).stream()).toList();
  }

  /** What each Pod's process says of its own build: its version, and its commit if it has one. */
  List<Map<String, String>> builds() {
    return pods().stream()
        .map(pod -> scrape(pod).samples("clustersecret_build_info").get(0).labels())
        .toList();
  }

  Metrics scrape(Pod pod) {
    int port =
        pod.getSpec().getContainers().get(0).getPorts().stream()
            .filter(candidate -> candidate.getName().equals("metrics"))
            .findFirst()
            .orElseThrow()
            .getContainerPort();
    String path = "/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics";
    return new Metrics(
        client().raw(path.formatted(namespace(), pod.getMetadata().getName(), port)));
  }

  /** Every copy's resourceVersion, by its place. */
  Map<String, String> copyVersions() {
    return client()
        .secrets()
        .inAnyNamespace()
        .withLabel("clustersecret.io")
        .list()
        .getItems()
        .stream()
        .filter(copy -> copy.getMetadata().getNamespace().startsWith(prefix()))
        .map(HasMetadata::getMetadata)
        .collect(
            Collectors.toMap(
                m -> m.getNamespace() + "/" + m.getName(), m -> m.getResourceVersion()));
  }

  List<String> finalizedNamespaces() {
    return client().namespaces().list().getItems().stream()
        .filter(namespace -> namespace.hasFinalizer(BorrowedCluster.FINALIZER))
        .map(namespace -> namespace.getMetadata().getName())
        .toList();
  }

  /** A ClusterSecret on one line, for the namespaces that start with {@code name("team")}. */
  static String manifest(String name, String token) {
    return """
        {"apiVersion": "clustersecret.io/v1", "kind": "ClusterSecret", "metadata": {"name": "%s"}, \
        "matchNamespace": ["${test}-team"], "data": {"token": "%s"}}\
        """
        .formatted(name, base64(token));
  }

  /** Asserts that the webhook refuses a bad ClusterSecret, and that a good one gets its copy. */
  void assertWorks() {
    String team = createNamespace("team-" + Long.toString(System.nanoTime(), 36));
    assertThat(tryApply(manifest("bad", "x").replace("${test}-team", "*-qa")).err())
        .contains("\"*-qa\" is a glob");
    apply(manifest("good", team));
    awaitValues(team, "good", Map.of("token", team));
    awaitReady("good");
  }

  void assertNoRestart() {
    for (Role role : Role.values()) {
      assertThat(pods(role))
          .isNotEmpty()
          .allMatch(pod -> pod.getStatus().getContainerStatuses().get(0).getRestartCount() == 0);
    }
  }

  /** Waits until the leader has gone through this ClusterSecret's copies; returns its metrics. */
  Metrics awaitSurveyOf(String clusterSecret) {
    return await()
        .until(
            () -> scrape(pods(Role.CONTROLLER).get(0)),
            metrics -> metrics.sum("clustersecret_ready", "clustersecret", clusterSecret) == 1);
  }
}
