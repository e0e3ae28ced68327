package io.clustersecret.e2e.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.ClusterBuilder;
import io.fabric8.kubernetes.api.model.ConfigBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** A kubeconfig file with one context, and the clients that use it. */
public record Kubeconfig(Path file) {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");

  public KubernetesClient newClient() {
    return newClient(Config.DEFAULT_REQUEST_RETRY_BACKOFFLIMIT);
  }

  /** Unlike {@link #newClient()}, it does not hide a 429, a 5xx or a broken connection. */
  public KubernetesClient newClientWithoutRetries() {
    return newClient(0);
  }

  private KubernetesClient newClient(int retries) {
    // Not Config.autoConfigure: no variable of the caller's may lead to some other cluster.
    Config config = Config.fromKubeconfig(file.toFile());
    config.setRequestRetryBackoffLimit(retries);
    config.setHttp2Disable(true);
    config.setNoProxy(new String[] {server().getHost()});
    config.setRequestTimeout(60_000);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  /** Its discovery cache is beside the file, since ports come round again with other contents. */
  public Command kubectl() {
    return Tool.KUBECTL
        .command()
        .withEnvironment("KUBECONFIG", file)
        .withEnvironment("KUBECACHEDIR", file.resolveSibling("kubectl-cache"));
  }

  /** The built plugin, which finds the sandbox's kubectl before any other. */
  public Command plugin() {
    return plugin(Project.root());
  }

  /** The plugin that was built in that checkout. */
  public Command plugin(Path checkout) {
    return new Command(List.of(Project.plugin(checkout).toString()), kubectl().environment(), "")
        .withEnvironment(
            "PATH", Tool.KUBECTL.path().getParent() + File.pathSeparator + System.getenv("PATH"));
  }

  public Command helm(Tool helm) {
    return new Command(helm.command().words(), kubectl().environment(), "");
  }

  public URI server() {
    return URI.create(cluster().getServer());
  }

  /** Copies the current context of another kubeconfig into this one, if it is on loopback. */
  void copyFrom(Path other) {
    String flat =
        Tool.KUBECTL
            .command()
            .run("config", "view", "--raw", "--flatten", "--minify", "--kubeconfig=" + other)
            .orThrow()
            .out();
    String server = clusterOf(flat).getServer();
    if (server == null || !isLoopback(server)) {
      throw new SandboxException(
          "%s points at %s, which is not on loopback. The sandbox is for throw-away clusters; install the chart in others."
              .formatted(other, server));
    }
    Disk.write(file, flat);
  }

  static boolean isLoopback(String server) {
    try {
      String host = URI.create(server).getHost();
      return host != null && LOOPBACK.matcher(host).matches();
    } catch (IllegalArgumentException notAUrl) {
      return false;
    }
  }

  Cluster cluster() {
    return clusterOf(Disk.read(file));
  }

  static Cluster cluster(URI server, String caPem) {
    return new ClusterBuilder()
        .withServer(server.toString())
        .withCertificateAuthorityData(Base64.getEncoder().encodeToString(caPem.getBytes(UTF_8)))
        .build();
  }

  void write(Cluster cluster, String token) {
    String name = "sandbox";
    ConfigBuilder config =
        new ConfigBuilder().withApiVersion("v1").withKind("Config").withCurrentContext(name);
    config.addNewCluster().withName(name).withCluster(cluster).endCluster();
    config.addNewUser().withName(name).withNewUser().withToken(token).endUser().endUser();
    config
        .addNewContext()
        .withName(name)
        .withNewContext()
        .withCluster(name)
        .withUser(name)
        .endContext()
        .endContext();
    Disk.write(file, YAML.asYaml(config.build()));
  }

  private static Cluster clusterOf(String yaml) {
    return YAML.unmarshal(yaml, io.fabric8.kubernetes.api.model.Config.class)
        .getClusters()
        .get(0)
        .getCluster();
  }
}
