package io.clustersecret.common.kube;

import io.clustersecret.common.text.Text;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The files in KUBECONFIG. fabric8's own loader lets variables such as KUBERNETES_MASTER override
 * them, and turns to another context if the current one is missing. kubectl does neither.
 */
final class KubeconfigFiles {
  private final List<io.fabric8.kubernetes.api.model.Config> files;

  private KubeconfigFiles(List<io.fabric8.kubernetes.api.model.Config> files) {
    this.files = files;
  }

  static KubeconfigFiles read() {
    return new KubeconfigFiles(
        Config.getKubeconfigFilenames().stream()
            .map(File::new)
            .filter(file -> file.isFile() && file.length() > 0)
            .map(KubeConfigUtils::parseConfig)
            .toList());
  }

  /** That of the first file which has one. */
  @Nullable String currentContext() {
    return files.stream()
        .map(file -> file.getCurrentContext())
        .filter(name -> name != null && !name.isEmpty())
        .findFirst()
        .orElse(null);
  }

  Config load(String context) throws IOException {
    // Look first, because the merge would run the other context's credential helper.
    if (files.stream()
        .map(file -> file.getContexts())
        .filter(Objects::nonNull)
        .flatMap(List::stream)
        .noneMatch(item -> context.equals(item.getName()) && item.getContext() != null)) {
      throw new IOException("the kubeconfig has no context " + Text.quote(context));
    }
    Config config = new Loaded(context);
    KubeConfigUtils.merge(
        config, context, files.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
    if (config.getFileWithCluster() == null || config.getMasterUrl() == null) {
      throw new IOException("the kubeconfig has no server for the context " + Text.quote(context));
    }
    takeProxiesFromEnvironment(config);
    return config;
  }

  private static void takeProxiesFromEnvironment(Config config) {
    Config environment = Config.empty();
    Config.configFromSysPropsOrEnvVars(environment);
    config.setHttpProxy(environment.getHttpProxy());
    config.setHttpsProxy(environment.getHttpsProxy());
    config.setProxyUsername(environment.getProxyUsername());
    config.setProxyPassword(environment.getProxyPassword());
  }

  private static final class Loaded extends Config {
    private final String context;

    Loaded(String context) {
      super(/* autoConfigure= */ false);
      this.context = context;
    }

    /** fabric8 asks for this to renew the token. One for another server is not taken. */
    @Override
    public Config refresh() {
      try {
        Config fresh = read().load(context);
        return fresh.getMasterUrl().equals(getMasterUrl()) ? fresh : this;
      } catch (IOException contextIsGone) {
        return this;
      }
    }
  }
}
