package io.clustersecret.common.process;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ClusterConfig;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Text;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that both processes have. */
public final class ProcessOptions {
  public static final String FOOTER =
      "%nEach flag has an environment variable: --log-level is LOG_LEVEL, and so on. The cluster is"
          + " the Pod's own, or the one in KUBECONFIG.";

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = "--log-level",
      defaultValue = "info",
      description = "error, warn, info (default), debug or trace.")
  private Logging.Level logLevel;

  @Option(names = "--log-format", defaultValue = "text", description = "text (default) or json.")
  private Logging.Format logFormat;

  @Option(
      names = "--metrics-address",
      paramLabel = "[HOST]:PORT",
      defaultValue = ":8080",
      description = "Where /healthz, /readyz and /metrics are served. Default :8080.")
  private InetSocketAddress metricsAddress;

  @Option(
      names = "--pod-namespace",
      paramLabel = "NAME",
      description =
          "The namespace that we are installed in. Default: the Pod's or the kubeconfig's.")
  private @Nullable String podNamespace;

  @Option(
      names = "--replace-existing",
      arity = "0..1",
      fallbackValue = "true",
      description = "Make Replace the default conflictPolicy. Default false.")
  private boolean replaceExisting;

  @Option(
      names = "--blocked-labels",
      paramLabel = "PREFIX,...",
      defaultValue = "app.kubernetes.io",
      description = "Labels that are not passed on to copies. Default app.kubernetes.io.")
  private String blockedLabels;

  @Option(
      names = "--pull-secrets",
      arity = "0..1",
      fallbackValue = "true",
      defaultValue = "true",
      description = "Whether ClusterSecrets may have serviceAccounts. Default true.")
  private boolean pullSecrets;

  @Option(
      names = "--config-maps",
      arity = "0..1",
      fallbackValue = "true",
      defaultValue = "true",
      description = "Whether sources and copies may be ConfigMaps. Default true.")
  private boolean configMaps;

  @Option(
      names = "--restarts",
      arity = "0..1",
      fallbackValue = "true",
      defaultValue = "true",
      description = "Whether the controller may look at workloads and restart them. Default true.")
  private boolean restarts;

  @Option(
      names = "--namespaces",
      paramLabel = "NAME,...",
      defaultValue = "",
      description = "Work only in these namespaces and our own. Default: in all.")
  private String namespaces;

  @Option(
      names = "--watch-timeout",
      paramLabel = "DURATION",
      defaultValue = "45s",
      description =
          "A watch is renewed this often, and other requests get two thirds of it. Default 45s.")
  private Duration watchTimeout;

  /** Sets up logging and the JVM, and makes a client for the cluster. */
  public Api start() throws IOException {
    require(watchTimeout.toSeconds() >= 1, "--watch-timeout must be at least 1s");
    if (podNamespace != null) {
      requireName("--pod-namespace", podNamespace, Syntax.NAMESPACE);
    }
    List<String> listed = Text.commaSeparated(namespaces);
    listed.forEach(name -> requireName("--namespaces", name, Syntax.NAMESPACE));
    require(
        listed.size() <= Scope.MOST_LISTED,
        "--namespaces has " + listed.size() + " names, and the limit is " + Scope.MOST_LISTED);
    Logging.configure(logLevel, logFormat);
    Launcher.prepareForLongLife();
    try {
      Config config = ClusterConfig.load(System.getenv());
      if (podNamespace == null) {
        podNamespace = config.getNamespace();
      }
      String agent = command.root().name() + "/" + Version.NUMBER;
      return Api.connect(config, agent, watchTimeout.multipliedBy(2).dividedBy(3));
    } catch (KubernetesClientException | IllegalArgumentException | ClassCastException e) {
      // The cause's message would quote the file, credentials and all.
      throw new IOException(
          "cannot read the kubeconfig, or a file that it names ("
              + e.getClass().getSimpleName()
              + ")");
    }
  }

  /** Refuses to start unless the condition holds. */
  public void require(boolean condition, String complaint) {
    if (!condition) {
      throw new ParameterException(command.commandLine(), complaint);
    }
  }

  /** Refuses a name that no object can have, before it becomes part of a request's path. */
  public void requireName(String flag, String name, Syntax syntax) {
    syntax
        .objection(flag + " " + Text.quote(name), name)
        .ifPresent(complaint -> require(false, complaint));
  }

  /** Call after {@link #start}, which finds out our own namespace. */
  public Settings settings() {
    return new Settings(
        replaceExisting,
        Text.commaSeparated(blockedLabels),
        pullSecrets,
        configMaps,
        restarts,
        Scope.of(Text.commaSeparated(namespaces), namespace()));
  }

  /** The namespace that we are installed in. Call after {@link #start}. */
  public String namespace() {
    return podNamespace == null ? "default" : podNamespace;
  }

  public InetSocketAddress metricsAddress() {
    return metricsAddress;
  }

  public Duration watchTimeout() {
    return watchTimeout;
  }
}
