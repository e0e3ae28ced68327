package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import io.clustersecret.e2e.harness.TestCluster;
import io.fabric8.kubernetes.client.Config;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A bug in what handles a watch's news. */
class InformerIT {
  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private volatile boolean listsFail;

  @Test
  void anObjectThatOverflowsTheStackHidesNoOther() {
    try (Informer informer = watchNamespaces()) {
      cluster.createNamespace("deep");
      String next = cluster.createNamespace("next");

      await().until(() -> seen.contains(next));
      assertThat(informer.isUp()).isTrue();
    }
  }

  @Test
  void aWatchThatABugStopsIsNotCalledUp() {
    try (Informer informer = watchNamespaces()) {
      listsFail = true;

      Moment asked = Moment.now();
      assertThat(informer.requestListAfter(asked)).isPresent();

      await().until(() -> !informer.isUp());
      assertThat(informer.requestListAfter(asked)).as("the list does not count").isPresent();
    }
  }

  @Test
  void aListThatIsAskedForJustAfterAnotherStillComes() {
    try (Informer informer = watchNamespaces()) {
      for (int i = 0; i < 5; i++) {
        Moment asked = Moment.now();
        CompletableFuture<Void> ended = new CompletableFuture<>();
        informer
            .requestListAfter(asked)
            .ifPresentOrElse(
                list -> list.onFire(() -> ended.complete(null)), () -> ended.complete(null));

        assertThat(ended)
            .as("before the watch ends by itself")
            .succeedsWithin(Duration.ofSeconds(50));
        assertThat(informer.requestListAfter(asked)).isEmpty();
      }
    }
  }

  private Informer watchNamespaces() {
    Store store =
        new Store() {
          @Override
          public void put(JsonNode object) {
            String name = object.at("/metadata/name").asText();
            if (name.equals(cluster.name("deep"))) {
              throw new StackOverflowError();
            }
            seen.add(name);
          }

          @Override
          public void remove(JsonNode object) {}

          @Override
          public void beginList() {}

          @Override
          public void endList(ResourceVersion version) {
            if (listsFail) {
              throw new IllegalStateException();
            }
          }
        };
    Duration minute = Duration.ofMinutes(1);
    Api api =
        Api.connect(Config.fromKubeconfig(cluster.kubeconfig().file().toFile()), "test", minute);
    Informer informer = new Informer(api, Paths.NAMESPACES, true, minute, store);
    informer.start();
    await().until(informer::isUp);
    return informer;
  }
}
