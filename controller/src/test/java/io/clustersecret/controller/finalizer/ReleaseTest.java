package io.clustersecret.controller.finalizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Backoff;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.kube.Transport;
import io.clustersecret.common.model.Marks;
import io.clustersecret.controller.Manifests;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

class ReleaseTest {
  @Test
  void itSucceedsIfTheLastPassRemovesTheLastFinalizer() throws Exception {
    assertThat(releaseAfterRefusals(Release.MOST_PASSES - 1)).isEqualTo(1);
  }

  @Test
  void itGivesUpAfterTheLastPassAndNamesTheNamespace() {
    assertThatThrownBy(() -> releaseAfterRefusals(Release.MOST_PASSES))
        .hasMessage("some namespaces still have the finalizer: team: not now");
  }

  private static int releaseAfterRefusals(int forbidden) throws IOException, InterruptedException {
    Api api = Api.over(new OneNamespace(forbidden), Duration.ofSeconds(1));
    return new Release(api, new Backoff(Duration.ZERO, Duration.ZERO)).run();
  }

  /** Keeps its finalizer until it has refused this many writes and accepted the next. */
  private static final class OneNamespace implements Transport {
    private int refusalsLeft;
    private String finalizers = "['" + Marks.FINALIZER + "']";

    OneNamespace(int forbidden) {
      refusalsLeft = forbidden;
    }

    @Override
    public InputStream open(Request request, Duration timeout, Duration patience)
        throws ApiFailure {
      if (!request.method().equals("GET")) {
        if (refusalsLeft-- > 0) {
          throw new ApiFailure(ApiFailure.Reason.Denied, "not now");
        }
        finalizers = "[]";
      }
      String list =
          "metadata: {resourceVersion: '1'}, items: [{metadata: {name: 'team', resourceVersion: '1', finalizers: %s}}]"
              .formatted(finalizers);
      return new ByteArrayInputStream(
          Manifests.json(list).toString().getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public InstantSource serverClock() {
      return InstantSource.system();
    }

    @Override
    public KubernetesClient typed(Duration timeout) {
      throw new UnsupportedOperationException();
    }
  }
}
