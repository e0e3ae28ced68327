package io.clustersecret.e2e.harness;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Plays the kubelet for one test's Pods, so that Kubernetes' own workload controllers can roll
 * them. It reports each as running and ready, unless the test holds it back.
 */
public final class Kubelet implements AutoCloseable {
  private final ClusterAccess cluster;
  private final SharedIndexInformer<Pod> pods;
  private final Set<String> started = ConcurrentHashMap.newKeySet();
  private volatile Predicate<Pod> held = pod -> false;
  private volatile Predicate<Pod> broken = pod -> false;

  public Kubelet(ClusterAccess cluster) {
    this.cluster = cluster;
    pods =
        cluster
            .client()
            .pods()
            .inAnyNamespace()
            .inform(
                new ResourceEventHandler<>() {
                  @Override
                  public void onAdd(Pod pod) {
                    start(pod);
                  }

                  @Override
                  public void onUpdate(Pod before, Pod pod) {}

                  @Override
                  public void onDelete(Pod pod, boolean unknownState) {}
                });
  }

  /**
   * New Pods that pass the test stay pending. Those that an earlier test held, and this one does
   * not, start now.
   */
  public void hold(Predicate<Pod> test) {
    held = test;
    pods.getStore().list().forEach(this::start);
  }

  /** New Pods that pass the test have crashed three times when they are first reported. */
  public void crashAtStart(Predicate<Pod> test) {
    broken = test;
  }

  @Override
  public void close() {
    pods.close();
  }

  private void start(Pod pod) {
    if (!pod.getMetadata().getNamespace().startsWith(cluster.prefix())
        || held.test(pod)
        || !started.add(pod.getMetadata().getUid())) {
      return;
    }
    if (broken.test(pod)) {
      crash(pod, 2);
    } else {
      recover(pod, 0);
    }
  }

  /** The Pod's container fails, for the {@code restarts + 1}th time. */
  public void crash(Pod pod, int restarts) {
    report(
        pod,
        false,
        restarts,
        "'state':{'waiting':{'reason':'CrashLoopBackOff'}},'lastState':{'terminated':{'exitCode':1,'startedAt':'%s','finishedAt':'%s'}}"
            .formatted(pod.getMetadata().getCreationTimestamp(), now()));
  }

  /** The Pod's container runs again, and is ready. */
  public void recover(Pod pod, int restarts) {
    report(pod, true, restarts, "'state':{'running':{'startedAt':'%s'}}".formatted(now()));
  }

  private static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS);
  }

  /** An init container without a status would count as one that has yet to read its Secrets. */
  private static String initStatuses(Pod pod) {
    return pod.getSpec().getInitContainers().stream()
        .map(
            container ->
                "{'name':'%s','ready':true,'image':'app','imageID':'','restartCount':0,'state':{'terminated':{'exitCode':0,'reason':'Completed','startedAt':'%s','finishedAt':'%2$s'}}}"
                    .formatted(container.getName(), pod.getMetadata().getCreationTimestamp()))
        .collect(Collectors.joining(","));
  }

  private void report(Pod pod, boolean ready, int restarts, String state) {
    String status =
        "{'status':{'phase':'Running','conditions':[{'type':'Ready','status':'%s','lastTransitionTime':'%s'}],'initContainerStatuses':[%s],'containerStatuses':[{'name':'app','ready':%s,'image':'app','imageID':'','restartCount':%d,%s}]}}"
            .formatted(ready ? "True" : "False", now(), initStatuses(pod), ready, restarts, state);
    var http = cluster.client().getHttpClient();
    String path =
        "/api/v1/namespaces/%s/pods/%s/status"
            .formatted(pod.getMetadata().getNamespace(), pod.getMetadata().getName());
    // The Pod may be gone already, so the answer does not matter.
    http.sendAsync(
            http.newHttpRequestBuilder()
                .uri(cluster.kubeconfig().server().resolve(path))
                .patch("application/merge-patch+json", status.replace('\'', '"'))
                .build(),
            String.class)
        .join();
  }
}
