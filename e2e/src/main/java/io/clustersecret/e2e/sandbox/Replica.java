package io.clustersecret.e2e.sandbox;

import io.fabric8.kubernetes.api.model.ClusterBuilder;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One process of the controller or the webhook, running as its ServiceAccount. It keeps its ports
 * and its log over restarts.
 *
 * <pre>{@code
 * controller.set("NAMESPACE_FINALIZERS", "false").restart();
 * controller.useApiServer(proxy.url()).restart();
 * }</pre>
 */
public final class Replica {
  private static final Duration GRACE = Duration.ofSeconds(30);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Sandbox sandbox;
  private final Role role;
  private final Daemon daemon;
  private final Map<String, String> overrides = new HashMap<>();
  private Map<String, String> startedWith = Map.of();

  Replica(Sandbox sandbox, Role role, String name) {
    this.sandbox = sandbox;
    this.role = role;
    this.daemon = new Daemon(sandbox.dir(), name);
  }

  /** Its POD_NAME, and the stem of its files in the sandbox's directory. */
  public String name() {
    return daemon.name();
  }

  public Role role() {
    return role;
  }

  /** Sets an environment variable for the next start. An empty value unsets it. */
  public Replica set(String variable, String value) {
    overrides.put(variable, value);
    return this;
  }

  /** From the next start on, reach the API server here: by http, or by https under its CA. */
  public Replica useApiServer(URI url) {
    return set("KUBECONFIG", writeKubeconfig(".proxy.kubeconfig", url).file().toString());
  }

  /** Forgets {@link #set} and {@link #useApiServer}; returns whether it was started with any. */
  public boolean forgetSettings() {
    overrides.clear();
    return !startedWith.isEmpty();
  }

  /** Starts it and waits for /readyz. */
  public Replica start() {
    return launch().awaitReady();
  }

  /** Starts it and returns at once. */
  public Replica launch() {
    long memory = sandbox.memoryLimit(role);
    Path jar = Project.jar(sandbox.settings().checkout(), role.module());
    if (sandbox.settings().detached()) {
      // It outlives this command, and the next build rewrites the jar in place.
      jar = Disk.copy(jar, daemon.file(".lib"));
    }
    List<String> flags = new ArrayList<>(ClassArchives.flagsFor(jar));
    flags.add("-XX:MaxRAM=" + memory);
    ProcessBuilder builder = new ProcessBuilder(Project.java(jar, flags));
    Map<String, String> environment = environment();
    environment.putIfAbsent("KUBECONFIG", kubeconfig().file().toString());
    builder.environment().clear();
    builder.environment().putAll(environment);
    Disk.write(daemon.file(".metrics-url"), managementUrl("/metrics") + "\n");
    daemon.start(builder, sandbox.settings().detached());
    startedWith = Map.copyOf(overrides);
    return this;
  }

  public Replica awaitReady() {
    daemon.await("become ready", this::isReady);
    return this;
  }

  /** {@link #stop} and {@link #start}. */
  public Replica restart() {
    stop();
    return start();
  }

  /** Sends SIGTERM and waits for the end. It fails if that takes longer than a Pod would get. */
  public void stop() {
    if (!daemon.terminate(GRACE)) {
      daemon.kill();
      throw new SandboxException(name() + " ignored SIGTERM for " + GRACE.toSeconds() + " s");
    }
  }

  /** Sends SIGKILL and waits for the end. */
  public void kill() {
    daemon.kill();
  }

  /** Sends a signal and returns at once: "STOP" freezes it, "CONT" resumes it, "TERM" drains it. */
  public void signal(String signal) {
    daemon.signal(signal);
  }

  public boolean isRunning() {
    return daemon.isRunning();
  }

  public long pid() {
    return daemon.process().orElseThrow(() -> new SandboxException(name() + " is down")).pid();
  }

  public boolean isReady() {
    return statusOf("/readyz") == 200;
  }

  /** The HTTP status of /healthz or /readyz, or 0 if there is no answer. */
  public int statusOf(String path) {
    try {
      return get(path).statusCode();
    } catch (SandboxException noAnswer) {
      return 0;
    }
  }

  public Metrics metrics() {
    return new Metrics(get("/metrics").body());
  }

  /** The host and port of its metrics and probes. */
  public String metricsAddress() {
    return sandbox.ports().address(name() + "-metrics");
  }

  /** All that it has logged. {@link Log#mark} gives what it logs from now on. */
  public Log log() {
    return daemon.log();
  }

  /** Where a webhook replica serves admission reviews. */
  public URI webhookUrl() {
    return URI.create("https://" + sandbox.ports().address(name()));
  }

  /** The credentials of its ServiceAccount. */
  public Kubeconfig kubeconfig() {
    return writeKubeconfig(".kubeconfig", sandbox.kubeconfig().server());
  }

  Daemon daemon() {
    return daemon;
  }

  /** Later ones win: the chart, the caller, the settings, this sandbox's wiring, {@link #set}. */
  Map<String, String> environment() {
    Map<String, String> fromChart = sandbox.chart().environment(role, name());
    Map<String, String> environment = new HashMap<>(fromChart);
    environment.putAll(System.getenv());
    // These would lead the client to some other cluster, or through a proxy.
    environment.keySet().removeIf(name -> name.matches("KUBECONFIG|KUBERNETES_.*|(?i:.*_proxy)"));
    environment.putAll(sandbox.settings().environment());
    // The sandbox gave that variable to the chart, whose roles must agree with it.
    environment.compute("NAMESPACES", (name, given) -> fromChart.get(name));
    environment.put("POD_NAME", name());
    environment.put("POD_NAMESPACE", Objects.requireNonNull(fromChart.get("POD_NAMESPACE")));
    environment.put("METRICS_ADDRESS", metricsAddress());
    if (role == Role.WEBHOOK) {
      environment.put("LISTEN_ADDRESS", webhookUrl().getAuthority());
      environment.computeIfPresent(
          "TLS_HOSTS", (name, hosts) -> hosts + "," + sandbox.settings().webhookHost());
    }
    environment.putAll(overrides);
    overrides.keySet().forEach(name -> environment.remove(name, ""));
    return environment;
  }

  private Kubeconfig writeKubeconfig(String suffix, URI server) {
    Kubeconfig kubeconfig = new Kubeconfig(daemon.file(suffix));
    kubeconfig.write(
        new ClusterBuilder(sandbox.kubeconfig().cluster()).withServer(server.toString()).build(),
        sandbox.token(role));
    return kubeconfig;
  }

  private URI managementUrl(String path) {
    return URI.create("http://" + metricsAddress() + path);
  }

  private HttpResponse<String> get(String path) {
    HttpRequest request =
        HttpRequest.newBuilder(managementUrl(path)).timeout(Duration.ofSeconds(10)).build();
    try {
      return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new SandboxException("No answer from " + name() + " at " + request.uri(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SandboxException("Interrupted");
    }
  }
}
