package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The controller holds back when it is told to. Only least times are asserted: load adds. */
@Tag("long")
class PacingIT {
  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @Test
  void retryAfterIsHonouredForAWriteAndForAWatch() {
    FaultProxy proxy = controllers.start(Map.of()).proxy();
    Rotation rotation = Rotation.delivered(cluster, 1);
    Fault throttle = new Fault.Refuse(429, 2);

    Injection writes = proxy.inject(call -> call.writes("secrets"), throttle);
    Injection watches = proxy.inject(call -> call.watches("namespaces"), throttle);
    proxy.cutWatches();
    rotation.rotate();
    writes.awaitHits(1);
    // News cuts our own backoff short, but not the server's.
    rotation.rotate();

    for (Injection throttled : List.of(writes, watches)) {
      throttled.awaitHits(2);
      throttled.end();
      List<Call> hits = throttled.hits();
      assertThat(Duration.ofNanos(hits.get(1).nanos() - hits.get(0).nanos()))
          .as("between the attempts %s", hits)
          .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    }
    rotation.awaitDelivery();
  }

  @Test
  void theRateLimitHoldsRequestsBack() {
    Rotation rotation = Rotation.delivered(cluster, 12);
    FaultProxy proxy = controllers.start(Map.of("API_RATE_LIMIT", "5")).proxy();

    long began = System.nanoTime();
    rotation.rotate();
    rotation.awaitDelivery();

    List<Call> writes = proxy.calls(call -> call.writes("secrets"));
    assertThat(writes).hasSizeGreaterThanOrEqualTo(12);
    for (int i = 0; i < writes.size(); i++) {
      assertThat(Duration.ofNanos(writes.get(i).nanos() - began))
          .as("until write %d", i)
          .isGreaterThanOrEqualTo(Duration.ofMillis(200).multipliedBy(i));
    }
  }
}
