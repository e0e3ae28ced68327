package io.clustersecret.controller.install;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.process.ProcessOptions;
import io.clustersecret.common.process.Version;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.finalizer.Release;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.apps.ReplicaSetList;
import io.fabric8.kubernetes.api.model.autoscaling.v1.Scale;
import io.fabric8.kubernetes.api.model.autoscaling.v1.ScaleSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The chart's pre-delete hook. */
@Command(
    name = "uninstall",
    description = "For the chart's hook: scales the controller to zero, and then does as release.",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class)
public final class UninstallCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final String NAME = "[a-z0-9]([-.a-z0-9]*[a-z0-9])?";

  @Mixin private ProcessOptions process;

  @Option(
      names = "--deployment",
      required = true,
      paramLabel = "NAME",
      description = "The controller's Deployment, in --pod-namespace.")
  private String deployment;

  @Option(
      names = "--selector",
      required = true,
      paramLabel = "KEY=VALUE,...",
      description = "The labels of its Pods.")
  private String selector;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Api api = process.start();
    for (String name : new String[] {deployment, process.namespace()}) {
      process.require(name.matches(NAME), Text.quote(name) + " is not a Kubernetes name");
    }
    Scale zero = new Scale();
    zero.setSpec(new ScaleSpec(0));
    Request scale =
        Request.patch(apps("deployments/" + deployment + "/scale"), Request.MERGE_PATCH, zero);
    HookStep.run("scale down the controller", () -> api.find(scale));
    if (!HookStep.await("list the controller's Pods", PATIENCE, () -> isStopped(api))) {
      // A Pod on a lost node may never go, and must not block the uninstall.
      System.err.println(
          "A controller Pod is still there. If it runs, it may put finalizers back.");
    }
    System.out.println("Released " + Text.count(new Release(api).run(), "namespace") + ".");
    return 0;
  }

  /** ReplicaSets first: while one still wants a Pod, an empty list of Pods proves nothing. */
  private boolean isStopped(Api api) throws ApiFailure {
    String pods = Paths.namespace(process.namespace()) + "/pods";
    return selected(api, apps("replicasets"), ReplicaSetList.class).getItems().stream()
            .allMatch(UninstallCommand::wantsNoPod)
        && selected(api, pods, PodList.class).getItems().stream()
            .allMatch(pod -> pod.getStatus().getPhase().matches("Succeeded|Failed"));
  }

  private static boolean wantsNoPod(ReplicaSet set) {
    return set.getSpec().getReplicas() == 0
        && set.getMetadata().getGeneration().equals(set.getStatus().getObservedGeneration());
  }

  private <T> T selected(Api api, String path, Class<T> list) throws ApiFailure {
    return api.send(Request.get(path).with("labelSelector", selector), Api.model(list));
  }

  private String apps(String rest) {
    return "/apis/apps/v1/namespaces/" + process.namespace() + "/" + rest;
  }
}
