package io.clustersecret.e2e.sandbox;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * How a sandbox differs from {@link #DEFAULT}.
 *
 * @param environment variables for both processes, which win over the caller's
 * @param cluster the kubeconfig of a cluster on loopback, to use in place of a new control plane
 * @param webhookHost the name under which the API server reaches this machine's loopback
 * @param detached whether the processes get sessions of their own, to outlive the terminal
 * @param checkout whose jars and chart are used
 */
public record Settings(
    Map<String, String> environment,
    Optional<Path> cluster,
    String webhookHost,
    boolean detached,
    Path checkout) {

  public static final Settings DEFAULT =
      new Settings(Map.of(), Optional.empty(), Ports.LOOPBACK, false, Project.root());

  public Settings withEnvironment(String name, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(name, value);
    return new Settings(Map.copyOf(more), cluster, webhookHost, detached, checkout);
  }

  public Settings withCluster(Path kubeconfig) {
    return new Settings(environment, Optional.of(kubeconfig), webhookHost, detached, checkout);
  }

  public Settings withWebhookHost(String host) {
    return new Settings(environment, cluster, host, detached, checkout);
  }

  /** For another version of the product, which must have been built there. */
  public Settings withCheckout(Path other) {
    return new Settings(environment, cluster, webhookHost, detached, other);
  }

  Settings detach() {
    return new Settings(environment, cluster, webhookHost, true, checkout);
  }
}
