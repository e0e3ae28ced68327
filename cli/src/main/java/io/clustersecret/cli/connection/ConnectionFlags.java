package io.clustersecret.cli.connection;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * kubectl's flags that choose a server and an identity. As in kubectl, an empty one counts as
 * absent. The help leaves out the rare ones.
 */
public final class ConnectionFlags {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig. Default: the same as kubectl's.")
  private String kubeconfig = "";

  @Option(
      names = "--context",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig's context to use.")
  private String context = "";

  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig's cluster to use.")
  private String cluster = "";

  @Option(
      names = "--user",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig's user to use.")
  private String user = "";

  @Option(
      names = "--as",
      paramLabel = "USER",
      scope = ScopeType.INHERIT,
      description = "The user to impersonate.")
  private String as = "";

  @Option(
      names = "--as-group",
      paramLabel = "GROUP",
      scope = ScopeType.INHERIT,
      description = "A group to impersonate. Can be repeated.")
  private List<String> asGroups = new ArrayList<>();

  @Option(names = "--as-uid", paramLabel = "UID", scope = ScopeType.INHERIT, hidden = true)
  private String asUid = "";

  @Option(
      names = {"-s", "--server"},
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      hidden = true)
  private String server = "";

  @Option(
      names = "--tls-server-name",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      hidden = true)
  private String tlsServerName = "";

  @Option(
      names = "--certificate-authority",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      hidden = true)
  private String certificateAuthority = "";

  @Option(names = "--insecure-skip-tls-verify", scope = ScopeType.INHERIT, hidden = true)
  private @Nullable Boolean insecure;

  @Option(
      names = "--client-certificate",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      hidden = true)
  private String clientCertificate = "";

  @Option(names = "--client-key", paramLabel = "FILE", scope = ScopeType.INHERIT, hidden = true)
  private String clientKey = "";

  @Option(names = "--token", paramLabel = "TOKEN", scope = ScopeType.INHERIT, hidden = true)
  private String token = "";

  @Option(
      names = "--request-timeout",
      paramLabel = "TIME",
      scope = ScopeType.INHERIT,
      converter = RequestTimeout.class,
      description = "How long one request may take. Default: 30s.")
  private Duration timeout = Duration.ofSeconds(30);

  String kubeconfig() {
    return kubeconfig;
  }

  String context() {
    return context;
  }

  String cluster() {
    return cluster;
  }

  String server() {
    return server;
  }

  Duration timeout() {
    return timeout;
  }

  /** The flags that were given, but for the timeout, which we apply ourselves. */
  List<String> forKubectl() {
    return Stream.concat(
            Stream.of(
                flag("kubeconfig", kubeconfig),
                flag("context", context),
                flag("cluster", cluster),
                flag("user", user),
                flag("as", as),
                flag("as-uid", asUid),
                flag("server", server),
                flag("tls-server-name", tlsServerName),
                flag("certificate-authority", certificateAuthority),
                flag("insecure-skip-tls-verify", insecure == null ? "" : insecure.toString()),
                flag("client-certificate", clientCertificate),
                flag("client-key", clientKey),
                flag("token", token)),
            asGroups.stream().map(group -> flag("as-group", group)))
        .flatMap(List::stream)
        .toList();
  }

  private static List<String> flag(String name, String value) {
    return value.isEmpty() ? List.of() : List.of("--" + name + "=" + value);
  }
}
