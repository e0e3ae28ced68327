package io.clustersecret.cli.connection;

import io.clustersecret.common.kube.Api;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * The cluster that kubectl would use with the same flags.
 *
 * @param namespace the one that kubectl would use without {@code -n}
 */
public record Connection(Api api, String namespace) {
  private static final Path SERVICE_ACCOUNT =
      Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

  /**
   * Nothing is sent yet. An exception's message is for the user.
   *
   * @param prompts shows what kubectl asks of the user
   */
  public static Connection open(ConnectionFlags flags, Consumer<String> prompts)
      throws IOException {
    ChosenContext context =
        new ChosenContext(
            KubectlProgram.viewConfig(flags.kubeconfig()), flags, System.getenv(), SERVICE_ACCOUNT);
    context.requireServer();
    KubectlProxy proxy = KubectlProxy.start(flags.forKubectl(), prompts);
    return new Connection(
        Api.connectThroughKubectl(
            proxy.socket(), proxy::isLoggingIn, "kubectl-clustersecret", flags.timeout()),
        context.namespace());
  }
}
