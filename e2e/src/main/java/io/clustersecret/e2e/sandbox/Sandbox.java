package io.clustersecret.e2e.sandbox;

import io.clustersecret.common.text.Text;
import io.fabric8.kubernetes.api.model.authentication.TokenRequest;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The product on a real control plane, all of whose state is in one directory. The CRD, the
 * permissions, the webhook configurations and the processes' environment come from the chart.
 *
 * <pre>{@code
 * try (Sandbox sandbox = new Sandbox(dir, Settings.DEFAULT).up()) {
 *   sandbox.client().namespaces().list();
 * }
 * }</pre>
 */
public final class Sandbox implements AutoCloseable {
  /** No Service leads to a sandbox's webhook, so it need not wait for one to forget it. */
  private static final List<String> VALUES =
      List.of("webhook.env[0].name=SHUTDOWN_DELAY", "webhook.env[0].value=0s");

  /** The namespace of the chart's release. */
  public static final String NAMESPACE = "clustersecret";

  private final Path dir;
  private final Settings settings;
  private volatile RenderedChart chart;
  private final Map<Role, String> tokens = new ConcurrentHashMap<>();
  private final Map<String, Replica> replicas = new ConcurrentHashMap<>();
  private @Nullable KubernetesClient client;

  /** Starts nothing yet. */
  public Sandbox(Path dir, Settings settings) {
    this.dir = Disk.createDirectory(dir.toAbsolutePath().normalize());
    this.settings = settings;
    String listed =
        settings
            .environment()
            .getOrDefault("NAMESPACES", System.getenv().getOrDefault("NAMESPACES", ""));
    this.chart = render(settings, Text.commaSeparated(listed));
  }

  /** Starts whatever is not running, and returns when admission and replication work. */
  public Sandbox up() {
    return install().startProcesses();
  }

  /** The second half of {@link #up}. */
  public Sandbox startProcesses() {
    Probes probes = new Probes(client());
    String lease = probes.leaseVersion(controller());
    List<Replica> both = List.of(webhook(), controller());
    both.stream().filter(replica -> !replica.isRunning()).forEach(Replica::launch);
    both.forEach(Replica::awaitReady);
    probes.awaitAdmission(webhook());
    // Only once, so that a later run adds no write to the API server's counts.
    Path proven = dir.resolve("replication-works");
    if (Files.exists(proven)) {
      controller().daemon().await("lead", () -> !probes.leaseVersion(controller()).equals(lease));
    } else {
      probes.awaitReplication(controller());
      Disk.write(proven, "");
    }
    return this;
  }

  /** The first half of {@link #up}: the cluster and the chart's objects, with neither process. */
  public Sandbox install() {
    settings.cluster().ifPresent(this::borrow);
    if (ownsControlPlane()) {
      controlPlane().startApiServer();
    }
    chart.installApi(client());
    if (ownsControlPlane()) {
      controlPlane().startControllerManager(client());
    }
    pointWebhooksAt(webhookUrl());
    return this;
  }

  /**
   * Changes the chart's value {@code namespaces}, and applies its roles and webhooks. The processes
   * have the new list once they are restarted.
   */
  public void confineTo(List<String> namespaces) {
    chart = render(settings, namespaces);
    install();
  }

  /** Stops every process that was started for the directory. Its files stay. */
  public static void down(Path dir) {
    for (Daemon daemon : Daemon.allIn(dir)) {
      if (!daemon.terminate(Duration.ofSeconds(10))) {
        daemon.kill();
      }
    }
    Daemon.allIn(ControlPlane.stateIn(dir)).forEach(Daemon::kill);
  }

  @Override
  public synchronized void close() {
    down(dir);
    if (client != null) {
      client.close();
      client = null;
    }
  }

  public Path dir() {
    return dir;
  }

  /** The administrator's credentials. */
  public Kubeconfig kubeconfig() {
    return new Kubeconfig(dir.resolve("kubeconfig"));
  }

  /** The administrator's client. The sandbox closes it. */
  public synchronized KubernetesClient client() {
    if (client == null) {
      client = kubeconfig().newClient();
    }
    return client;
  }

  public ControlPlane controlPlane() {
    if (!ownsControlPlane()) {
      throw new SandboxException("This needs the sandbox's own control plane, not a borrowed one.");
    }
    return new ControlPlane(dir, ports(), kubeconfig(), settings.detached());
  }

  public Replica controller() {
    return replica(Role.CONTROLLER, "controller");
  }

  public Replica webhook() {
    return replica(Role.WEBHOOK, "webhook");
  }

  /** The replica of this name, which does not run until it is started. */
  public Replica replica(Role role, String name) {
    return replicas.computeIfAbsent(name, unused -> new Replica(this, role, name));
  }

  /** Where the API server reaches {@link #webhook}. */
  public URI webhookUrl() {
    return URI.create("https://" + settings.webhookHost() + ":" + webhook().webhookUrl().getPort());
  }

  /** Applies the chart's webhook configurations with this URL. They take effect a moment later. */
  public void pointWebhooksAt(URI url) {
    chart.installWebhooks(client(), url);
  }

  boolean ownsControlPlane() {
    return !borrowsCluster(dir);
  }

  static boolean borrowsCluster(Path dir) {
    return Files.exists(dir.resolve("borrowed"));
  }

  public Settings settings() {
    return settings;
  }

  /** The chart's default for this process, in bytes. */
  public long memoryLimit(Role role) {
    return chart.memoryLimit(role);
  }

  RenderedChart chart() {
    return chart;
  }

  Ports ports() {
    return new Ports(dir.resolve("ports"));
  }

  /** Remembered, so that a replica can start while the API server is down. */
  String token(Role role) {
    TokenRequest request =
        new TokenRequestBuilder()
            .withNewSpec()
            .withExpirationSeconds(Duration.ofDays(365).toSeconds())
            .endSpec()
            .build();
    return tokens.computeIfAbsent(
        role,
        unused ->
            client()
                .serviceAccounts()
                .inNamespace(NAMESPACE)
                .withName(chart.serviceAccount(role))
                .tokenRequest(request)
                .getStatus()
                .getToken());
  }

  private static RenderedChart render(Settings settings, List<String> namespaces) {
    List<String> values = new ArrayList<>(VALUES);
    if (!namespaces.isEmpty()) {
      values.add("namespaces={" + String.join(",", namespaces) + "}");
    }
    return new RenderedChart(Project.chart(settings.checkout()), values);
  }

  private void borrow(Path otherKubeconfig) {
    if (Files.exists(ControlPlane.stateIn(dir))) {
      throw new SandboxException(dir + " has a control plane of its own. Use another directory.");
    }
    kubeconfig().copyFrom(otherKubeconfig);
    Disk.write(dir.resolve("borrowed"), "");
  }
}
