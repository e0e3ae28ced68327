package io.clustersecret.controller.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.time.Uptime;
import io.clustersecret.controller.metrics.Metrics;
import io.prometheus.client.CollectorRegistry;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkersTest {
  @Test
  void aKeyThatOverflowsTheStackIsCountedAndRetriedAndTheWorkerGoesOn()
      throws InterruptedException {
    CollectorRegistry registry = new CollectorRegistry();
    Workers workers = new Workers(new Metrics(registry), Uptime.CLOCK);
    WorkQueue<String> queue = WorkQueue.ofNames(1, new Pacing(0, Uptime.CLOCK), Uptime.CLOCK);
    CountDownLatch retried = new CountDownLatch(1);
    queue.add("deep");

    workers.add(
        "test",
        queue,
        job -> {
          if (job.failures() == 0) {
            throw new StackOverflowError();
          }
          retried.countDown();
        },
        key -> false);

    workers.start();
    retried.await();
    workers.stop(Duration.ZERO);
    assertThat(
            registry.getSampleValue(
                "clustersecret_errors_total", new String[] {"reason"}, new String[] {"Bug"}))
        .isEqualTo(1);
  }
}
