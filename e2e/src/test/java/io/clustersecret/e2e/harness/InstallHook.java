package io.clustersecret.e2e.harness;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Project;
import java.nio.file.Path;

/** The chart's pre-install hook, as a process on this machine. */
public final class InstallHook {
  private InstallHook() {}

  public static Command command(Path kubeconfig) {
    return Command.of(Project.java("controller"))
        .withEnvironment("KUBECONFIG", kubeconfig)
        .with("install-crd", "--release=vault", "--release-namespace=default")
        .with("--file=" + Project.chart().resolve("crds/clustersecrets.yaml"));
  }
}
