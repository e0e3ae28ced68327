package io.clustersecret.common.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.InputStream;
import java.time.Duration;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

class ApiTest {
  @Test
  void anEmptyReplyIsAFailureThatCanBeRetried() {
    Transport faultyProxy =
        new Transport() {
          @Override
          public InputStream open(Request request, Duration timeout, Duration patience) {
            return InputStream.nullInputStream();
          }

          @Override
          public InstantSource serverClock() {
            return InstantSource.system();
          }

          @Override
          public KubernetesClient typed(Duration timeout) {
            throw new UnsupportedOperationException();
          }
        };

    assertThatThrownBy(
            () -> Api.over(faultyProxy, Duration.ZERO).find(Request.get(Paths.namespace("a"))))
        .isInstanceOfSatisfying(
            ApiFailure.class, failure -> assertThat(failure.isInconclusive()).isTrue());
  }
}
