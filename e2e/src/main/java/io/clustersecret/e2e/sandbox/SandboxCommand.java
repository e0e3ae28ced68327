package io.clustersecret.e2e.sandbox;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** What {@code hack/sandbox} runs. */
@CommandLine.Command(
    name = "hack/sandbox",
    description = "Runs ClusterSecret against a real control plane on loopback.",
    footer = {
      "",
      "etcd, kube-apiserver, kube-controller-manager, kubectl and Helm 4 come from",
      "SANDBOX_ETCD, SANDBOX_KUBE_APISERVER, SANDBOX_KUBE_CONTROLLER_MANAGER,",
      "SANDBOX_KUBECTL and SANDBOX_HELM; else from the PATH, if their versions fit;",
      "else micromamba installs them once into ~/.cache/clustersecret."
    })
public final class SandboxCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new SandboxCommand())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler((e, command, parsed) -> report(e))
            .execute(arguments));
  }

  @CommandLine.Command(
      description = "Start whatever is not running. Your environment reaches both processes.")
  void up(
      @Parameters(paramLabel = "DIR", description = "Where state, logs and credentials go.")
          Path dir,
      @Option(
              names = "--kubeconfig",
              paramLabel = "FILE",
              description = "Use this cluster, which must be on loopback, and start none.")
          @Nullable Path cluster) {
    Settings settings = Settings.DEFAULT.detach();
    Sandbox sandbox = new Sandbox(dir, cluster == null ? settings : settings.withCluster(cluster));
    sandbox.up();
    Path env =
        Disk.write(
            sandbox.dir().resolve("env"),
            "export KUBECONFIG=%s%nexport PATH=%s:%s:\"$PATH\"%n"
                .formatted(
                    quoted(sandbox.kubeconfig().file()),
                    quoted(requireNonNull(Tool.KUBECTL.path().getParent())),
                    quoted(requireNonNull(Project.plugin().getParent()))));
    Children.release();
    System.out.printf(
        "The sandbox is up, with its logs in %s. To use it:%n  . %s%n  kubectl get clustersecrets%n",
        sandbox.dir(), quoted(env));
  }

  @CommandLine.Command(description = "Stop what `up` started. DIR keeps its files.")
  void down(@Parameters(paramLabel = "DIR", description = "The directory given to up.") Path dir) {
    if (!Files.isDirectory(dir)) {
      System.out.println("There is no sandbox in " + dir + ".");
      return;
    }
    Sandbox.down(dir);
    System.out.println("The sandbox is down.");
    if (Sandbox.borrowsCluster(dir)) {
      System.out.println(
          "Your cluster keeps the CRD, RBAC, webhook configurations and any namespace finalizers.");
    }
  }

  @CommandLine.Command(description = "Walk through the product on a throw-away sandbox.")
  void demo() {
    Demo.run();
  }

  private static String quoted(Path path) {
    String word = path.toString();
    return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  private static int report(Exception e) throws Exception {
    if (Children.exiting()) {
      return 130;
    }
    if (!(e instanceof SandboxException || e instanceof KubernetesClientException)) {
      throw e;
    }
    boolean causeSaysMore = e instanceof KubernetesClientException && e.getCause() != null;
    System.err.println("sandbox: " + e.getMessage() + (causeSaysMore ? " " + e.getCause() : ""));
    return 1;
  }
}
