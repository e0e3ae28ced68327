package io.clustersecret.common.kube;

import io.clustersecret.common.text.Text;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Loads the cluster's configuration with fabric8, and applies or refuses the settings that fabric8
 * would ignore.
 */
public final class ClusterConfig {
  private ClusterConfig() {}

  /** The current context of the kubeconfig, or else the Pod's own cluster. */
  public static Config load(Map<String, String> environment) throws IOException {
    KubeconfigFiles files = KubeconfigFiles.read();
    String context = files.currentContext();
    Config config = context == null ? ofPod(environment) : files.load(context);
    applyIgnoredSettings(config, environment);
    return config;
  }

  private static Config ofPod(Map<String, String> environment) throws IOException {
    String host = environment.getOrDefault("KUBERNETES_SERVICE_HOST", "");
    if (host.isEmpty()) {
      throw new IOException(
          "no cluster is configured; run in a Pod, or set KUBECONFIG to a file with a current context");
    }
    Config config = Config.autoConfigure(null);
    // fabric8 would send the Pod's token to KUBERNETES_MASTER, which client-go ignores.
    config.setMasterUrl(
        "https://%s:%s/"
            .formatted(
                host.contains(":") ? "[" + host + "]" : host,
                environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443")));
    return config;
  }

  private static void applyIgnoredSettings(Config config, Map<String, String> environment)
      throws IOException {
    File userFile = config.getFileWithAuthInfo();
    if (userFile != null) {
      String name = config.getCurrentContext().getContext().getUser();
      for (NamedAuthInfo user : KubeConfigUtils.parseConfig(userFile).getUsers()) {
        if (user.getName().equals(name)) {
          applyUser(user.getUser(), userFile.toPath(), config);
        }
      }
    }
    String proxyUrl = null;
    File clusterFile = config.getFileWithCluster();
    if (clusterFile != null) {
      String name = config.getCurrentContext().getContext().getCluster();
      for (NamedCluster cluster : KubeConfigUtils.parseConfig(clusterFile).getClusters()) {
        proxyUrl = cluster.getName().equals(name) ? cluster.getCluster().getProxyUrl() : proxyUrl;
      }
    }
    String serverName = config.getTlsServerName();
    if (isSet(serverName) && !serverName.equals(URI.create(config.getMasterUrl()).getHost())) {
      throw unsupported("tls-server-name", "give server a name that its certificate has");
    }
    Proxies.choose(config, proxyUrl, environment);
  }

  private static void applyUser(AuthInfo user, Path kubeconfig, Config config) throws IOException {
    if (isSet(user.getAsUid())) {
      throw unsupported("as-uid", "remove it");
    }
    if (isSet(user.getAs())) {
      config.setImpersonateUsername(user.getAs());
      config.setImpersonateGroups(user.getAsGroups().toArray(String[]::new));
      config.setImpersonateExtras(user.getAsUserExtra());
    }
    if (isSet(user.getTokenFile())) {
      Path file = kubeconfig.toAbsolutePath().resolveSibling(user.getTokenFile());
      AtomicReference<String> token = new AtomicReference<>(readToken(file));
      config.setOauthTokenProvider(
          () -> {
            try {
              token.set(readToken(file));
            } catch (IOException beingReplaced) {
              // The last token serves until the file is back.
            }
            return token.get();
          });
    }
    // fabric8 would go on anonymously.
    if (user.getExec() != null
        && config.getOauthTokenProvider() == null
        && !isSet(config.getAutoOAuthToken())
        && !isSet(config.getClientCertData())
        && !isSet(config.getClientCertFile())) {
      throw new IOException("the kubeconfig's exec gave no credential; see whether kubectl works");
    }
  }

  private static String readToken(Path file) throws IOException {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw new IOException(
          "cannot read the kubeconfig's tokenFile " + Text.quote(file.toString()), e);
    }
  }

  private static IOException unsupported(String setting, String remedy) {
    return new IOException("the kubeconfig's " + setting + " is not supported; " + remedy);
  }

  private static boolean isSet(@Nullable String setting) {
    return setting != null && !setting.isEmpty();
  }
}
